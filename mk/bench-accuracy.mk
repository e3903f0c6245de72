# docs/accuracy.md has the figures.

.PHONY: bench-accuracy

bench-accuracy: all ## the time for all 2^32 inputs of a vector expf; fails if the goal is missed
	scripts/install-packages python3
	$(PYTHON) -B bench/accuracy.py
