"""The matrix products that take an `out_dtype`, for which PyTorch has only CUDA kernels."""

import functools
from typing import Any

import torch


def product(name: str, *arguments: Any, out: Any = None, **factors: Any) -> Any:
    *operands, dtype = arguments
    result = getattr(torch, name)(*(each.float() for each in operands), **factors).to(dtype)
    return result if out is None else out.resize_(result.shape).copy_(result)


@functools.cache  # which keeps the library, and so its kernels
def install() -> Any:
    library = torch.library.Library("aten", "IMPL")
    for name in ("mm", "bmm", "addmm", "baddbmm"):
        for overload in {"dtype", "dtype_out"} & set(getattr(torch.ops.aten, name).overloads()):
            if not torch._C._dispatch_has_kernel_for_dispatch_key(
                f"aten::{name}.{overload}", "CPU"
            ):
                library.impl(f"{name}.{overload}", functools.partial(product, name), "CPU")
    return library
