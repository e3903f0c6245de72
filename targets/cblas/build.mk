cblas_PARTS := $(call objects_in,support/cblas)
