"""Chooses where a check runs, and tells a machine's limits from a kernel's faults."""

import re
import traceback
from typing import Any

from kerf import triton_cpu
from kerf.checking.dtypes import one_of
from kerf.checking.errors import CheckError
from kerf.checking.library import CUDA_ARRAYS
from kerf.checking.like import is_array
from kerf.checking.spec import GRAD, Check

WAY_OUT = "To check without the GPU, set CUDA_VISIBLE_DEVICES=-1."
# What an exception may say on a machine with a GPU, by the check's device, and the advice for it.
OBSTACLES = {
    "cpu": {
        r"cpu tensor\?|\d active drivers|same device|'CPU' backend|CUDA tensor|is_cuda": (
            f'It was given CPU tensors; for the GPU, pass device="cuda". {WAY_OUT}'
        ),
    },
    "cuda": {
        r"can't convert cuda|same device|'CUDA' backend|CPU tensor|is_cpu": (
            'It was given CUDA tensors; if it is for the CPU, pass device="cpu".'
        ),
        r"out of memory|_ALLOC(ATION)?_FAILED": f"The device has too little memory. {WAY_OUT}",
        r"CUDAPluggableAllocator|pluggable does not|when stream is capturing": (
            f"kerf's allocator does not allow that. {WAY_OUT}"
        ),
        r"no kernel image|unsupported toolchain|active drivers|libcuda\.so|busy or unavailable"
        r"|Failed to find (a )?C(\+\+)? compiler|^CalledProcessError": (
            f"This machine cannot build or load it. {WAY_OUT}"
        ),
    },
}
OF_DEVICES = re.compile(r"cuda|cpu|gpu|device|active drivers|not implemented for", re.I)


def all_words(error: BaseException) -> str:
    """A bare `assert x.is_cuda` says it only in its source."""
    frames = traceback.extract_tb(error.__traceback__)
    line = frames[-1].line if frames and isinstance(error, AssertionError) else ""
    return f"{type(error).__name__}: {error}\n{line}"


def obstacle(error: Exception, device: str) -> str | None:
    """Advice, if what a kernel has raised is not its fault."""
    if device == "cpu" and triton_cpu.wanted():
        return None
    words = all_words(error)
    return next((text for key, text in OBSTACLES[device].items() if re.search(key, words)), None)


def has_cuda() -> bool:
    if triton_cpu.wanted():
        return False
    import torch

    return bool(torch.version.cuda and torch.cuda.is_available())


def reference_needs_cuda(check: Check) -> bool:
    """The CPU comes first: there it gives what it does without a GPU, and can spoil no context."""
    from kerf.checking.probe import other_params, run_sample, small_sizes

    params = other_params(check) | check.example if check.example else next(small_sizes(check), {})
    try:
        for dtype in check.dtypes if params or not check.dims else []:
            run_sample(check, dtype, params | ({GRAD: "dense"} if check.backward else {}), [])
    except CheckError as error:
        return bool(OF_DEVICES.search(all_words(error.__cause__ or error)))
    return False


def choose_device(check: Check, device: Any = None, like: Any = None) -> None:
    """Sets the check's device. It starts CUDA only on a machine where no check's file may fork."""
    examples = list(filter(is_array, like if isinstance(like, tuple | list) else [like]))
    if device is not None:
        check.device = one_of("device", str(device).removesuffix(":0"), ["cpu", "cuda"])
    elif check.arrays == "torch" and has_cuda():
        on_cuda = [getattr(each, "is_cuda", False) for each in examples]
        check.device = "cuda" if not examples or any(on_cuda) else "cpu"
    if check.device == "cpu":
        return
    if check.arrays != "torch":
        raise CheckError(f'device="cuda" is for PyTorch, and the arrays are {check.arrays}\'s')
    if not has_cuda():
        raise CheckError(
            'device is "cuda", but PyTorch has no usable CUDA device; '
            "leave it out to use the GPU only where there is one"
        )
    if reference_needs_cuda(check):
        check.arrays = CUDA_ARRAYS
