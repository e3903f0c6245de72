PACKAGES += libffi-dev
cblas_LIBS := -lffi
