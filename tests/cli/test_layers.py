"""`make lint` holds includes to one direction."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "layers.py"


@pytest.mark.parametrize(
    "source, include, header, allowed",
    [
        ("harness/exec/a.c", '"harness/case/b.h"', "harness/case/b.h", True),
        ("harness/case/a.c", '"harness/exec/b.h"', "harness/exec/b.h", False),
        ("harness/case/a.c", '"../exec/b.h"', "harness/exec/b.h", False),
        ("harness/memory/a.c", '"harness/generate/b.h"', "harness/generate/b.h", False),
        ("harness/cli/a.c", '"harness/exec/b.h"', "harness/exec/b.h", False),
        ("reference/ops/a.c", "<kerf/b.h>", "include/kerf/b.h", True),
        ("reference/ops/a.c", "<harness/case/b.h>", "harness/case/b.h", False),
        ("targets/one/a.c", '"targets/support/gpu/b.h"', "targets/support/gpu/b.h", True),
        ("targets/one/a.c", '"targets/two/b.h"', "targets/two/b.h", False),
        ("targets/one/a.c", '"base/b.h"', "base/b.h", False),
        ("harness/new/a.c", '"base/b.h"', "base/b.h", False),
    ],
)
def test_only_an_include_that_points_down_passes(tmp_path, source, include, header, allowed):
    for name, text in [(source, f"#include {include}\n"), (header, "")]:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([sys.executable, SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, source in result.stderr) == (1 - allowed, not allowed)
