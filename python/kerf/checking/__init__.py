"""`kerf.check`: any function against another. docs/python-checks.md is its manual."""
