"""Convolutions and poolings. PyTorch pads both ends of an axis alike."""

from typing import Any

from kerf.pytorch.definition import Case, clamped, defines, require
from kerf.pytorch.expression import F, aten, torch
from kerf.pytorch.movement import flat

CONVOLUTION = "stride dilation pad_begin pad_end groups"
POOLING = "stride pad_begin=0..2 pad_end=0..2 ceil_mode channels=1.."
AVERAGE = f"{POOLING} count_include_pad divisor"


def functional(case: Case) -> Any:
    return getattr(F, case.op)


def spans(case: Case) -> list[int]:
    return [(taps - 1) * gap + 1 for taps, gap in zip(case.kernel, case.dilation, strict=True)]


def pads(case: Case) -> list[tuple[int, int]]:
    if case.padding == "explicit":
        return list(zip(case.pad_begin, case.pad_end, strict=True))
    axes = zip(case.size, case.stride, spans(case), strict=True)
    totals = [
        max(0, (-(-size // stride) - 1) * stride + span - size) for size, stride, span in axes
    ]
    return [(total // 2, total - total // 2) for total in totals]


def even_pads(case: Case) -> list[int]:
    return [min(pair) for pair in pads(case)]


def padded_by_rest(case: Case, x: Any, sign: int = 1) -> Any:
    """Adds, or cuts off, the part of the pads that differs between the ends."""
    rest = [(sign * max(begin - end, 0), sign * max(end - begin, 0)) for begin, end in pads(case)]
    return F.pad(x, flat(rest)) if any(flat(rest)) else x


@defines("conv{}", f"{CONVOLUTION} has_bias", validates="stride dilation bias")
def convolution(case: Case) -> Any:
    tensors = padded_by_rest(case, case["input"]), case["weight"], case.optional("bias")
    geometry = case.stride, even_pads(case), case.dilation, case.groups
    return clamped(case, functional(case)(*tensors, *geometry))


@defines("conv_transpose{}", f"{CONVOLUTION} has_bias output_padding", validates="bias")
def transposed_convolution(case: Case) -> Any:
    case.refuse_empty("output")
    tensors = case["input"], case["weight"].flatten(0, 1), case.optional("bias")
    geometry = case.stride, even_pads(case), case.output_padding, case.groups, case.dilation
    return clamped(case, padded_by_rest(case, functional(case)(*tensors, *geometry), -1))


def convolution_gradients(case: Case, x: Any, weight: Any, wanted: list[bool]) -> Any:
    bias_shape = case.dims("grad_bias") if wanted[2] else None
    geometry = case.stride, even_pads(case), case.dilation, False, [0] * len(case.size), case.groups
    tensors = case["grad_output"], padded_by_rest(case, x), weight
    return aten.convolution_backward(*tensors, bias_shape, *geometry, wanted)


@defines("conv{}_backward_input", CONVOLUTION)
def convolution_backward_input(case: Case) -> Any:
    x = torch.zeros_like(case["grad_input"])
    found = convolution_gradients(case, x, case["weight"], [True, False, False])
    return padded_by_rest(case, found[0], -1)


@defines("conv{}_backward_weight", f"{CONVOLUTION} has_bias")
def convolution_backward_weight(case: Case) -> Any:
    weight = torch.zeros_like(case["grad_weight"])
    found = convolution_gradients(case, case["input"], weight, [False, True, case.has_bias])
    return found[1:] if case.has_bias else found[1]


@defines(
    "im2col",
    "stride dilation pad_begin pad_end channels=1..",
    dtypes="f64 f32 f16 bf16 bool c64 c128",
    validates="kernel stride dilation",
)
def im2col(case: Case) -> Any:
    x = padded_by_rest(case, case["input"])
    return F.unfold(x, case.kernel, case.dilation, even_pads(case), case.stride)


@defines("col2im", "stride dilation pad_begin pad_end channels=1.. size=1..")
def col2im(case: Case) -> Any:
    size = [
        size + abs(begin - end) for size, (begin, end) in zip(case.size, pads(case), strict=True)
    ]
    image = F.fold(case["input"], size, case.kernel, case.dilation, even_pads(case), case.stride)
    return padded_by_rest(case, image, -1)


def pooling_window(case: Case) -> list[list[int]]:
    """PyTorch's pads are at most half of the window."""
    axes = zip(pads(case), case.kernel, strict=True)
    require(all(begin == end and 2 * begin <= max(taps, 0) for (begin, end), taps in axes))
    require(not (case.ceil_mode and case.padding == "same"))
    return [case.kernel, case.stride, even_pads(case)]


@defines("max_pool{} max_pool{}_with_indices", f"{POOLING} dilation", validates="stride dilation")
def max_pool(case: Case) -> Any:
    y = functional(case)(case["input"], *pooling_window(case), case.dilation, case.ceil_mode)
    return y if "indices" in case.buffers else clamped(case, y)


@defines("max_pool2d_backward max_pool3d_backward", f"{POOLING} dilation")
def max_pool_backward(case: Case) -> Any:
    geometry = *pooling_window(case), case.dilation, case.ceil_mode
    tensors = case["grad_output"], torch.zeros_like(case["grad_input"])
    backward = getattr(aten, case.op.replace("_backward", "_with_indices_backward"))
    return backward(*tensors, *geometry, case["indices"])


def average_geometry(case: Case) -> list[object]:
    require(set(case.dilation) == {1})
    # avg_pool3d refuses an input that is smaller than the window, whatever the pads.
    require(len(case.size) < 3 or all(map(int.__le__, case.kernel, case.size)))
    divisor = [case.divisor or None] if len(case.size) > 1 else []
    return [*pooling_window(case), case.ceil_mode, case.count_include_pad, *divisor]


@defines("avg_pool1d", f"{POOLING} count_include_pad", validates="kernel stride")
@defines("avg_pool2d", AVERAGE, validates="kernel stride")
@defines("avg_pool3d", AVERAGE, dtypes="f64 f32", validates="stride")
def avg_pool(case: Case) -> Any:
    return clamped(case, functional(case)(case["input"], *average_geometry(case)))


@defines("avg_pool2d_backward", AVERAGE)
@defines("avg_pool3d_backward", AVERAGE, dtypes="f64 f32")
def avg_pool_backward(case: Case) -> Any:
    x = torch.zeros_like(case["grad_input"])
    return getattr(aten, case.op)(case["grad_output"], x, *average_geometry(case))


@defines("adaptive_avg_pool{}", "channels=1..")
def adaptive_avg_pool(case: Case) -> Any:
    return functional(case)(case["input"], case.output_size)


@defines("adaptive_avg_pool2d_backward adaptive_avg_pool3d_backward", "channels=1..")
def adaptive_avg_pool_backward(case: Case) -> Any:
    return getattr(aten, f"_{case.op}")(case["grad_output"], torch.zeros_like(case["grad_input"]))


@defines("adaptive_max_pool{}", "channels=1.. return_indices")
def adaptive_max_pool(case: Case) -> Any:
    return functional(case)(case["input"], case.output_size, case.return_indices)


@defines("adaptive_max_pool2d_backward adaptive_max_pool3d_backward", "channels=1..")
def adaptive_max_pool_backward(case: Case) -> Any:
    x = torch.zeros_like(case["grad_input"])
    return getattr(aten, case.op)(case["grad_output"], x, case["indices"])
