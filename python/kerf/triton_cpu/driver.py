"""Gives Triton a driver, a compiler and an autotuner that need no GPU."""

import functools
import gc
import importlib
import re
import sys
from collections.abc import Callable
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction

from kerf.triton_cpu import gpu
from kerf.triton_cpu.errors import NotEmulated
from kerf.triton_cpu.hooks import after_import

OLDEST = (3, 4)


def benchmark(fn: Callable[[], object], *args: Any, quantiles: Any = None, **_: Any) -> Any:
    """Stands in for do_bench. All times are equal, so a tuner chooses the same in each process."""
    fn()
    return [1.0] * len(quantiles) if quantiles and len(quantiles) > 1 else 1.0


class Driver:
    def __init__(self, target: Any) -> None:
        self.target = target
        self.utils = self

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: object) -> None:
        """There is only one."""

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_device_interface(self) -> Any:
        return importlib.import_module("torch").cuda

    def get_active_torch_device(self) -> Any:
        cuda = importlib.import_module("kerf.triton_cpu.cuda")
        cuda.on_cpu(cuda.CUDA)
        return cuda.CUDA if cuda.Pretence.begun else cuda.CPU

    def get_device_capability(self, device: object = None) -> tuple[int, int]:
        return gpu.MAJOR, gpu.MINOR

    def get_device_properties(self, device: object = None) -> dict[str, int]:
        return {
            "max_shared_mem": gpu.SHARED_MEMORY,
            "max_num_regs": gpu.REGISTERS,
            "multiprocessor_count": gpu.MULTIPROCESSORS,
            "warpSize": gpu.WARP_SIZE,
            "sm_clock_rate": 10**6,
            "mem_clock_rate": 10**6,
            "mem_bus_width": 256,
        }

    def get_benchmarker(self) -> Any:
        return benchmark


def leave_the_interpreter() -> None:
    """Undoes TRITON_INTERPRET=1, also for the functions that it has already made."""
    vars(triton.knobs.runtime)["interpret"] = False  # an assignment would change the environment
    interpreter = sys.modules.get("triton.runtime.interpreter")
    if interpreter is None:
        return
    # An object can only change to a class whose first base has its layout.
    old = interpreter.InterpretedFunction
    methods = {name: getattr(JITFunction, name, None) for name in vars(old) if name[:2] != "__"}
    methods |= {"__getitem__": JITFunction.__getitem__, "__name__": None}
    new = type("JITFunction", (old, JITFunction), methods)
    for function in gc.get_objects():
        if type(function) is old:
            compiled = JITFunction(function.fn, **function.rewriter.kwargs)
            function.__class__, function.__dict__ = new, vars(compiled)
            name = function.__name__
            if function.fn.__module__.startswith("triton.") and name in vars(
                triton.language.tensor
            ):
                setattr(triton.language.tensor, name, function)


@functools.cache
def hide_from_dynamo() -> None:
    """torch.compile would trace the runner's NumPy calls. It breaks its graph here instead."""

    def hide() -> None:
        disable = sys.modules["torch._dynamo"].disable
        JITFunction.run, Autotuner.run = disable(JITFunction.run), disable(Autotuner.run)

    after_import("torch._dynamo", hide)


def refuse_launches(reason: str) -> None:
    def refuse(*_: object) -> None:
        raise NotEmulated(f"Triton {triton.__version__}: {reason}")

    triton.runtime.jit.KernelInterface.__getitem__ = refuse


def install(on_use: Callable[[], None]) -> None:
    """`on_use` is called when a kernel is defined that is not Triton's or PyTorch's own."""
    if tuple(map(int, re.findall(r"\d+", triton.__version__)[:2])) < OLDEST:
        return refuse_launches(f"install {OLDEST[0]}.{OLDEST[1]} or later")
    try:
        from kerf.triton_cpu import autotune, compiler
    except ImportError as error:  # NumPy is missing, say
        return refuse_launches(str(error))

    driver = Driver(compiler.TARGET)
    triton.runtime.driver.set_active(driver)
    triton.compile = triton.compiler.compile = compiler.compile_kernel
    triton.testing.do_bench = triton.testing.do_bench_cudagraph = benchmark
    Autotuner.run = autotune.run
    define, launch = JITFunction.__init__, JITFunction.run

    def define_and_tell(self: Any, fn: Any, *args: Any, **kwargs: Any) -> None:
        define(self, fn, *args, **kwargs)
        if str(fn.__module__).partition(".")[0] not in ("triton", "torch"):
            on_use()
            hide_from_dynamo()

    def launch_on_any_gpu(self: Any, *args: Any, **kwargs: Any) -> Any:
        """Clusters need a newer GPU, and the default for fusion warns. Neither is in the IR."""
        if "num_ctas" not in self.arg_names:
            kwargs.pop("num_ctas", None)
        return launch(self, *args, **{"enable_fp_fusion": False} | kwargs)

    JITFunction.__init__, JITFunction.run = define_and_tell, launch_on_any_gpu
    leave_the_interpreter()
