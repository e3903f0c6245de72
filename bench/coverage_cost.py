"""What counting branches costs: the CPU time of the same cases, with the counters and without."""

import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from tools import KERF, ROOT, Command

ROUNDS = 5
CASES = 30000
WITHOUT = ("-fno-profile-instr-generate", "-fno-coverage-mapping")
# The source, what its path follows in --target, and the op.
KERNELS = [
    ("examples/plugin/axpy.c", "", "axpy"),
    ("tests/fixtures/planted_blas.c", "cblas:", "gemm"),
]


def cpu_seconds(*arguments: str | Path) -> float:
    command: Command = [KERF, *arguments]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(target: str, op: str, lane: str, cases: int) -> float:
    with tempfile.TemporaryDirectory() as workspace:
        flags = f"--op {op} --lane {lane} --cases {cases} --jobs 1 --seed 1 --max-dim 64"
        return cpu_seconds("run", "--target", target, "--dir", workspace, *flags.split())


def compare(folder: Path, source: str, prefix: str, op: str, lane: str) -> None:
    counted, bare = folder / "counted.so", folder / "bare.so"
    cpu_seconds("build", ROOT / source, "-D_GNU_SOURCE", "--lane", lane, "-o", counted)
    cpu_seconds("build", ROOT / source, "-D_GNU_SOURCE", "--lane", lane, "-o", bare, *WITHOUT)
    fixed, ratios = [], []
    for _ in range(ROUNDS):
        ours, theirs = (
            [run(f"{prefix}{path}", op, lane, cases) for cases in (1, CASES)]
            for path in (counted, bare)
        )
        fixed.append(ours[0] - theirs[0])
        ratios.append((ours[1] - ours[0]) / (theirs[1] - theirs[0]))
    print(f"{op} in {lane}: a case takes {statistics.median(ratios):.2f} times as long,", end=" ")
    print(f"and a run {1000 * statistics.median(fixed):.0f} ms more", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for kernel in KERNELS:
            for lane in ("asan", "plain"):
                compare(Path(name), *kernel, lane)


if __name__ == "__main__":
    main()
