"""PyTorch's convolutions and poolings. Where it cannot state a case's pads, the input is padded
first. Each pooling has a second check, with limits that favour the cases that it can state."""

import numpy as np
from pytorch import clamped, torch_computes

# PyTorch's bf16 kernels keep partial results in bf16.
NARROW = {"contract": "accumulator = bf16"}
SMALL = {"max_dim": 8}
SYMMETRIC = "padding=explicit pad_begin=0..1 pad_end=0..1 kernel=2.. stride=2.."


def in_each_rank(op, dtypes, **settings):
    """As torch_computes, for the forms 1d, 2d and 3d of `op`, which has {} in that place."""

    def register(compute):
        for axes in (1, 2, 3):
            torch_computes(op.format(f"{axes}d"), dtypes, **settings)(compute)
        return compute

    return register


def functional(torch, name, case):
    return getattr(torch.nn.functional, name.format(f"{len(case.size)}d"))


def spans(case):
    return (np.array(case.kernel) - 1) * case.dilation + 1


def pads(case):
    if case.padding == "explicit":
        return np.array(case.pad_begin), np.array(case.pad_end)
    size = np.array(case.size)
    total = np.maximum(0, (-(-size // case.stride) - 1) * case.stride + spans(case) - size)
    return total // 2, total - total // 2


def padded(torch, x, begin, end, value=0):
    flat = [int(pad) for pair in zip(begin[::-1], end[::-1], strict=True) for pad in pair]
    return torch.nn.functional.pad(x, flat, value=value)


def with_even_pads(torch, case, x):
    """Returns x with the part of the pads that differs between the ends, and the other part."""
    begin, end = pads(case)
    even = np.minimum(begin, end)
    return padded(torch, x, begin - even, end - even), even.tolist()


def convolved(torch, case, x, weight, bias):
    # PyTorch warns of "same" where it has to pad the ends unevenly.
    if case.padding == "same" and set(case.stride) == {1} and (spans(case) % 2).all():
        padding = "same"
    else:
        x, padding = with_even_pads(torch, case, x)
    convolve = functional(torch, "conv{}", case)
    with torch.backends.mkldnn.flags(enabled=False):
        return convolve(x, weight, bias, case.stride, padding, case.dilation, case.groups)


def bias_of(case):
    return case["bias"] if case.has_bias else None


@in_each_rank("conv{}", "f64 f32")
@torch_computes("conv2d", "bf16", **NARROW, **SMALL)
def conv(torch, case):
    y = convolved(torch, case, case["input"], case["weight"], bias_of(case))
    return clamped(torch, case, y)


@in_each_rank("conv_transpose{}", "f64 f32")
def conv_transpose(torch, case):
    begin, end = pads(case)
    even = np.minimum(begin, end)
    tensors = case["input"], case["weight"].flatten(0, 1), bias_of(case)
    geometry = case.stride, even.tolist(), case.output_padding, case.groups, case.dilation
    with torch.backends.mkldnn.flags(enabled=False):
        y = functional(torch, "conv_transpose{}", case)(*tensors, *geometry)
    return clamped(torch, case, padded(torch, y, even - begin, even - end))


def gradients(torch, case, y, inputs):
    with torch.backends.mkldnn.flags(enabled=False):
        return torch.autograd.grad(y, inputs, case["grad_output"])


def variable(torch, case, gradient):
    return torch.zeros_like(case[gradient]).requires_grad_()


@in_each_rank("conv{}_backward_input", "f64 f32")
def conv_backward_input(torch, case):
    x = variable(torch, case, "grad_input")
    return gradients(torch, case, convolved(torch, case, x, case["weight"], None), [x])[0]


@in_each_rank("conv{}_backward_weight", "f64 f32")
def conv_backward_weight(torch, case):
    names = ["grad_weight", "grad_bias"][: 1 + case.has_bias]
    variables = [variable(torch, case, name) for name in names]
    y = convolved(torch, case, case["input"], *[*variables, None][:2])
    return dict(zip(names, gradients(torch, case, y, variables), strict=True))


@torch_computes("im2col", "f64 f32 f16 c64")
def im2col(torch, case):
    if case.channels == 0:
        return None
    x, padding = with_even_pads(torch, case, case["input"])
    return torch.nn.functional.unfold(x, case.kernel, case.dilation, padding, case.stride)


def has_torch_pads(case):
    begin, end = pads(case)
    fit = (begin == end).all() and (2 * begin <= case.kernel).all()
    return fit and not (case.ceil_mode and case.padding == "same")


def pads_and_overhang(case, output):
    begin, end = pads(case)
    reach = (np.array(output.shape[2:]) - 1) * case.stride + spans(case)
    return begin, end, np.maximum(0, reach - begin - case.size - end)


def max_pooled(torch, case, x):
    """Returns the maxima and their indices."""
    pool = functional(torch, "max_pool{}_with_indices", case)
    if has_torch_pads(case):
        padding = pads(case)[0].tolist()
        return pool(x, case.kernel, case.stride, padding, case.dilation, case.ceil_mode)
    begin, end, overhang = pads_and_overhang(case, case["output"])
    wide = padded(torch, x, begin, end + overhang, -np.inf)
    y, indices = pool(wide, case.kernel, case.stride, 0, case.dilation)
    positions = torch.arange(x[0, 0].numel()).reshape(case.size)
    return y, padded(torch, positions, begin, end + overhang, -1).flatten()[indices]


@in_each_rank("max_pool{}", "f64 f32")
@in_each_rank("max_pool{}", "f32", limits=SYMMETRIC)
@torch_computes("max_pool2d", "bf16")
def max_pool(torch, case):
    x = case["input"]
    return clamped(torch, case, max_pooled(torch, case, x)[0]) if x.numel() else None


@in_each_rank("max_pool{}_with_indices", "f64 f32")
@in_each_rank("max_pool{}_with_indices", "f32", limits=SYMMETRIC)
@torch_computes("max_pool2d_with_indices", "bf16")
def max_pool_with_indices(torch, case):
    if case["input"].numel() == 0:
        return None
    y, indices = max_pooled(torch, case, case["input"])
    # In a window of -inf, the padding that stands in for PyTorch's own can win.
    return None if (indices < 0).any() else {"output": y, "indices": indices}


@torch_computes("max_pool3d_backward", "f64 f32")
@torch_computes("max_pool3d_backward", "f32", limits=SYMMETRIC)
@torch_computes("max_pool2d_backward", "f64 f32")
@torch_computes("max_pool2d_backward", "f32", limits=SYMMETRIC)
def max_pool_backward(torch, case):
    x, grad, indices = case["grad_input"], case["grad_output"], case["indices"]
    if x.numel() == 0:
        return None
    if not has_torch_pads(case):
        flat = torch.zeros_like(x).flatten(2)
        return flat.scatter_add(2, indices.flatten(2), grad.flatten(2)).reshape(x.shape)
    geometry = case.kernel, case.stride, pads(case)[0].tolist(), case.dilation, case.ceil_mode
    backward = getattr(torch.ops.aten, f"max_pool{len(case.size)}d_with_indices_backward")
    return backward(grad, x, *geometry, indices)


def averaged(torch, case, x, output):
    # avg_pool3d refuses an input that is smaller than the window, whatever the pads.
    plain = set(case.dilation) == {1} and not (case.divisor and len(case.size) == 1)
    if has_torch_pads(case) and plain and (spans(case) <= case.size).all():
        divisor = [case.divisor] if case.divisor else []
        geometry = case.kernel, case.stride, pads(case)[0].tolist(), case.ceil_mode
        return functional(torch, "avg_pool{}", case)(x, *geometry, case.count_include_pad, *divisor)
    begin, end, overhang = pads_and_overhang(case, output)

    def window_sums(tensor, pad):
        tensor = padded(torch, padded(torch, tensor, begin, end, pad), 0 * begin, overhang)
        for axis, span in enumerate(spans(case)):
            windows = tensor.unfold(2 + axis, int(span), case.stride[axis])
            tensor = windows[..., :: case.dilation[axis]].sum(-1)
        return tensor

    divisor = case.divisor or window_sums(torch.ones_like(x), int(case.count_include_pad))
    return window_sums(x, 0) / divisor


@in_each_rank("avg_pool{}", "f64 f32")
@in_each_rank("avg_pool{}", "f32", limits=SYMMETRIC + " dilation=1")
def avg_pool(torch, case):
    x = case["input"]
    return clamped(torch, case, averaged(torch, case, x, case["output"])) if x.numel() else None


@torch_computes("avg_pool3d_backward", "f64 f32")
@torch_computes("avg_pool3d_backward", "f32", limits=SYMMETRIC + " dilation=1")
@torch_computes("avg_pool2d_backward", "f64 f32")
@torch_computes("avg_pool2d_backward", "f32", limits=SYMMETRIC + " dilation=1")
def avg_pool_backward(torch, case):
    x = variable(torch, case, "grad_input")
    if x.numel() == 0:
        return None
    return gradients(torch, case, averaged(torch, case, x, case["grad_output"]), [x])[0]


@in_each_rank("adaptive_avg_pool{}", "f64 f32")
def adaptive_avg_pool(torch, case):
    pool = functional(torch, "adaptive_avg_pool{}", case)
    return pool(case["input"], case.output_size) if case.channels else None


@in_each_rank("adaptive_max_pool{}", "f64 f32")
# PyTorch 1.13 rounds the index itself to bf16, so a plane may have no more than 256 elements.
@torch_computes("adaptive_max_pool2d", "bf16", limits="size=1..16")
def adaptive_max_pool(torch, case):
    if case.channels == 0:
        return None
    pool = functional(torch, "adaptive_max_pool{}_with_indices", case)
    y, indices = pool(case["input"], case.output_size)
    return {"output": y, "indices": indices} if case.return_indices else {"output": y}
