"""Real memory, as PSS plus page tables over kerf and all its processes: at its peak in huge cases,
and over a long run beside the size of the database."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tools import KERF, Command, query

MOST_HUGE_MEGABYTES = 1000
MOST_GROWTH = 1.25  # from the second sixth of a long run to the last
PARTS = 6


def megabytes(process: int) -> float:
    """Of the process and its descendants."""
    total = 0.0
    with suppress(OSError, IndexError):  # it may end while it is being read
        for name, field in (("smaps_rollup", "\nPss:"), ("status", "\nVmPTE:")):
            total += (
                int(Path(f"/proc/{process}/{name}").read_text().split(field)[1].split()[0]) / 1024
            )
        children = Path(f"/proc/{process}/task/{process}/children").read_text()
        total += sum(megabytes(int(child)) for child in children.split())
    return total


def watch(workspace: Path, pause: float, *flags: str) -> Iterator[tuple[float, float]]:
    """Seconds since the start, and megabytes."""
    command: Command = [KERF, "run", "--jobs", "1", "--seed", "1", "--dir", workspace, *flags]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            yield time.monotonic() - start, megabytes(run.pid)
            time.sleep(pause)
    if run.returncode not in (0, 1):
        raise SystemExit(f"kerf exited with {run.returncode}")


def huge(folder: Path) -> bool:
    met = True
    for name in ("cdist-int32", "sum-int32", "not-int32"):
        flags = "--target", f"zoo/{name}-fixed", "--time", "30"
        peak = max(size for _, size in watch(folder / name, 0.1, *flags))
        [(elements,)] = query(folder / name, "SELECT sum(elements) FROM kernel_stats")
        print(f"zoo/{name}-fixed: {elements:,} elements, at most {peak:.0f} MB", flush=True)
        met &= peak < MOST_HUGE_MEGABYTES
    return met


def soak(folder: Path, seconds: float, flags: list[str]) -> bool:
    """Huge cases come and go, so the median of each part is what would show a leak."""
    medians: list[float] = []
    samples: list[float] = []
    print("minutes  median MB  peak MB        cases  findings  database KB")
    for now, size in watch(folder, 1, "--time", str(seconds), *flags):
        samples.append(size)
        if len(medians) < PARTS and now >= (len(medians) + 1) * seconds / PARTS - 2:
            medians.append(sorted(samples)[len(samples) // 2])
            [(cases, findings, stored)] = query(
                folder,
                "SELECT cases, (SELECT count(*) FROM findings), page_count * page_size / 1024 "
                "FROM runs, pragma_page_count, pragma_page_size",
            )
            memory = f"{now / 60:7.0f}{medians[-1]:11.0f}{max(samples):9.0f}"
            print(f"{memory}{cases:13,}{findings:10}{stored:13,}", flush=True)
            samples.clear()
    return medians[-1] < MOST_GROWTH * medians[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the long run.")
    parser.add_argument(
        "--soak", type=float, metavar="SECONDS", help="the long run, and no huge cases"
    )
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        return int(
            not (soak(Path(folder), options.soak, flags) if options.soak else huge(Path(folder)))
        )


if __name__ == "__main__":
    sys.exit(main())
