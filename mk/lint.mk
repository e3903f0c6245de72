# Formatting and static checks.

LINT_PACKAGES := clang-format clang-tidy shellcheck python3-venv
LINT_TOOLS := $(BUILD)/lint-tools

# findings/ is generated, and needs each library's headers. Its test compiles it.
SOURCE_FOLDERS := base include lanes harness reference targets db reports mk tests bench
sources = $(sort $(shell find $(wildcard $(SOURCE_FOLDERS)) -name '*.$(1)'))
C_FILES = $(call sources,c)
FORMATTED = $(C_FILES) $(call sources,h) $(call sources,inc)
SHELL_SCRIPTS = $(shell grep -rlE '^\#!/(usr/)?bin/(env )?(ba)?sh' .ci scripts $(SOURCE_FOLDERS))

.PHONY: format lint lint-packages

lint-packages: | test-packages
	scripts/install-packages $(LINT_PACKAGES)

# Debian 12 has no ruff.
$(LINT_TOOLS)/bin/ruff: | lint-packages
	$(PYTHON) -m venv $(LINT_TOOLS)
	$(LINT_TOOLS)/bin/pip install --quiet 'ruff==0.14.*' 'mypy==1.18.*'

file_flags = $(CPPFLAGS) -std=c17 $(WARNINGS) $(call flags_of,$(1)) $(if $(filter targets/simd/kernels/%,$(1)),$(ISA_avx512))

# The analyzer follows a function's paths until it has this many nodes. With its own 225,000, CI
# would spend over ten minutes here.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=30000

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(call sources,h) $(call sources,inc) \
		| lint-packages $(EMBEDDED_SQL)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(call file_flags,$<) $(ANALYZER_FLAGS) -Werror >$@.log 2>&1 \
		|| { cat $@.log; false; }
	touch $@

lint: $(LINT_TOOLS)/bin/ruff $(C_FILES:%.c=$(BUILD)/tidy/%.ok) ## clang-format, clang-tidy, ruff, mypy, shellcheck, and the direction of includes
	clang-format --dry-run --Werror $(FORMATTED)
	$(LINT_TOOLS)/bin/ruff check --quiet --no-cache .
	$(LINT_TOOLS)/bin/ruff format --quiet --no-cache --check .
	$(if $(wildcard bench/*.py),$(LINT_TOOLS)/bin/mypy --cache-dir $(BUILD)/mypy --ignore-missing-imports bench)
	$(if $(wildcard python/kerf),$(LINT_TOOLS)/bin/mypy --cache-dir $(BUILD)/mypy --ignore-missing-imports python/kerf)
	$(LINT_TOOLS)/bin/mypy --cache-dir $(BUILD)/mypy scripts
	$(PYTHON) -B scripts/layers.py
	shellcheck $(SHELL_SCRIPTS)

format: $(LINT_TOOLS)/bin/ruff ## format all C and Python in place
	clang-format -i $(FORMATTED)
	$(LINT_TOOLS)/bin/ruff check --quiet --no-cache --select I --fix .
	$(LINT_TOOLS)/bin/ruff format --quiet --no-cache .

comma := ,
compile_command = {"directory": "$(CURDIR)", "file": "$(1)", \
	"command": "$(CC) $(subst ",\",$(call file_flags,$(1))) -c $(1)"}

.PHONY: compile_commands.json
compile_commands.json: ## for editors
	$(file >$@,[$(subst } {,}$(comma) {,$(foreach c,$(C_FILES),$(call compile_command,$(c))))])
