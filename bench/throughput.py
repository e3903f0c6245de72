"""Judged gemm cases a second on one core, and a worker's memory, beside a hand-written loop."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).parents[1] / "build"
KERF = BUILD / "bin" / "kerf"
SECONDS = 8
WANTED_RATE = 20_000
MOST_MEGABYTES = 500


def descendants(process: int) -> list[int]:
    found = [
        int(word) for word in Path(f"/proc/{process}/task/{process}/children").read_text().split()
    ]
    return found + [each for child in found for each in descendants(child)]


def megabytes(process: int) -> float:
    """Resident memory and page tables. What a worker shares with its child counts twice."""
    fields = dict(
        line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines()
    )
    return sum(int(fields.get(name, "0").split()[0]) for name in ("VmRSS", "VmPTE")) / 1024


def measure(engine: str, lane: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as workspace:
        selection = ["--target", "openblas", "--op", "gemm", "--max-dim", "16", "--seed", "1"]
        settings = ["--engine", engine, "--lane", lane, "--jobs", "1", "--time", str(SECONDS)]
        start = time.monotonic()
        peak = 0.0
        with subprocess.Popen(
            [KERF, "run", *selection, *settings, "--dir", workspace], stdout=subprocess.DEVNULL
        ) as run:
            while run.poll() is None:
                try:
                    peak = max(peak, sum(map(megabytes, descendants(run.pid))))
                except OSError:  # a process ended while it was being read
                    continue
                time.sleep(0.1)
        elapsed = time.monotonic() - start
        report = json.loads((Path(workspace) / "reports" / "report.json").read_text())
        return report["runs"][0]["cases"] / elapsed, peak


def main() -> int:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    loop = float(subprocess.check_output([BUILD / "bench" / "gemm_loop", str(SECONDS)]))
    print(f"{'':24}{'cases/s':>10}{'of the loop':>13}{'worker MB':>11}")
    print(f"{'hand-written loop':24}{loop:>10,.0f}")
    results = {}
    for setup in [("sweep", "asan"), ("sweep", "plain"), ("libfuzzer", "asan"), ("afl", "asan")]:
        rate, peak = results[setup] = measure(*setup)
        print(f"{', '.join(setup):24}{rate:>10,.0f}{rate / loop:>13.2f}{peak:>11.0f}")
    rate, peak = results["sweep", "asan"]
    met = rate >= WANTED_RATE and peak < MOST_MEGABYTES
    goal = f"{WANTED_RATE:,} a second in {MOST_MEGABYTES} MB"
    print(f"The default {'meets' if met else 'misses'} the goal of {goal}.")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
