"""Kernels in well-known styles: each wrong one must be found, and each right one be quiet, as it is
or under the clauses that kerf suggests. The method: docs/oracle-measured.md."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import KERF, ROOT, Command, clang, query

STYLES = ROOT / "bench" / "styles"
NO_CLAUSE = "no clause of a contract"
ROW = "{:<40}{:<8}{}".format


def hunt(plugin: Path, kernel: str, seconds: float, seed: int, clauses: str = "") -> list[str]:
    """The first finding's summary, smallest case and clauses, or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        contract = Path(folder, "contract.ini")
        contract.write_text(clauses.replace(", ", "\n"))
        command: Command = [
            KERF,
            "run",
            "--target",
            plugin,
            "--dir",
            folder,
            "--contract",
            contract,
        ]
        flags = f"--kernel {kernel} --time {seconds} --seed {seed} --jobs 1 --max-findings 1"
        ended = subprocess.run([*command, *flags.split()], capture_output=True, text=True)
        if ended.returncode > 1:
            raise SystemExit(ended.stdout + ended.stderr)
        rows = query(Path(folder), "SELECT summary, smallest, passes_with FROM findings")
    return list(rows[0]) if rows else []


def is_found(plugin: Path, kernel: str, options: argparse.Namespace) -> bool:
    start = time.monotonic()
    found = hunt(plugin, kernel, options.time, options.seed)
    taken = f"{time.monotonic() - start:.1f} s"
    print(ROW(kernel, taken if found else "MISSED", "; ".join(found[1:])[:150]), flush=True)
    return bool(found)


def is_quiet(plugin: Path, kernel: str, options: argparse.Namespace) -> bool:
    """The suggestion is tried with another seed."""
    alarm = hunt(plugin, kernel, options.quiet_time, options.seed)
    clauses = alarm[2] if alarm else ""
    if clauses not in ("", NO_CLAUSE):
        alarm = hunt(plugin, kernel, options.quiet_time, options.seed + 1, clauses)
    print(ROW(kernel, "ALARM" if alarm else "quiet", " | ".join([clauses, *alarm])), flush=True)
    return not alarm


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only kernels whose FILE/NAME has this regex")
    parser.add_argument("--time", type=float, default=20, help="seconds for each wrong kernel")
    parser.add_argument("--quiet-time", type=float, default=10, help="and for each right one")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    found, quiet = [], []
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted(STYLES.glob("*.c")):
            names = re.findall(r"X\(((?:right|wrong)_\w+),", source.read_text())
            names = [name for name in names if re.search(options.match, f"{source.stem}/{name}")]
            plugin = Path(folder, f"{source.stem}.so")
            if names:
                clang("-shared", source, "-lm", "-o", plugin)
            found += [is_found(plugin, name, options) for name in names if "wrong_" in name]
            quiet += [is_quiet(plugin, name, options) for name in names if "right_" in name]
    print(f"{sum(found)} of {len(found)} wrong kernels found; ", end="")
    print(f"{sum(quiet)} of {len(quiet)} right ones quiet")
    return int(not all(found + quiet))


if __name__ == "__main__":
    sys.exit(main())
