"""The authorities that `make test-full` installs from PyPI."""

import importlib
import sys

import judge


def imported(name):
    folder = str(judge.LIBRARY.parent / "pypi")
    if folder not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(name)
