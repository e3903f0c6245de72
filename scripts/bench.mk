# Benchmarks. Run them on an idle machine.

.PHONY: bench

$(BUILD)/bench/gemm_loop: $(call objects,bench/gemm_loop.c)
	$(call link,-lopenblas -lm)

bench: all $(BUILD)/bench/gemm_loop ## measure speed and memory, and compare the engines
	scripts/install-packages python3
	$(PYTHON) -B bench/throughput.py
	$(PYTHON) -B bench/engines.py
