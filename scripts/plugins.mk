# The files from which `kerf repro` writes.

FRAMES := $(wildcard harness/worker/frames/*) harness/include/kerf/dtype.h reference/dtype.c

define home_copy
all: $(HOME_DIR)/$(2)
$(HOME_DIR)/$(2): $(1)
	install -D -m 644 $$< $$@
endef

$(foreach file,$(FRAMES),$(eval $(call home_copy,$(file),frames/$(notdir $(file)))))
