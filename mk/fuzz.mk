# libFuzzer on kerf's own parsers. docs/reliability.md says what each fuzzer checks.

FUZZERS := $(filter-out support,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 600

# What reads the input is built again with sanitizers and coverage. The rest is only linked.
FUZZED_SOURCES := $(CASE_SOURCES) $(JSON_SOURCES) harness/exec/stacks.c harness/exec/symbolizer.c tests/fuzz/support.c \
	$(addprefix harness/,cli/arguments.c cli/config.c cli/settings.c supervisor/accepted.c \
	supervisor/selection.c)
FUZZ_OBJECTS := $(FUZZED_SOURCES:%.c=$(BUILD)/obj/fuzz/%.o) \
	$(call objects,$(filter-out $(FUZZED_SOURCES) %/main.c,$(KERF_SOURCES)) \
	$(call sources_in,$(addprefix harness/,memory oracle call scenarios)))

$(BUILD)/obj/fuzz/%.o: %.c | packages
	$(call compile,-O1 $(SANITIZE_asan) $(COVERAGE))

$(FUZZERS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/obj/fuzz/tests/fuzz/%.o $(FUZZ_OBJECTS)
	$(call link,$(call sanitized_program,asan) -fsanitize=fuzzer -lsqlite3 -lcjson -lm)

.PHONY: fuzz-parsers $(FUZZERS:%=fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%
	mkdir -p $<-corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 -verbosity=0 -print_funcs=0 \
		-print_final_stats=1 -artifact_prefix=$<- $(ARGS) $<-corpus

fuzz-parsers: $(FUZZERS:%=fuzz-%) ## fuzz each of kerf's own parsers for FUZZ_SECONDS (600)
