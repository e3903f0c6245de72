.PHONY: op-table
op-table: all ## rewrite docs/ops-by-target.md from the targets that load here
	$(PYTHON) scripts/op_table.py $(KERF) >$(BUILD)/ops-by-target.md
	mv $(BUILD)/ops-by-target.md docs/
