# kerf.check on Liger-Kernel and fla-core. bench/triton_checks/README.md has the result.

.PHONY: bench-triton

# The checks keep their workspace, kerf-out, in the folder where pytest runs.
bench-triton: all ## check the ops of the Liger-Kernel and fla-core that TORCH_PYTHON has
	mkdir -p $(BUILD)/bench/triton
	env -C $(BUILD)/bench/triton PYTHONPATH=$(CURDIR)/python \
		$(TORCH_PYTHON) -m pytest -p kerf.pytest_plugin $(CURDIR)/bench/triton_checks $(ARGS)
