"""The page of what kerf lacks follows from the libraries and the kernels."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from libraries import isas_of

ROOT = Path(__file__).parents[2]


@pytest.mark.full
def test_an_exported_function_is_missing_unless_it_has_a_kernel(kerf):
    isas_of(kerf, "openblas")
    prefixes = [ROOT / "build" / "libraries" / name for name in ("ggml", "onednn3")]
    command = [sys.executable, "-B", ROOT / "scripts" / "missing_ops.py", kerf.program, *prefixes]
    page = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    missing = re.findall(r"`(\w+)`", page.split("## openblas\n\n")[1].split("\n\n")[0])
    assert "sgbmv" in missing
    assert {"sgemm", "cdotu", "xerbla"}.isdisjoint(missing)
    assert re.search(rf"CBLAS functions \| \d+ \| \d+ \| {len(missing)} \|", page)
