# The oracle, measured both ways. docs/oracle-measured.md has the method and the figures.

.PHONY: bench-authorities bench-false-alarms bench-mutants bench-spoiled bench-styles bench-variants

bench-false-alarms: bench-authorities bench-variants ## both of the next two; ARGS='--seed N' draws other cases

bench-authorities: all test-packages $(BUILD)/tests/judge.so $(BUILD)/tests/pypi ## judge what PyTorch, MPFR and the other authorities compute, in every op
	scripts/install-packages python3-torch
	PYTHONPATH=python:tests/authority $(PYTHON) -B bench/authorities.py $(ARGS)

bench-variants: all ## judge 10 million cases of correct kernels; ARGS='--cases N' sets the number
	$(PYTHON) -B bench/false_alarms.py $(ARGS)

bench-mutants: all ## count the mutants of the simd kernels that kerf and a usual test kill
	$(PYTHON) -B bench/mutants.py $(ARGS)

bench-spoiled: test-programs $(BUILD)/tests/pypi ## check that every op and shipped contract refuses spoiled answers at large sizes
	scripts/install-packages python3-torch
	KERF_PYTHON=$${KERF_PYTHON:-$(PYTHON)} PYTHONPATH=python:tests/authority $(PYTHON) -B bench/spoiled.py $(ARGS)

bench-styles: all ## find subtly wrong kernels, and pass correct ones in well-known styles
	$(PYTHON) -B bench/styles.py $(ARGS)
