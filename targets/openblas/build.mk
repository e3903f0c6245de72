PACKAGES += libopenblas-dev
openblas_PARTS := $(call objects_in,support/cblas)
