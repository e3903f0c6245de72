"""Lets PyTorch code that says "cuda" run on the CPU.

Only functions that take a device are wrapped, so other calls cost what they did.
"""

import functools
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
import torch.utils._device

from kerf.triton_cpu import gpu, wide_products
from kerf.triton_cpu.errors import NeedsDevice

Function = Callable[..., Any]
CPU, CUDA = torch.device("cpu"), torch.device("cuda", 0)
FACTORIES = """empty empty_strided empty_permuted zeros ones full rand randn randint randperm normal
    arange linspace logspace eye tensor as_tensor asarray scalar_tensor tril_indices triu_indices
    empty_like zeros_like ones_like full_like rand_like randn_like randint_like hann_window
    hamming_window blackman_window bartlett_window kaiser_window sparse_coo_tensor"""
METHODS = "new_empty new_empty_strided new_zeros new_ones new_full new_tensor"
PROPERTIES = SimpleNamespace(
    name=gpu.NAME,
    major=gpu.MAJOR,
    minor=gpu.MINOR,
    total_memory=gpu.MEMORY,
    multi_processor_count=gpu.MULTIPROCESSORS,
    max_threads_per_multi_processor=1536,
    max_threads_per_block=1024,
    regs_per_multiprocessor=gpu.REGISTERS,
    shared_memory_per_block=49152,
    shared_memory_per_block_optin=gpu.SHARED_MEMORY,
    shared_memory_per_multiprocessor=gpu.SHARED_MEMORY + 1024,
    warp_size=gpu.WARP_SIZE,
    L2_cache_size=32 << 20,
    gcnArchName=gpu.NAME,
)
# What functions of torch.cuda return.
ANSWERS: dict[str, object] = {
    **dict.fromkeys(("synchronize", "set_device", "empty_cache", "reset_peak_memory_stats")),
    **dict.fromkeys(("current_device", "memory_allocated", "max_memory_allocated"), 0),
    "get_device_name": gpu.NAME,
    "get_device_capability": (gpu.MAJOR, gpu.MINOR),
    "get_device_properties": PROPERTIES,
    "mem_get_info": (gpu.MEMORY, gpu.MEMORY),
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
}


class Pretence:
    allowed = False
    begun = False


class Stream:
    """A stream, an event, or the scope of a device or a stream: all work is already done."""

    cuda_stream = 0
    device = CUDA

    def __init__(self, *_: object, **__: object) -> None:
        self.record()

    def __enter__(self) -> "Stream":
        return self

    def record(self, *_: object) -> None:
        self.recorded = time.perf_counter()

    def elapsed_time(self, end: "Stream") -> float:
        return 1000 * (end.recorded - self.recorded)

    def record_event(self, *_: object) -> "Stream":
        return Stream()

    def query(self) -> bool:
        return True

    def wait(self, *_: object) -> None:
        """Nothing is pending."""

    __exit__ = synchronize = wait_stream = wait_event = wait


def on_cpu(device: Any, moves: bool = True) -> Any:
    """A tensor that `moves` to the GPU is from then on expected to be there."""
    if type(device) is int or (
        isinstance(device, (str, torch.device)) and str(device).startswith("cuda")
    ):
        if moves and Pretence.allowed:
            pretend()
        return "cpu" if isinstance(device, str) else CPU
    return device


def with_device_keyword(function: Function) -> Function:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if "device" in kwargs:
            kwargs["device"] = on_cpu(kwargs["device"])
        if "pin_memory" in kwargs:
            kwargs["pin_memory"] = False
        return function(*args, **kwargs)

    return call


def with_device_at(position: int, function: Function, moves: bool) -> Function:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) > position:
            args = (*args[:position], on_cpu(args[position], moves), *args[position + 1 :])
        for keyword in kwargs.keys() & {"device", "device_type"}:
            kwargs[keyword] = on_cpu(kwargs[keyword], moves)
        return function(*args, **kwargs)

    return call


def is_told_the_truth() -> bool:
    """Whether the caller's caller is PyTorch or kerf, which must know where a tensor is."""
    module = sys._getframe(2).f_globals.get("__name__", "torch")
    return str(module).partition(".")[0] in ("torch", "kerf")


def answering(answer: object, real: Function) -> Function:
    @functools.wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        return real(*args, **kwargs) if is_told_the_truth() else answer

    return call


