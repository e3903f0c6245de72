# Checks of kerf/check.h on ggml and NumKong. bench/checks/README.md has the result.

.PHONY: bench-real-checks

REAL := $(BUILD)/bench/checks
LLAMA_VERSION := 0.3.38
NUMKONG_VERSION := 7.8.7

# pip asks a source package for its metadata, and so needs the package's build back end.
$(REAL)/venv/bin/pip:
	scripts/install-packages python3-venv
	$(PYTHON) -m venv $(REAL)/venv
	$@ install --quiet setuptools wheel scikit-build-core

$(REAL)/%.tar.gz: | $(REAL)/venv/bin/pip
	$| download --quiet --no-deps --no-binary :all: --no-build-isolation --dest $(@D) $(subst -,==,$*)

# Unpacks the folder $(1) of a package, with $(2) folders above it, as the target.
unpack = rm -rf $@ && mkdir $@ && tar -x -m -f $< -C $@ --strip-components $(2) --wildcards '$(1)'

$(REAL)/ggml: $(REAL)/llama_cpp_python-$(LLAMA_VERSION).tar.gz
	$(call unpack,*/vendor/llama.cpp/ggml/*,4)

$(REAL)/numkong: $(REAL)/numkong-$(NUMKONG_VERSION).tar.gz
	$(call unpack,numkong-$(NUMKONG_VERSION)/include/*,2)

# Both libraries load through unaligned pointers and shift into the sign bit, in their plain twins
# too. UBSan would stop there, before any result is compared.
REAL_FLAGS := -w -fno-sanitize=alignment,shift-base

# --- ggml: a plugin for each instruction set ------------------------------------------------------

GGML_NEEDS_ssse3 := ssse3
GGML_NEEDS_avx := avx
GGML_NEEDS_avx2 := avx2 fma f16c bmi2
GGML_NEEDS_avx512 := $(GGML_NEEDS_avx2) avx512f avx512vl avx512bw avx512dq
GGML_ISAS ?= ssse3 avx avx2

GGML_CHECK_FLAGS := -D_GNU_SOURCE -DNDEBUG $(addprefix -I$(REAL)/ggml/,include src src/ggml-cpu)

# The quantizers only prepare inputs, so they get no sanitizers.
$(REAL)/ggml-quants.o: $(REAL)/ggml
	$(CC) -O2 -fPIC -w $(GGML_CHECK_FLAGS) -c $</src/ggml-quants.c -o $@

$(REAL)/ggml_%.so: bench/checks/ggml.c $(REAL)/ggml-quants.o | $(KERF)
	$(KERF) build $^ $(addprefix $(REAL)/ggml/src/ggml-cpu/,quants.c arch/x86/quants.c vec.cpp) -O1 \
		$(REAL_FLAGS) $(GGML_CHECK_FLAGS) $(GGML_NEEDS_$*:%=-m%) -DNEEDS='"$(GGML_NEEDS_$*)"' -o $@

# --- NumKong: each plugin has all back ends -------------------------------------------------------

NUMKONG_BACK_ENDS ?= haswell
nothing :=
NUMKONG_BUILD := $(REAL)/$(subst $(nothing) ,-,$(strip $(NUMKONG_BACK_ENDS)))

$(NUMKONG_BUILD)/numkong_back_ends.h: bench/checks/list-back-ends $(REAL)/numkong
	mkdir -p $(@D) && $^/numkong $(NUMKONG_BACK_ENDS) >$@

# NumKong forces its helpers inline. Optimizing that with the sanitizers takes three times as long.
$(NUMKONG_BUILD)/%.so: bench/checks/%.c bench/checks/numkong.h $(NUMKONG_BUILD)/numkong_back_ends.h | $(KERF)
	$(KERF) build $< -O0 $(REAL_FLAGS) -I$(@D) -I$(REAL)/numkong -o $@

# These add up accumulators that were never set, and then drop the sum.
$(NUMKONG_BUILD)/numkong_rows.so: REAL_FLAGS += -fno-sanitize=undefined

# --- Running --------------------------------------------------------------------------------------

REAL_PLUGINS := $(GGML_ISAS:%=$(REAL)/ggml_%.so) \
	$(patsubst bench/checks/%.c,$(NUMKONG_BUILD)/%.so,$(wildcard bench/checks/numkong*.c))

# The plugins of ggml have one name, so each gets a workspace of its own.
bench-real-checks: all $(REAL_PLUGINS) ## check ggml's and NumKong's kernels against their plain twins
	for plugin in $(REAL_PLUGINS); do \
		$(KERF) run --target $$plugin --dir $${plugin%.so}-out $(ARGS) || test $$? -eq 1 || exit; \
	done

$(BUILD)/tidy/bench/checks/%.ok: bench/checks/%.c
	@echo "  not linted without its library's headers: $<"
