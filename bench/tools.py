"""What the measurements share: where things are, and how to build and to read a workspace."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KERF = ROOT / "build" / "bin" / "kerf"

Command = list[str | Path]


def clang(*arguments: str | Path) -> None:
    """Raises CalledProcessError, with the compiler's messages as its stderr."""
    command: Command = ["clang", "-fPIC", "-O2", "-ffp-contract=off", "-Iinclude"]
    subprocess.run([*command, *arguments], cwd=ROOT, check=True, capture_output=True, text=True)


def sweep(plugin: Path, workspace: Path, seed: int) -> Command:
    flags = f"--engine sweep --jobs 1 --seed {seed}".split()
    return [KERF, "run", "--target", plugin, "--dir", workspace, *flags]


def query(workspace: Path, sql: str) -> list[sqlite3.Row]:
    with closing(sqlite3.connect(workspace / "db" / "kerf.sqlite")) as db:
        db.row_factory = sqlite3.Row
        return db.execute(sql).fetchall()
