"""A small function as a check. With a dtype, a size and seconds, it runs the usual loop instead,
and prints its cases a second."""

import random
import sys
import time
from typing import Any

import kerf
import torch


def kernel(a: Any, g: Any) -> Any:
    wide = a.float()
    return (wide * torch.sigmoid(wide) * g).to(a.dtype)


def reference(a: Any, g: Any) -> Any:
    return torch.nn.functional.silu(a) * g


def loop(dtype: Any, size: int, seconds: float) -> float:
    torch.set_num_threads(1)
    torch.testing.assert_close(torch.ones(1), torch.ones(1))  # it imports much
    cases, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        rows = random.randint(1, 16)
        shape = rows, random.randint(1, max(2 * size // rows, 1))
        a, g = torch.randn(shape, dtype=dtype), torch.randn(shape, dtype=dtype)
        torch.testing.assert_close(kernel(a, g), reference(a, g))
        cases += 1
    return cases / seconds


if len(sys.argv) > 1:
    dtypes = {"f32": torch.float32, "bf16": torch.bfloat16}
    print(loop(dtypes[sys.argv[1]], int(sys.argv[2]), float(sys.argv[3])))
else:
    shapes, dims = {"a": "B H", "g": "B H"}, {"B": range(1, 17), "H": range(1, 129)}
    kerf.check(kernel, reference, shapes, dims=dims, dtypes="f32 bf16", name="swiglu")
