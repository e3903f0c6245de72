"""Lets a test file with checks be imported without a GPU. pytest loads this by itself."""

import re
from pathlib import Path
from typing import Any


def pytest_collectstart(collector: Any) -> None:
    from kerf import triton_cpu
    from kerf.imports import CHECK_CALL

    path = getattr(collector, "path", None)
    if not isinstance(path, Path) or not path.is_file():
        return
    # A project may call kerf from a module of its own.
    names = re.findall(rb"^\s*(?:from|import)\s+\.?([\w.]+)", path.read_bytes(), re.M)
    files = [f"{name.decode().replace('.', '/')}.py" for name in names]
    folders = (path.parent, collector.config.rootpath)
    for file in [path, *(folder / name for folder in folders for name in files)]:
        if file.is_file() and CHECK_CALL.search(file.read_bytes()):
            triton_cpu.install(pretend=False)
