"""Runs Triton kernels, and PyTorch code that says "cuda", without a GPU. See docs/triton.md.

Triton's own front end compiles a kernel to Triton IR (compiler.py). That is parsed (ir.py),
translated to Python that calls NumPy (translate.py), and run one program at a time (launch.py)
with each access checked (memory.py).
"""

import ctypes
import gc
import os
import sys
from pathlib import Path
from typing import Any

from kerf.triton_cpu.hooks import after_import


def has_gpu() -> bool:
    """Asks no driver, since a process that has initialized one cannot fork."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    torch = sys.modules.get("torch")
    version = getattr(torch, "version", None)
    if getattr(version, "hip", None):
        return Path("/dev/kfd").exists()
    if getattr(version, "xpu", None):
        return Path("/dev/dri").exists()
    if version is not None and not version.cuda:
        return False
    if not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/dxg")):
        return torch is None and Path("/dev/kfd").exists()
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def wanted() -> bool:
    return os.environ.get("TRITON_INTERPRET") == "1" or not has_gpu()


class State:
    installed = False
    pretend = False
    torch = False  # whether each has been patched
    triton = False
    used = False  # whether code other than PyTorch's own has asked for Triton
    config: int | None = None  # which of an autotuner's runs; None leaves that to the shapes


def patch_what_is_imported() -> None:
    if not wanted():
        return
    # The two import each other, so either may be only half imported here.
    if not State.torch and hasattr(sys.modules.get("torch"), "compile"):
        from kerf.triton_cpu import cuda

        State.torch = True
        cuda.install()
    if not State.triton and hasattr(sys.modules.get("triton"), "next_power_of_2"):
        from kerf.triton_cpu import driver

        State.triton = True
        driver.install(on_use=note_use)
    if State.torch and State.pretend:
        from kerf.triton_cpu import cuda

        cuda.Pretence.allowed = True
        if State.used:
            cuda.pretend()


def note_use() -> None:
    if not State.used:
        State.used = True
        patch_what_is_imported()


def imported_by_torch() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] != "torch":
        frame = frame.f_back
    return frame is not None


def triton_imported() -> None:
    State.used = not imported_by_torch()
    patch_what_is_imported()


def install(pretend: bool = True) -> None:
    """Without `pretend`, torch.cuda.is_available() and a tensor's device stay truthful."""
    State.pretend |= pretend
    if State.installed:
        patch_what_is_imported()
        return
    State.installed = True
    after_import("torch", patch_what_is_imported)
    after_import("triton", triton_imported)


def has_autotuners() -> bool:
    """Whether a kernel that has been defined has several configs to choose from."""
    module = sys.modules.get("triton.runtime.autotuner") if State.triton and State.used else None
    return module is not None and any(
        issubclass(type(each), module.Autotuner) and len(each.configs) > 1
        for each in gc.get_objects()
    )


def choose_config(number: int) -> None:
    """Each autotuner runs that one of its configs from now on, counting round from 0."""
    State.config = number


def warm_up() -> None:
    """Does once, before the worker forks, what each child's first launch would do."""
    if State.triton and State.used:
        from kerf.triton_cpu import compiler

        compiler.warm_up()
