"""PyTorch's quantizers, and the products and block formats composed from its primitives."""

from pytorch import torch_computes


def quantized_type(torch, dtype):
    return torch.qint8 if dtype == "i8" else torch.quint8


@torch_computes("quantize", "f32>i8 f32>u8 f16>i8 bf16>u8")
def quantize(torch, case):
    x, scale, zero = case["input"].float(), case["scale"], case["zero_point"]
    # PyTorch converts to an integer before it saturates, which is undefined for large quotients.
    if x.numel() == 0 or x.nan_to_num(0).abs().max() / scale.min() >= 2**30:
        return None
    kind = quantized_type(torch, case.out_dtype)
    if case.per_channel:
        return torch.quantize_per_channel(
            x, scale.double(), zero.long(), case.axis, kind
        ).int_repr()
    return torch.quantize_per_tensor(x, scale.item(), zero.item(), kind).int_repr()


@torch_computes("dequantize", "i8>f32 u8>f32 i8>f16")
def dequantize(torch, case):
    x, scale, zero = case["input"], case["scale"], case["zero_point"]
    if x.numel() == 0:
        return None
    if case.per_channel:
        codes = torch._make_per_channel_quantized_tensor(x, scale.double(), zero.long(), case.axis)
    else:
        codes = torch._make_per_tensor_quantized_tensor(x, scale.item(), zero.item())
    return codes.dequantize().to(case["output"].dtype)


def centred(torch, case, channel_shape):
    """The codes less their zero points, in f64, which holds their sums of products exactly."""
    weight = case["weight"].view(torch.uint8) if case.unsigned_weight else case["weight"]
    return (
        case["input"].double() - case["zero_points"][0],
        weight.double() - case["weight_zero_point"].reshape(channel_shape),
        case["bias"].double() if case.has_bias else None,
    )


def finished(torch, case, sums):
    if "scales" not in case.dtypes:
        return sums.long().int()
    multiplier = case["scales"][0] * case["weight_scale"] / case["scales"][1]
    scaled = sums.float() * multiplier.reshape([len(multiplier)] + [1] * (sums.ndim - 2))
    kind = case["output"].dtype
    limits = torch.iinfo(kind)
    return (scaled.round() + case["zero_points"][1]).clamp(limits.min, limits.max).to(kind)


@torch_computes("integer_gemm", "i8 u8")
@torch_computes("quantized_gemm", "i8 u8")
def gemm(torch, case):
    x, weight, bias = centred(torch, case, (case.n if case.per_channel else 1,))
    return {"output": finished(torch, case, torch.nn.functional.linear(x, weight.T, bias))}


@torch_computes("integer_conv2d", "i8 u8", limits="padding=explicit batch=1..")
@torch_computes("quantized_conv2d", "i8 u8", limits="padding=explicit batch=1..")
def conv2d(torch, case):
    x, weight, bias = centred(torch, case, (-1, 1, 1, 1))
    (top, left), (bottom, right) = case.pad_begin, case.pad_end
    x = torch.nn.functional.pad(x, (left, right, top, bottom))
    sums = torch.conv2d(x, weight, bias, case.stride, 0, case.dilation, case.groups)
    return {"output": finished(torch, case, sums)}


@torch_computes("quantize_blocks", "f32", limits="count=1..")
def quantize_blocks(torch, case):
    x = case["input"]
    extreme = x.gather(1, x.abs().argmax(1, keepdim=True))
    scale = extreme / -8 if case.format == "q4_0" else extreme.abs() / 127
    scaled = x * torch.where(scale == 0, scale, 1 / scale)
    if case.format == "q4_0":
        nibbles = (scaled + 8.5).clamp(max=15).to(torch.uint8)
        codes = nibbles[:, :16] | nibbles[:, 16:] << 4
    else:
        codes = scaled.round().to(torch.int8).view(torch.uint8)
    return {"blocks": torch.cat([scale.half().view(torch.uint8), codes], 1)}


@torch_computes("dequantize_blocks", "f32 f16", limits="count=1..")
def dequantize_blocks(torch, case):
    scale, codes = case["blocks"][:, :2].contiguous().view(torch.float16), case["blocks"][:, 2:]
    if case.format == "q4_0":
        codes = torch.cat([codes & 15, codes >> 4], 1).float() - 8
    else:
        codes = codes.view(torch.int8).float()
    return {"output": (codes * scale.float()).to(case["output"].dtype)}
