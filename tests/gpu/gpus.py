"""What the tests of OpenCL and CUDA share."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
ZOO = sorted(path.stem for path in (ROOT / "targets" / "support" / "gpu" / "zoo").glob("*.cl"))


def documented(language):
    """The manual's example of a user's kernel."""
    page = (ROOT / "docs" / "gpu.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def first_finding(kerf, target, *flags, **options):
    run = ("run", "--target", target, "--jobs", 1, "--max-findings", 1, "--cases", 50_000)
    kerf(*run, *flags, status=1, **options)
    return kerf.findings()[0]


def stays_clean(kerf, target, cases, *flags, **options):
    run = ("run", "--target", target, "--jobs", 1, "--cases", cases, "--dir", "clean")
    kerf(*run, *flags, **options)
    stats = kerf.rows("SELECT kernel, cases - trivial AS proved FROM kernel_stats", "clean")
    assert stats and [row for row in stats if row["proved"] == 0] == []
