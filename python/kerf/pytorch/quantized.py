"""PyTorch's quantizers, and the quantized products on its integer kernels."""

from typing import Any

from kerf.pytorch.definition import Case, defines
from kerf.pytorch.expression import F, torch
from kerf.pytorch.windows import CONVOLUTION, even_pads, padded_by_rest

CODES = "has_bias per_channel unsigned_weight"


def quantizer(case: Case) -> list[Any]:
    case.refuse_empty("input")
    scale, zero = case["scale"], case["zero_point"]
    return (
        [scale.double(), zero.long(), case.axis]
        if case.per_channel
        else [scale.item(), zero.item()]
    )


@defines("quantize", "per_channel axis", dtypes="f32")
def quantize(case: Case) -> Any:
    function = torch.quantize_per_channel if case.per_channel else torch.quantize_per_tensor
    kind = torch.qint8 if case.buffers["output"].dtype == "i8" else torch.quint8
    return function(case["input"].float(), *quantizer(case), kind).int_repr()


@defines("dequantize", "per_channel axis", dtypes="i8>f32 u8>f32")
def dequantize(case: Case) -> Any:
    make = getattr(
        torch, f"_make_per_{'channel' if case.per_channel else 'tensor'}_quantized_tensor"
    )
    return make(case["input"], *quantizer(case)).dequantize().to(case.dtype("output"))


def centred(case: Case, channel_shape: list[int]) -> tuple[Any, Any, Any]:
    """The codes less their zero points, and the bias."""
    weight = case["weight"].view(torch.uint8) if case.unsigned_weight else case["weight"]
    return (
        case["input"].long() - case["zero_points"][0],
        weight.long() - case["weight_zero_point"].reshape(channel_shape),
        case["bias"].long() if case.has_bias else None,
    )


def requantized(case: Case, sums: Any) -> Any:
    if "scales" not in case.buffers:
        return sums.int()
    multiplier = case["scales"][0] * case["weight_scale"] / case["scales"][1]
    scaled = sums.float() * multiplier[(..., *[None] * (len(case.dims("output")) - 2))]
    limits = torch.iinfo(case.dtype("output"))
    codes = (scaled.round() + case["zero_points"][1]).clamp(limits.min, limits.max)
    return codes.to(case.dtype("output"))


@defines("integer_gemm quantized_gemm", CODES)
def gemm(case: Case) -> Any:
    x, weight, bias = centred(case, case.dims("weight_zero_point"))
    return requantized(case, F.linear(x, weight.mT, bias))


@defines("integer_conv2d quantized_conv2d", f"{CONVOLUTION} {CODES} batch=1..")
def conv2d(case: Case) -> Any:
    x, weight, bias = centred(case, [-1, 1, 1, 1])
    geometry = case.stride, even_pads(case), case.dilation, case.groups
    return requantized(case, F.conv2d(padded_by_rest(case, x), weight, bias, *geometry))
