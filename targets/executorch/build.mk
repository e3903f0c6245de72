executorch_PARTS = $(PYTHON_PARTS)
