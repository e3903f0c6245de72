include targets/support/script/optional.mk

# A folder with include/ and lib/. `make ggml` fills this one.
GGML_PREFIX ?= $(LIBRARIES)/ggml
ggml_FLAGS := -isystem $(GGML_PREFIX)/include -DGGML_PREFIX='"$(abspath $(GGML_PREFIX))"'
$(eval $(call optional_adapter,ggml,ggml,$(GGML_PREFIX)/include/ggml.h))

ifeq ($(wildcard $(GGML_PREFIX)/include/ggml.h),)
$(patsubst %.c,$(BUILD)/tidy/%.ok,$(wildcard targets/ggml/adapter/*.c)):
	@echo "  not linted without ggml's headers: $(@:$(BUILD)/tidy/%.ok=%.c)"
endif

.PHONY: ggml
ggml: | packages
ifdef GGML_SOURCE
	scripts/install-packages cmake g++
	targets/ggml/from-source '$(GGML_SOURCE)' $(LIBRARIES)/ggml \
		'$(SANITIZE_asan) $(COVERAGE) $(SOURCE_COVERAGE)' $(GGML_VARIANTS)
else
	scripts/install-packages libgomp1
	$(call from_conda_forge,$(LIBRARIES)/ggml) --no-deps 'llama.cpp=*=cpu*'
endif
	$(MAKE) all
