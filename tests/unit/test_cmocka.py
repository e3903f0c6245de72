"""Runs each test of the cmocka programs beside this file."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TESTS = [
    (str(source.relative_to(HERE).with_suffix("")), name)
    for source in sorted(HERE.glob("*/test_*.c"))
    for name in re.findall(r"^TEST\((\w+)\)", source.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize("program, name", TESTS)
def test_cmocka(program, name):
    path = HERE.parents[1] / "build" / "tests" / "unit" / program
    result = subprocess.run([path, name], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"[       OK ] {name}" in result.stdout, "it is missing from RUN_TESTS"
