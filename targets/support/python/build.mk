# The shared library of Debian's own Python. Any other interpreter brings its own.
PACKAGES += python3 libpython3-dev
PYTHON_PARTS := $(call objects_in,support/python)

PYTHON_FILES := $(wildcard python/*.py python/kerf/*.py python/kerf/*/*.py)
all: $(addprefix $(HOME_DIR)/,$(PYTHON_FILES))
$(HOME_DIR)/python/%: python/%
	install -D -m 644 $< $@
