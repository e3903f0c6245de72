"""What these programs share. None uses kerf. Each raises while its fault is there."""

import os
from typing import Any

import torch

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"


def limit_dot_as_on_nvidia() -> None:
    """Triton's interpreter takes a tl.dot of any size. This gives it the compiler's own rule."""
    from triton.backends.compiler import GPUTarget
    from triton.backends.nvidia.compiler import min_dot_size
    from triton.runtime.interpreter import interpreter_builder

    interpreter_builder.codegen_fns["min_dot_size"] = min_dot_size(GPUTarget("cuda", 89, 32))


def mend_scalar_comparisons() -> None:
    """Triton's interpreter spreads a scalar comparison of floats as floats, and `&` then raises."""
    from triton.runtime.interpreter import interpreter_builder

    splat = interpreter_builder.create_splat

    def keeping_dtype(kind: Any, scalar: Any) -> Any:
        block = splat(kind, scalar)
        block.data = block.data.astype(scalar.data.dtype)
        return block

    interpreter_builder.create_splat = keeping_dtype


def skip_autotuning() -> None:
    """The benchmark needs a GPU, so each kernel keeps its first config."""
    from triton.runtime.autotuner import Autotuner

    make = Autotuner.__init__

    def with_one_config(tuner: Any, *arguments: Any, **options: Any) -> None:
        make(tuner, *arguments, **options)
        tuner.configs = tuner.configs[:1]

    Autotuner.__init__ = with_one_config


if DEVICE == "cpu":
    skip_autotuning()


def compare(got: torch.Tensor, expected: torch.Tensor) -> None:
    got, expected = got.detach().cpu().double(), expected.detach().cpu().double()
    print("got     ", got.flatten()[:8].tolist())
    print("expected", expected.flatten()[:8].tolist())
    torch.testing.assert_close(got, expected, rtol=0.02, atol=1e-4)
