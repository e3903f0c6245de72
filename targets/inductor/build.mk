inductor_PARTS = $(PYTHON_PARTS)
