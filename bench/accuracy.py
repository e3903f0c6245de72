"""How long `kerf accuracy` takes for all 2^32 inputs of a vector expf, built by `kerf build`, and
whether it finds the one input at which a twin of it is wrong. Fails if a goal is missed."""

import resource
import subprocess
import tempfile
import time
from pathlib import Path

from tools import KERF, ROOT, Command, query

SOURCE = ROOT / "bench" / "accuracy_tools" / "vector_exp.c"
JOBS = 2
MOST_SECONDS = 120


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path, name: str, wrong: int, *flags: str) -> bool:
    plugin, workspace = folder / f"{name}.so", folder / name
    subprocess.run([KERF, "build", SOURCE, *flags, "-o", plugin], check=True, capture_output=True)
    command: Command = [KERF, "accuracy", "--target", plugin, "--dir", workspace]
    start, start_cpu = time.monotonic(), cpu_seconds()
    subprocess.run([*command, "--jobs", str(JOBS)], stdout=subprocess.DEVNULL)
    seconds, cpu = time.monotonic() - start, cpu_seconds() - start_cpu
    [row] = query(workspace, "SELECT * FROM accuracy")
    findings = len(query(workspace, "SELECT id FROM findings"))
    print(f"{name:6} {row['tried']:,} inputs in {seconds:.0f} s, {cpu:.0f} s of CPU;", end=" ")
    print(f"{row['worst']:.3f} ULPs at {row['input']}; {row['wrong']} wrong; {findings} findings")
    right = (row["tried"], row["wrong"], findings) == (1 << 32, wrong, wrong)
    # CPU time says what idle cores would need, whatever else the machine does.
    return right and cpu <= JOBS * MOST_SECONDS


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        right = measure(Path(name), "right", 0)
        wrong = measure(Path(name), "wrong", 1, "-DWRONG_AT=0x41235678")
    raise SystemExit(0 if right and wrong else "a goal is missed")


if __name__ == "__main__":
    main()
