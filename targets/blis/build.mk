PACKAGES += libblis-dev
blis_PARTS := cblas/adapter