def pretend() -> None:
    """From now on there is a GPU, and every tensor says that it is there."""
    if Pretence.begun:
        return
    Pretence.begun = True
    wide_products.install()
    real_device = torch._C.TensorBase.device.__get__

    def device(tensor: Any) -> Any:
        real = real_device(tensor)
        return CUDA if real == CPU and not is_told_the_truth() else real

    def is_cuda(tensor: Any) -> bool:
        return bool(tensor.is_cpu) and not is_told_the_truth()

    def get_device(tensor: Any) -> int:
        return -1 if is_told_the_truth() else 0

    tensor: Any = torch.Tensor
    tensor.device, tensor.is_cuda = property(device), property(is_cuda)
    tensor.get_device = get_device
    vars(torch.cuda)["_lazy_init"] = refuse
    for name, answer in (("is_available", True), ("device_count", 1)):
        setattr(torch.cuda, name, answering(answer, getattr(torch.cuda, name)))


def refuse() -> None:
    raise NeedsDevice("without a GPU, kerf cannot run a call of PyTorch that starts CUDA")


def with_cuda_dtype(start: Function) -> Function:
    """Autocast's default dtype depends on the device."""

    @functools.wraps(start)
    def call(self: Any, device_type: str, dtype: Any = None, *args: Any, **kwargs: Any) -> None:
        if device_type == "cuda" and dtype is None:
            dtype = torch.float16
        start(self, on_cpu(device_type, moves=False), dtype, *args, **kwargs)

    return call


def with_cuda_kernels_for_cpu(register: Function) -> Function:
    """Makes a custom op's kernel for CUDA its kernel for the CPU, in place of any other."""
    taken = set()

    @functools.wraps(register)
    def call(self: Any, op_name: Any, fn: Any, dispatch_key: str = "", **kwargs: Any) -> None:
        key = dispatch_key or self.dispatch_key
        if key == "CPU" and (self, op_name) in taken:
            return
        register(self, op_name, fn, dispatch_key, **kwargs)
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__", "").startswith(("torch.library", "torch._library")):
            frame = frame.f_back
        by_torch = frame.f_globals.get("__name__", "").startswith("torch.")
        if key == "CUDA" and self.ns != "aten" and Pretence.allowed and not by_torch:
            taken.add((self, op_name))
            register(self, op_name, fn, "CPU", **kwargs | {"allow_override": True})

    return call


def generator_class(real: Any) -> type:
    class Meta(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real)

        def __call__(cls, device: Any = "cpu") -> Any:
            return real(on_cpu(device))

        def __getattr__(cls, name: str) -> Any:
            return getattr(real, name)

    return Meta("Generator", (), {"__module__": real.__module__})


def install() -> None:
    # `with torch.device(...)` and TorchScript know these functions by their identity.
    torch.utils._device._device_constructors()
    for name in FACTORIES.split():
        setattr(torch, name, with_device_keyword(getattr(torch, name)))
        torch.jit._builtins._register_builtin(getattr(torch, name), f"aten::{name}")
    for name in METHODS.split():
        setattr(torch.Tensor, name, with_device_keyword(getattr(torch.Tensor, name)))
    for owner, name, position in (
        (torch.Tensor, "to", 1),
        (torch.utils._device.DeviceContext, "__init__", 1),
        (torch, "is_autocast_enabled", 0),
        (torch, "get_autocast_dtype", 0),
        (torch.amp, "custom_fwd", 1),
        (torch.amp, "custom_bwd", 1),
    ):
        setattr(owner, name, with_device_at(position, getattr(owner, name), moves=name == "to"))
    for name, answer in ANSWERS.items():
        setattr(torch.cuda, name, answering(answer, getattr(torch.cuda, name)))
    for name in ("current_stream", "default_stream"):
        setattr(torch.cuda, name, answering(Stream(), getattr(torch.cuda, name)))
    for name in ("device", "device_of", "stream", "Stream", "Event"):
        setattr(torch.cuda, name, type(name, (Stream,), {}))
    tensor: Any = torch.Tensor
    autocast: Any = torch.autocast
    library: Any = torch.library.Library
    autocast.__init__ = with_cuda_dtype(autocast.__init__)
    library.impl = with_cuda_kernels_for_cpu(library.impl)
    for name in ("fftfreq", "rfftfreq"):
        setattr(torch.fft, name, with_device_keyword(getattr(torch.fft, name)))
    for name in ("range_push", "range_pop", "mark"):
        setattr(torch.cuda.nvtx, name, lambda *_: 0)
    tensor.cuda = lambda self, *_, **__: self.to("cuda")
    tensor.pin_memory = lambda self, *_: self
    tensor.record_stream = lambda self, stream: None
    vars(torch)["Generator"] = generator_class(torch.Generator)
