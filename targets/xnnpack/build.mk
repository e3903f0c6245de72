PACKAGES += libxnnpack-dev libpthreadpool-dev libcpuinfo-dev
