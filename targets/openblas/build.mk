PACKAGES += libopenblas-dev
openblas_PARTS := cblas/adapter
