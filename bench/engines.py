"""The three engines: how soon each gets through five nested conditions to the fault behind them,
and how much of the `simd` kernels each covers."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tools import KERF, Command, clang, query

ENGINES = ("sweep", "libfuzzer", "afl")
SECONDS = 10
SEEDS = 5


def run(workspace: Path, engine: str, seed: int, *flags: str) -> float | None:
    """The seconds that it took, if there was a finding."""
    command: Command = [KERF, "run", "--dir", workspace, "--engine", engine, "--seed", str(seed)]
    command += ["--jobs", "1", "--time", str(SECONDS), "--max-findings", "1", *flags]
    start = time.monotonic()
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        raise SystemExit(f"{engine} did not run")
    return time.monotonic() - start if status else None


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = ["-O1", "-g", "-shared", "-DFAULTS=DEEP", "-fsanitize=address,fuzzer-no-link"]
        clang(*flags, "tests/fixtures/planted_blas.c", "-o", folder / "deep.so", "-lm")
        deep = "--target", f"cblas:{folder}/deep.so", "--op", "gemm"
        for engine in ENGINES:
            times = [run(folder / f"{engine}{seed}", engine, seed, *deep) for seed in range(SEEDS)]
            found = [each for each in times if each is not None]
            median = f", median {statistics.median(found):.1f} s" if found else ""
            run(folder / engine, engine, 1, "--target", "simd", "--isa", "avx2")
            [(cases, edges)] = query(folder / engine, "SELECT cases, edges FROM libraries")
            print(f"{engine:10} simd: {edges:,} edges, {cases:,} cases;", end=" ")
            print(f"nested: {len(found)} of {SEEDS} seeds{median}", flush=True)


if __name__ == "__main__":
    main()
