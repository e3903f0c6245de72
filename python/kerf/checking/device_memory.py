"""Runs a check's kernel in guarded CUDA memory. targets/py/device.h has the C side."""

import contextlib
import ctypes
import dataclasses
import functools
import importlib
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any

from kerf import worker
from kerf.buffers import Unsupported
from kerf.checking import tf32
from kerf.checking.devices import WAY_OUT
from kerf.checking.library import CUDA_ARRAYS, library_named
from kerf.target import Call, CannotLoad, CannotRun, Reported

if TYPE_CHECKING:
    from kerf.checking.trial import Output, Trial

SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "open": (c_char_p, [c_char_p, POINTER(c_char_p)]),
    "begin": (None, [c_void_p]),
    "give": (c_uint64, [c_char_p]),
    "guard": (None, [c_uint32]),
    "end": (c_int, []),
}
ADVICE = f". {WAY_OUT}".encode()
DLPACK_CUDA = (2, 0)
START_SECONDS = 300  # for CUDA, and for the user's file, which may compile an extension
TRIAL_POISON = 0x5EED5EED


class State:
    opened = False  # some check of this worker is for the device
    started = False  # in this process


@functools.cache
def function(name: str) -> Any:
    found = ctypes.CDLL(worker.plugin)[f"kerf_device_{name}"]
    found.restype, found.argtypes = SIGNATURES[name]
    return found


def open_device(devices: set[str]) -> str | None:
    """For the process that forks. From the devices of its checks, says what they will run on."""
    if "cuda" not in devices:
        return None
    problem = c_char_p()
    architecture: bytes | None = function("open")(ADVICE, ctypes.byref(problem))
    if not architecture:
        raise CannotLoad(os.fsdecode((problem.value or b"") + ADVICE))
    State.opened = True
    if "torch" in sys.modules:  # a backward pass imports this, which would cost each child a second
        importlib.import_module("torch.fx.experimental.symbolic_shapes")
    return architecture.decode() + "+cpu" * ("cpu" in devices)


@contextlib.contextmanager
def setting_up() -> Iterator[None]:
    try:
        yield
    except Unsupported:
        raise
    except Exception as error:
        traceback.print_exception(error)
        words = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise CannotRun(f"kerf cannot set up the GPU ({words:.150}). {WAY_OUT}") from None


def start_torch() -> None:
    import torch

    memory = torch.cuda.memory
    names = "kerf_device_allocate", "kerf_device_free"
    memory.change_current_allocator(memory.CUDAPluggableAllocator(worker.plugin, *names))
    torch.cuda.init()
    function("guard")(TRIAL_POISON)
    seen = (torch.empty(2, dtype=torch.int32, device="cuda") + 1).tolist()
    if function("end")() or seen != [TRIAL_POISON + 1] * 2:
        raise RuntimeError("PyTorch does not allocate from guarded memory")


def begin(call: Call) -> None:
    """The first time comes before the user's file runs: an allocator cannot be changed later."""
    if not State.started:
        call.allow_seconds(START_SECONDS)
        os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # cuDNN would use it unasked
        if worker.function("explaining")(call.handle):
            os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # so that a traceback ends at the launch
    function("begin")(call.handle)
    if not State.started:
        with setting_up():
            start_torch()
        State.started = True


@contextlib.contextmanager
def on_device(trial: "Trial", tensors: dict[str, Any]) -> Iterator[None]:
    """While it lasts, the trial is one for the kernel, whatever device its reference has."""
    before = trial.library, trial.given
    trial.library, trial.given = library_named(CUDA_ARRAYS), tensors
    tf32.install()
    tf32.Launches.in_tf32 = False
    try:
        yield
    finally:
        trial.library, trial.given = before
    if tf32.Launches.in_tf32 and trial.dtype == "f32" and not trial.check.precision:
        trial.check = dataclasses.replace(trial.check, precision="tf32")


def give(name: bytes, call: Call) -> Any:
    import torch

    buffer = call.buffers[name.decode()]
    if 0 in buffer.shape:  # its address would be the guard's, which Triton refuses
        dtype = buffer.torch().dtype
        return torch.empty_strided(buffer.shape, buffer.strides, dtype=dtype, device="cuda")
    if not (address := function("give")(name)):
        raise Unsupported("a tensor is too large for the device")
    return dataclasses.replace(buffer, address=address, device=DLPACK_CUDA).torch()


def run_guarded(trial: "Trial", call: Call, run: Callable[[], list["Output"]]) -> list["Output"]:
    """A fault of the device, or damage to its memory, goes before whatever `run` raises."""
    names = [name.encode() for name in call.buffers]
    try:
        with setting_up():
            tensors = {name.decode(): give(name, call) for name in names}
            library_named(CUDA_ARRAYS).convert(trial.kernel, trial.dtype)
        function("guard")(int.from_bytes(worker.poison()[:4], sys.byteorder))
        with on_device(trial, tensors):
            outputs = run()
        if trial.check.far:  # the memory of such an input is about to be unmapped
            outputs = [
                each._replace(array=each.array.cpu()) if each.dtype else each for each in outputs
            ]
    except BaseException as error:
        if function("end")():
            raise Reported from error
        raise
    if function("end")():
        raise Reported
    return outputs


def run_unguarded(trial: "Trial") -> list["Output"]:
    """As a repro script does."""
    tensors = {}
    for name, host in trial.given.items():
        reach = sum(step * (size - 1) for size, step in zip(host.shape, host.stride(), strict=True))
        storage = host.as_strided([reach + 1 if host.numel() else 0], [1]).to("cuda")
        tensors[name] = storage.as_strided(host.shape, host.stride())
    with on_device(trial, tensors):
        return trial.run_kernel()
