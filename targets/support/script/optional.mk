# Targets that are made of scripts, and whose adapter needs headers that may be missing.
#
#   $(eval $(call optional_adapter,NAME,FOLDER,HEADER))
#
# builds targets/FOLDER/adapter/*.c into the target NAME, with NAME_FLAGS. Without the file HEADER
# those objects are empty, and the target says how to get its library.

ifndef optional_adapter
PACKAGES += libffi-dev
SCRIPT_PARTS := $(call objects_in,support/script)

# Where `make ggml` and its like put a library.
LIBRARIES := $(BUILD)/libraries
MICROMAMBA ?= micromamba
from_conda_forge = command -v $(MICROMAMBA) >/dev/null || \
	{ echo "This needs micromamba, to install from conda-forge. MICROMAMBA=PATH names it." >&2; exit 1; }; \
	rm -rf $(1) && $(MICROMAMBA) create --yes --quiet --prefix $(abspath $(1)) \
	--override-channels --channel conda-forge

define optional_objects
$(BUILD)/obj/$(3)/$(1)/%.part.o: targets/$(2)/%.c $(BUILD)/generated/$(1).headers
	@mkdir -p $$(@D)
	if test -s $(BUILD)/generated/$(1).headers; then \
		$$(CC) $$(CPPFLAGS) $$(ALL_CFLAGS) -fvisibility=hidden $$(SANITIZE_$(3)) $$($(1)_FLAGS) \
			-MD -MP -c $$< -o $$@; \
	else $$(CC) -c -x c /dev/null -o $$@; fi

endef

define optional_adapter
$(1)_PARTS += $(SCRIPT_PARTS) $(patsubst targets/$(2)/%.c,$(1)/%.part,$(wildcard targets/$(2)/adapter/*.c))
$(1)_LIBS += -lffi

# It changes only when the header comes, goes or changes.
$(BUILD)/generated/$(1).headers: packages
	@mkdir -p $$(@D)
	sum() { ! test -f '$(3)' || cksum '$(3)'; }; sum | cmp -s - $$@ || sum >$$@

$(foreach lane,$(LANES),$(call optional_objects,$(1),$(2),$(lane)))
endef
endif
