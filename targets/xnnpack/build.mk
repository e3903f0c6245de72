PACKAGES += libxnnpack-dev libpthreadpool-dev libcpuinfo-dev

include targets/support/script/optional.mk
$(eval $(call optional_adapter,xnnpack,xnnpack,/usr/include/xnnpack.h))
