"""The microscaling formats, from the element and scale types of ml_dtypes."""

import numpy as np
from judge import computes
from mpfr_elementwise import decoded
from pypi import imported

ELEMENTS = {
    "mxfp4": "float4_e2m1fn",
    "mxfp6_e2m3": "float6_e2m3fn",
    "mxfp6_e3m2": "float6_e3m2fn",
    "mxfp8_e4m3": "float8_e4m3fn",
    "mxfp8_e5m2": "float8_e5m2",
    "nvfp4": "float4_e2m1fn",
}


def types_of(name):
    """The types of an element and of a scale, and the length of a block."""
    ml = imported("ml_dtypes")
    element = np.int8 if name == "mxint8" else getattr(ml, ELEMENTS[name])
    return (element, ml.float8_e4m3fn, 16) if name == "nvfp4" else (element, ml.float8_e8m0fnu, 32)


def values_of(name, codes, scales):
    element, scale, block = types_of(name)
    if name.endswith("fp4"):
        codes = np.stack([codes & 15, codes >> 4], -1).reshape(len(codes), 2 * codes.shape[1])
    values = codes.view(element).astype(np.float32) / (64 if name == "mxint8" else 1)
    return values * scales.view(scale).astype(np.float32).repeat(block, 1)


def stored(case, values):
    bfloat16 = imported("ml_dtypes").bfloat16
    return values.astype(bfloat16).view(np.uint16) if case.dtype == "bf16" else values


@computes("ml_dtypes", "mx_dequantize", "f32 f16 bf16")
def dequantize(case):
    return {"output": stored(case, values_of(case.format, case["codes"], case["scales"]))}


@computes("ml_dtypes", "mx_gemm", "f32 f16 bf16")
def gemm(case):
    a = values_of(case.a_format, case["a"], case["a_scales"])
    return stored(case, a @ values_of(case.b_format, case["b"], case["b_scales"]).T)


@computes("ml_dtypes", "mx_quantize", "f32 f16 bf16", limits="rows=1.. blocks=1..")
def quantize(case):
    element, scale, block = types_of(case.format)
    x = decoded(case.dtype, case["input"]).astype(np.float64).reshape(case.rows, -1, block)
    highest = 127 / 64 if element is np.int8 else float(imported("ml_dtypes").finfo(element).max)
    largest = np.abs(x).max(-1, keepdims=True)
    if case.format == "nvfp4":
        wanted = np.minimum(largest / highest, 448)
    elif case.round_up:
        wanted = 2 ** np.ceil(np.log2(largest / highest)).clip(-127, 127)
    else:
        wanted = 2 ** (np.floor(np.log2(largest)) - np.floor(np.log2(highest))).clip(-127, 127)
    scales = wanted.astype(scale)
    scaled = np.nan_to_num(x / scales.astype(np.float64)).clip(-highest, highest)
    codes = (np.rint(64 * scaled) if element is np.int8 else scaled).astype(element)
    codes = codes.view(np.uint8).reshape(case.rows, -1)
    if case.format.endswith("fp4"):
        codes = codes[:, 0::2] | codes[:, 1::2] << 4
    return {"codes": codes, "scales": scales.view(np.uint8)[..., 0]}
