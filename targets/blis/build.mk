PACKAGES += libblis-dev
blis_PARTS := $(call objects_in,support/cblas)
