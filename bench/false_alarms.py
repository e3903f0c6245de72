"""Runs kerf over the correct kernels in bench/variants/, where any finding is a false alarm."""

import argparse
import json
import math
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from tools import KERF, ROOT, Command, clang, query, sweep

# The counters of variants/census.h: all calls, then those with each kind of hard sum.
CENSUS = struct.Struct("4q")
# An op's share of a plugin's cases, 1 by default. These judge far fewer elements in a case than
# the windows and softmax do, so they get more cases.
WEIGHTS = {"dot": 6, "gemv": 6, "gemm": 4, "nrm2": 4, "axpy": 3, "sum": 2}
ROW = "{:<10}{:>8}{:>12}{:>9}{:>10}{:>12}{:>11}{:>10}"


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def ops_of(plugin: Path) -> list[str]:
    command: Command = [KERF, "list", "kernels", "--json", "--target", plugin]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sorted({kernel["op"] for kernel in json.loads(listing)})


def measure(source: Path, folder: Path, cases: int, seed: int) -> list[int]:
    """Returns the kernels, cases, trivial cases and findings, then the census."""
    workspace = folder / source.stem
    shutil.rmtree(workspace, ignore_errors=True)
    workspace.mkdir(parents=True)
    plugin, census = workspace / "plugin.so", workspace / "census"
    clang("-shared", "-mfma", source, "-lm", "-o", plugin)
    census.write_bytes(bytes(CENSUS.size))
    weights = {op: WEIGHTS.get(op, 1) for op in ops_of(plugin)}
    for op, weight in weights.items():
        quota = math.ceil(cases * weight / sum(weights.values()))
        run = subprocess.run(
            [*sweep(plugin, workspace, seed), "--lane=plain", f"--op={op}", f"--cases={quota}"],
            env={**os.environ, "KERF_VARIANT_CENSUS": str(census)},
            capture_output=True,
            text=True,
        )
        if run.returncode not in (0, 1):
            sys.exit(f"{op} of {source.name} did not run:\n{run.stdout}{run.stderr}")
    findings = query(workspace, "SELECT id, kernel, summary FROM findings")
    for name, kernel, summary in findings:
        print(f"{kernel}: {summary}\n  kerf show {name} --dir {workspace}", file=sys.stderr)
    (work,) = query(workspace, "SELECT count(*), sum(cases), sum(trivial) FROM kernel_stats")
    return [*work, len(findings), *CENSUS.unpack(census.read_bytes())]


def print_row(name: str, counts: list[int]) -> None:
    kernels, cases, trivial, findings, calls, *hard = counts
    shares = [share(trivial, cases), *(share(count, calls) for count in hard)]
    print(ROW.format(name, kernels, f"{cases:,}", *shares, findings), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: bench/variants/*.c")
    parser.add_argument("--cases", type=int, default=10_000_000, help="over all plugins together")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--dir", type=Path, default=ROOT / "build" / "bench" / "false-alarms")
    options = parser.parse_args()
    sources = options.sources or sorted((ROOT / "bench" / "variants").glob("*.c"))
    each = -(-options.cases // len(sources))

    heads = "plugin kernels cases trivial long cancelling subnormal findings"
    print(ROW.format(*heads.split()), flush=True)
    rows = []
    for number, source in enumerate(sources):
        # Kernels of one name would get the same cases from one seed.
        seed = options.seed * len(sources) + number
        try:
            rows.append(measure(source.resolve(), options.dir.resolve(), each, seed))
        except subprocess.CalledProcessError as error:
            sys.exit(error.stderr)
        print_row(source.stem, rows[-1])
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print_row("total", totals)
    _, cases, _, findings, *_ = totals
    return int(findings > 0 or cases < options.cases)


if __name__ == "__main__":
    sys.exit(main())
