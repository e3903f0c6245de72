"""Judged cases a second on a device, beside bare launches; the time to each fault of the OpenCL
zoo; and whether the twins and `opencl` stay clean."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from pairs import run_for, scratch
from tools import KERF, ROOT, Command, query

GOAL_RATE, GOAL_SECONDS = 10_000, 60
ZOO = sorted(path.stem for path in (ROOT / "targets" / "support" / "gpu" / "zoo").glob("*.cl"))


def fuzz(
    targets: list[str], seconds: float, folder: Path, env: dict[str, str], *flags: str
) -> tuple[float, int, list[str]]:
    """The seconds that it took, its cases, and a line on each finding."""
    workspace = folder / f"out-{time.monotonic_ns()}"
    command: Command = [KERF, "run", "--dir", workspace, "--jobs", "1", "--time", str(seconds)]
    command += [f"--target={target}" for target in targets]
    start = time.monotonic()
    status, output = run_for([*command, "--seed", "1", *flags], seconds + 300, folder, env)
    if status not in (0, 1):
        raise SystemExit(output)
    taken = time.monotonic() - start
    found = query(workspace, "SELECT kind || ', ' || smallest FROM findings")
    return taken, query(workspace, "SELECT cases FROM runs")[0][0], [row[0] for row in found]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--isa", default="pocl", help="or gpu")
    parser.add_argument("--clean-time", type=float, default=600, help="seconds; 0 skips that")
    options = parser.parse_args()
    device = ("--isa", options.isa)
    with scratch() as (folder, env):
        small = ["zoo/cl-last-group-fixed"]
        fuzz(small, 1, folder, env, *device)  # compiles it
        seconds, cases, _ = fuzz(small, 8, folder, env, *device, "--max-dim", "256")
        launches = float(
            subprocess.check_output([ROOT / "build" / "bench" / "launches", options.isa])
        )
        print(
            f"axpy to n=256: {cases / seconds:,.0f} cases a second, {launches:,.0f} bare launches"
        )
        met = cases / seconds >= GOAL_RATE
    for name in ZOO:
        with scratch() as (folder, env):
            seconds, _, found = fuzz(
                [f"zoo/cl-{name}"], GOAL_SECONDS, folder, env, *device, "--max-findings", "1"
            )
        print(f"{name:22}{seconds:5.1f} s  {'; '.join(found) or 'MISSED'}", flush=True)
        met &= bool(found) and seconds < GOAL_SECONDS
    if options.clean_time:
        with scratch() as (folder, env):
            targets = ["opencl", *(f"zoo/cl-{name}-fixed" for name in ZOO)]
            seconds, cases, found = fuzz(targets, options.clean_time, folder, env, *device)
        print(f"opencl and the twins: {cases:,} cases in {seconds:.0f} s, {found or 'no findings'}")
        met &= not found
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
