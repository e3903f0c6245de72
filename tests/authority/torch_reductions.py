"""Reductions, scans, rankings and softmaxes, against PyTorch."""

import math

from pytorch import torch_computes

INTEGERS = "i64 i32 i16 i8 u8"
NUMBERS = f"f64 f32 bf16 {INTEGERS}"
# Many of PyTorch's bf16 kernels round their intermediate results to bf16.
IN_BF16 = "accumulator = bf16"


def reduce(case, function):
    """Calls function(lines, dim), with the reduced axes gathered into one."""
    x = case["input"]
    order = sorted(range(x.ndim), key=lambda axis: not case.keep[axis])
    length = math.prod(size for size, kept in zip(x.shape, case.keep, strict=True) if not kept)
    output = case["output"]
    lines = x.permute(order).reshape(output.numel(), length)
    return function(lines, 1).to(output.dtype).reshape(output.shape)


def over_axes(case, function, **options):
    """Calls an op that takes several axes. An empty list would mean all of them."""
    axes = [axis for axis, kept in enumerate(case.keep) if not kept]
    x = case["input"].unsqueeze(-1)
    return function(x, axes or [-1], keepdim=True, **options).squeeze(-1).to(x.dtype)


@torch_computes("sum", f"f64 f32 {INTEGERS}")
@torch_computes("sum", "bf16", contract=IN_BF16)
def sum_(torch, case):
    return over_axes(case, torch.sum)


@torch_computes("mean", "f64 f32")
@torch_computes("mean", "bf16", contract=IN_BF16)
def mean(torch, case):
    return over_axes(case, torch.mean)


@torch_computes("prod", f"f64 f32 {INTEGERS}")
def prod(torch, case):
    return reduce(case, torch.prod)


@torch_computes("amax", f"f16 {NUMBERS}")
def amax(torch, case):
    return over_axes(case, torch.amax)


@torch_computes("amin", f"f16 {NUMBERS}")
def amin(torch, case):
    return over_axes(case, torch.amin)


@torch_computes("var", "f64 f32 bf16")
def var(torch, case):
    return over_axes(case, torch.var, correction=case.correction + case.unbiased)


@torch_computes("logsumexp", "f64 f32")
@torch_computes("logsumexp", "bf16", contract=IN_BF16)
def logsumexp(torch, case):
    return over_axes(case, torch.logsumexp)


@torch_computes("any", "f64 f32 f16 i32 u8 bool")
def any_(torch, case):
    return reduce(case, torch.any)


@torch_computes("all", "f64 f32 f16 i32 u8 bool")
def all_(torch, case):
    return reduce(case, torch.all)


def index_of(case, function):
    x = case["input"]
    if case.ties == "last":
        return x.shape[case.axis] - 1 - function(x.flip(case.axis), case.axis, keepdim=True)
    return function(x, case.axis, keepdim=True)


@torch_computes("argmax", NUMBERS)
def argmax(torch, case):
    return index_of(case, torch.argmax)


@torch_computes("argmin", NUMBERS)
def argmin(torch, case):
    return index_of(case, torch.argmin)


@torch_computes("cumsum", NUMBERS, max_dim=200)
def cumsum(torch, case):
    x = case["input"].flip(case.axis) if case.reverse else case["input"]
    if case.exclusive and x.numel() > 0:
        x = x.roll(1, case.axis).index_fill(case.axis, torch.tensor([0]), 0)
    sums = x.cumsum(case.axis).to(x.dtype)
    return sums.flip(case.axis) if case.reverse else sums


@torch_computes("sort", f"f16 {NUMBERS}", max_dim=200)
def sort(torch, case):
    options = {"dim": case.axis, "descending": case.descending, "stable": case.stable}
    values, indices = torch.sort(case["input"], **options)
    return {"values": values, "indices": indices}


@torch_computes("topk", NUMBERS, max_dim=200)
def topk(torch, case):
    values, indices = case["input"].topk(case.k, case.axis, not case.smallest, not case.unsorted)
    return {"values": values, "indices": indices}


@torch_computes("softmax", "f64 f32")
@torch_computes("softmax", "bf16", limits="axis=-1..-1")
def softmax(torch, case):
    return torch.softmax(case["input"], case.axis)


@torch_computes("log_softmax", "f64 f32")
@torch_computes("log_softmax", "bf16", limits="axis=-1..-1", contract=IN_BF16)
def log_softmax(torch, case):
    return torch.log_softmax(case["input"], case.axis)


def backward(case, function):
    output = case["output"]
    return function(case["grad_output"], output, case.axis, output.dtype)


@torch_computes("softmax_backward", "f64 f32")
@torch_computes("softmax_backward", "bf16", contract=IN_BF16)
def softmax_backward(torch, case):
    return backward(case, torch._softmax_backward_data)


@torch_computes("log_softmax_backward", "f64 f32")
@torch_computes("log_softmax_backward", "bf16", contract=IN_BF16)
def log_softmax_backward(torch, case):
    return backward(case, torch._log_softmax_backward_data)
