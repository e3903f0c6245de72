# Speed. Run these on an idle machine; docs/performance.md has the method and the figures.

.PHONY: bench bench-speed bench-engines bench-memory

SPEED_KERNELS := $(call objects,bench/speed_tools/kernels.c)
SPEED_LIBS := -lopenblas -lXNNPACK -lm

$(BUILD)/bench/speed.so: $(SPEED_KERNELS)
	$(call link,-shared $(SPEED_LIBS))

$(BUILD)/bench/loop: $(SPEED_KERNELS) $(call objects,bench/speed_tools/loop.c $(CASE_SOURCES) \
		$(JSON_SOURCES) harness/exec/call.c harness/memory/arena.c)
	$(call link,$(SPEED_LIBS) -lcjson)

bench-speed: all $(BUILD)/bench/speed.so $(BUILD)/bench/loop ## cases a second, beside hand-written loops
	scripts/install-packages python3-torch
	$(PYTHON) -B bench/speed.py $(ARGS)

bench-engines: all ## the three engines on nested conditions, and their coverage of simd
	scripts/install-packages python3
	$(PYTHON) -B bench/engines.py

bench-memory: all ## peak memory of huge cases; ARGS='--soak 3600' watches a long run instead
	scripts/install-packages python3
	$(PYTHON) -B bench/memory.py $(ARGS)

bench: ## bench-speed, bench-engines and bench-first-finding, one after another
	$(MAKE) -j1 -k bench-speed bench-engines bench-first-finding
