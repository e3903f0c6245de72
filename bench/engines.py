"""How soon each engine gets through five nested conditions to the fault behind them."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SECONDS = 10
SEEDS = 5


def seconds_to_find(library: Path, engine: str, seed: int) -> float | None:
    command = [str(ROOT / "build" / "bin" / "kerf"), "run", "--target", f"cblas:{library}"]
    command += ["--op", "gemm", "--engine", engine, "--seed", str(seed), "--jobs", "1"]
    command += [
        "--time",
        str(SECONDS),
        "--max-findings",
        "1",
        "--dir",
        f"{library}-{engine}-{seed}",
    ]
    start = time.monotonic()
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        raise SystemExit(f"{engine} did not run")
    return time.monotonic() - start if status else None


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "libdeep.so"
        flags = [
            "-O1",
            "-g",
            "-shared",
            "-fPIC",
            "-DFAULTS=DEEP",
            "-fsanitize=address,fuzzer-no-link",
        ]
        source = ROOT / "tests" / "fixtures" / "planted_blas.c"
        subprocess.run(["clang", *flags, source, "-o", library, "-lm"], check=True)
        for engine in ("sweep", "libfuzzer", "afl"):
            times = [seconds_to_find(library, engine, seed) for seed in range(SEEDS)]
            found = [each for each in times if each is not None]
            median = f", median {statistics.median(found):.1f} s" if found else ""
            print(f"{engine:10} found it with {len(found)} of {SEEDS} seeds in {SECONDS} s{median}")


if __name__ == "__main__":
    main()
