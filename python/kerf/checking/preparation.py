"""Lets a file with checks be imported without a GPU, in the user's own process."""

import re
import sys
from pathlib import Path

from kerf import triton_cpu

CHECK_CALL = re.compile(
    rb"\bkerf\s*\.\s*check\b|^\s*from\s+kerf\s+import\s[^#]*?\bcheck\b|^\s*import\s+kerf\s+as\s+(\w+)[\s\S]*\b\1\.check\b",
    re.M,
)
IMPORT = re.compile(rb"^\s*(?:from|import)\s+\.?([\w.]+)", re.M)


def prepare_for(path: Path, root: Path) -> None:
    """The file may call kerf through a module of the project's, beside it or under `root`."""
    if not path.is_file():
        return
    names = [f"{name.decode().replace('.', '/')}.py" for name in IMPORT.findall(path.read_bytes())]
    files = [path, *(folder / name for folder in (path.parent, root) for name in names)]
    if any(file.is_file() and CHECK_CALL.search(file.read_bytes()) for file in files):
        triton_cpu.install(pretend=False)


def prepare_for_script() -> None:
    if file := getattr(sys.modules.get("__main__"), "__file__", None):
        prepare_for(Path(file), Path(file).parent)
