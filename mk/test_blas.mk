# The reference BLAS with 64-bit integers, for the tests of the CBLAS adapter.
TEST_PACKAGES += libblas64-3
