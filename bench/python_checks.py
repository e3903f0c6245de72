"""kerf.check, measured: speed beside a loop, false alarms and misses. docs/python-checks.md has the
method. The Python that runs this needs PyTorch and Triton."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import KERF, ROOT, Command, query

TRITON = ROOT / "tests" / "python" / "triton_checks.py"
SMALL = Path(__file__).parent / "python_tools" / "small.py"
MOST_SECONDS = 60


def fuzz(target: Path, kernels: str, folder: Path, *flags: str) -> None:
    command: Command = [KERF, "run", "--target", target, "--kernel", kernels, "--dir", folder]
    ended = subprocess.run([*command, "--lane", "plain", *flags], capture_output=True, text=True)
    if ended.returncode > 1:
        raise SystemExit(ended.stdout + ended.stderr)


def speed(scratch: Path, seed: str) -> bool:
    """The loop gets tensors of the mean size that kerf tried."""
    seconds, met = 10, True
    for dtype in ("f32", "bf16"):
        folder = scratch / dtype
        fuzz(
            SMALL, f"swiglu_{dtype}", folder, "--time", str(seconds), "--jobs", "1", "--seed", seed
        )
        [(judged, size)] = query(folder, "SELECT judged, elements / cases / 2 FROM kernel_stats")
        command: Command = [sys.executable, SMALL, dtype, str(size), str(seconds)]
        theirs = float(subprocess.check_output(command, cwd=scratch))
        ours = judged / seconds
        print(
            f"{dtype}, {size} elements: {ours:.0f} a second, loop {theirs:.0f}: {ours / theirs:.2f}"
        )
        met &= ours >= theirs
    return met


def quiet(scratch: Path, seed: str) -> bool:
    fuzz(TRITON, "*.right_*", scratch, "--time", "150", "--seed", seed)
    fuzz(TRITON.with_name("styles.py"), "*", scratch, "--time", "90", "--seed", seed)
    for row in query(scratch, "SELECT kernel, sum(judged) FROM kernel_stats GROUP BY kernel"):
        print(*row, "judged")
    alarms = query(scratch, "SELECT kernel, summary, smallest FROM findings")
    for row in alarms:
        print("false alarm:", *row)
    return not alarms


def found(scratch: Path, seed: str) -> bool:
    """From the start of the command to its end, with loading and shrinking."""
    listing: Command = [KERF, "list", "kernels", "--target", TRITON]
    words = subprocess.check_output(listing, text=True).split()
    names = dict.fromkeys(word[:-4] for word in words if word.endswith("_f32") and "." in word)
    met = True
    for name in [name for name in names if not name.endswith(".right") and ".py" not in name]:
        folder, start = scratch / name, time.monotonic()
        flags = ["--time", str(MOST_SECONDS), "--max-findings", "1", "--jobs", "1", "--seed", seed]
        fuzz(TRITON, f"{name}_*", folder, *flags)
        seconds = time.monotonic() - start
        rows = query(folder, "SELECT dtype, kind, smallest FROM findings")
        print(f"{name:34} {seconds:4.0f} s ", *(rows[0] if rows else ["missed"]), flush=True)
        met &= bool(rows) and seconds <= MOST_SECONDS
    return met


def main() -> int:
    parts = {part.__name__: part for part in (speed, quiet, found)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seed", default="1")
    arguments = parser.parse_args()
    os.environ |= {"KERF_PYTHON": sys.executable, "PYTHONPATH": str(ROOT / "python")}
    met = True
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            met &= parts[name](Path(scratch), arguments.seed)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
