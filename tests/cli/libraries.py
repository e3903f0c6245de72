"""What the tests of the optional libraries share."""

import json
import subprocess

import pytest
from repros import run_repro


def isas_of(kerf, target):
    """The instruction sets that run here. Skips the test if the library is missing."""
    listed = kerf("list", "targets", "--json", "--target", target, status=None)
    entries = json.loads(listed.stdout) if listed.returncode == 0 else [{"available": False}]
    if not entries[0]["available"]:
        pytest.skip(f"{target} is not installed")
    return entries[0]["isas"]


def run_clean(kerf, target, *flags, least=5):
    """A run without findings, in which every kernel proves something. Returns its statistics."""
    kerf("run", "--target", target, *flags)
    stats = kerf.rows("SELECT kernel, isa, cases - trivial AS proved FROM kernel_stats")
    assert [row for row in stats if row["proved"] < least] == []
    return stats


def find_and_confirm(kerf, target, kernel, *flags):
    """The first finding of a run, once its repro has failed too."""
    kerf("run", "--target", target, "--kernel", kernel, "--max-findings", 1, *flags, status=1)
    finding = kerf.findings()[0]
    kerf("repro", finding["id"], "-o", "bug.c")
    assert run_repro(kerf.folder / "bug.c").returncode not in (0, 125)
    return finding


def stand_in(kerf, name, source):
    """Builds a shared library that only looks like a real one."""
    path = kerf.folder / name
    command = ["clang", "-shared", "-fPIC", "-w", "-x", "c", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def refusal(kerf, target, library):
    result = kerf("run", "--target", target, "--library", library, "--cases", 1, status=2)
    return result.stdout + result.stderr
