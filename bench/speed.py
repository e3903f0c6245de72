"""Judged cases a second, beside peers in the same run. The method: docs/performance.md."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import KERF, ROOT, Command, clang, query

TOOLS = ROOT / "build" / "bench"
ROUNDS = 3
ROW = "{:<40}{:>9}{:>11}{:>11}{:>7}{:>6}  {}".format
LOOP_GOALS = {"cblas_sgemm": 0.7, "cblas_dgemm": 0.5, "conv2d": 0.5, "softmax": 0.5, "exp": 0.5}
ENGINE_GOALS = {"libfuzzer": 0.7, "afl": 0.5}


@dataclass
class Run:
    rate: float
    elements: float  # in the mean case
    kinds: list[str]


def run(seconds: float, *flags: str | Path) -> Run:
    """Its time includes start-up."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        command: Command = [KERF, "run", "--seed", "1", "--dir", folder, "--time", str(seconds)]
        ended = subprocess.run([*command, *flags], capture_output=True, text=True)
        taken = time.monotonic() - start
        if ended.returncode > 1:
            raise SystemExit(ended.stdout + ended.stderr)
        sql = "SELECT sum(cases), sum(elements) FROM kernel_stats"
        [(cases, elements)] = query(Path(folder), sql)
        kinds = [kind for (kind,) in query(Path(folder), "SELECT kind FROM findings ORDER BY 1")]
    return Run(cases / taken, elements / cases, kinds)


def small_cases(kernel: str, seconds: float, *flags: str) -> Run:
    target: Command = ["--target", TOOLS / "speed.so"]
    if kernel.startswith("cblas_"):
        isa = subprocess.check_output([TOOLS / "loop"], text=True).strip()
        target = ["--target", "openblas", "--isa", isa]
    usual = f"--kernel {kernel} --lane plain --jobs 1 --max-dim 24".split()
    return run(seconds, *target, *usual, *flags)


def compare(name: str, goal: float | None, measure: Callable[[], tuple[Run, float]]) -> bool:
    """A shared machine's speed drifts, so the two take turns, and the median ratio counts."""
    rounds = [measure() for _ in range(ROUNDS)]
    median = statistics.median_low(ours.rate / theirs for ours, theirs in rounds)
    ours, theirs = next(each for each in rounds if each[0].rate / each[1] == median)
    met = goal is None or median >= goal
    figures = f"{ours.elements:,.0f}", f"{ours.rate:,.0f}", f"{theirs:,.0f}", f"{median:.2f}"
    print(ROW(name, *figures, goal or "", "" if met else "MISSED").rstrip(), flush=True)
    return met


def beside_loop(kernel: str, seconds: float) -> bool:
    def measure() -> tuple[Run, float]:
        ours = small_cases(kernel, seconds)
        loop: Command = [TOOLS / "loop", kernel, str(ours.elements), str(seconds)]
        return ours, float(subprocess.check_output(loop))

    return compare(f"{kernel} : its loop", LOOP_GOALS.get(kernel), measure)


def beside_sweep(engine: str, seconds: float) -> bool:
    def rate_of(name: str) -> Run:
        return small_cases("cblas_sgemm", seconds, "--engine", name)

    return compare(
        f"{engine} : the sweep",
        ENGINE_GOALS[engine],
        lambda: (rate_of(engine), rate_of("sweep").rate),
    )


def beside_one_job(seconds: float) -> bool:
    def rate_of(jobs: str) -> Run:
        return run(seconds, "--target", TOOLS / "speed.so", "--op", "conv2d", "--jobs", jobs)

    return compare("--jobs 2 : --jobs 1", 1.8, lambda: (rate_of("2"), rate_of("1").rate))


def beside_twin(seconds: float) -> bool:
    def planted(faults: str, kinds: list[str]) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/blas.so"
            source = "tests/fixtures/planted_blas.c"
            clang("-shared", f"-DFAULTS={faults}", source, "-lm", "-o", path)
            result = run(seconds, "--target", f"cblas:{path}", "--op", "gemm", "--jobs", "1")
        if result.kinds != kinds:
            raise SystemExit(f"with FAULTS={faults}, kerf finds {result.kinds} and not {kinds}")
        return result

    def measure() -> tuple[Run, float]:
        crashing = planted("CRASHES_OFTEN|READS_BEFORE_CRASHING", ["crash", "overread"])
        return crashing, planted("0", []).rate

    return compare("crashes on 1 shape in 10 : its twin", 0.5, measure)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=5, help="seconds for each run")
    parser.add_argument("--kernel", action="append", help="only these, beside their loops")
    parser.add_argument("--crashes", action="store_true", help="only a kernel that often crashes")
    options = parser.parse_args()
    print(ROW("cases a second", "elements", "kerf", "peer", "ratio", "goal", "").rstrip())
    if options.crashes:
        return int(not beside_twin(options.time))
    met = [beside_loop(kernel, options.time) for kernel in options.kernel or [*LOOP_GOALS, "add"]]
    if not options.kernel:
        met += [beside_sweep(engine, options.time) for engine in ENGINE_GOALS]
        met += [beside_one_job(options.time)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
