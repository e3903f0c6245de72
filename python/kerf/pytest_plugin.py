"""Lets a test file with checks be imported without a GPU. pytest loads this by itself."""

from pathlib import Path
from typing import Any


def pytest_collectstart(collector: Any) -> None:
    from kerf import triton_cpu
    from kerf.imports import CHECK_CALL

    path = getattr(collector, "path", None)
    if isinstance(path, Path) and path.is_file() and CHECK_CALL.search(path.read_bytes()):
        triton_cpu.install(pretend=False)
