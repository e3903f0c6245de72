# The oracle, measured both ways. docs/oracle-measured.md has the method and the figures.

.PHONY: bench-false-alarms bench-mutants

bench-false-alarms: all ## judge 10 million cases of correct kernels; ARGS='--cases N' sets the number
	$(PYTHON) -B bench/false_alarms.py $(ARGS)

bench-mutants: all ## count the mutants of the simd kernels that kerf and a usual test kill
	$(PYTHON) -B bench/mutants.py $(ARGS)
