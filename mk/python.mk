# Checks in Python that need PyTorch, Triton or JAX. Debian has none that is recent enough.

.PHONY: test-python bench-python

# One with pytest and those of the three that are to be tested.
TORCH_PYTHON ?= python3

test-python: all ## test kerf.check with the PyTorch, Triton and JAX of TORCH_PYTHON
	CUDA_VISIBLE_DEVICES=-1 $(TORCH_PYTHON) -m pytest tests/python $(ARGS)

bench-python: all ## speed, false alarms and misses of kerf.check; ARGS='--only speed' picks one
	$(TORCH_PYTHON) -B bench/python_checks.py $(ARGS)
