PACKAGES += libopenblas-dev
openblas_PARTS := $(patsubst targets/%.c,%,$(filter-out %/target.c,$(wildcard targets/cblas/*.c)))
