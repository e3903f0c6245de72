"""PyTorch's element-wise ops."""

import functools

import numpy as np
from judge import STORAGE
from mpfr_elementwise import scalar
from pytorch import clamped, torch_computes

FLOATS = "f64 f32 bf16"
INTEGERS = "i64 i32 i16 i8 u8"
NUMBERS = f"{FLOATS} f16 {INTEGERS}"
COMPLEXES = "c64 c128"


def operands(case):
    return [case[name] for name in list(case.arrays)[:-1]]


def same_name(op, torch, case):
    function = getattr(torch, op, None) or getattr(torch.nn.functional, op)
    return function(*operands(case)).reshape(case["output"].shape)


for ops, dtypes in {
    "abs neg sign square maximum minimum heaviside": NUMBERS,
    "relu pow": f"{FLOATS} {INTEGERS}",
    "isinf isnan isfinite isposinf isneginf signbit copysign frac fmax fmin": f"{FLOATS} f16",
    "hardsigmoid hardswish nextafter": FLOATS,
    "mish rsqrt": "f64 f32",
    "logical_xor logical_not": "u8 bool",
    "eq ne lt le gt ge logical_and logical_or": f"{NUMBERS} bool",
    "bitwise_and bitwise_or bitwise_xor bitwise_not": f"{INTEGERS} bool",
    "bitwise_left_shift bitwise_right_shift floor_divide fmod remainder": INTEGERS,
    "where": f"{NUMBERS} {COMPLEXES} bool",
}.items():
    for op in ops.split():
        torch_computes(op, dtypes)(functools.partial(same_name, op))


torch_computes("atan2", "f64 f32", contract="ulps = 2")(functools.partial(same_name, "atan2"))


def with_finite_quotient(op, torch, case):
    """PyTorch gives NaN where a / b overflows."""
    a, b = operands(case)
    overflows = (a / b).isinf() & a.isfinite() & (b != 0)
    return None if overflows.any() else same_name(op, torch, case)


def short_of_overflow(compute, torch, case):
    """PyTorch's f64 exp overflows a little early."""
    early = (case["input"].double() + 709.782712).abs() < 1e-6
    return None if early.any() else compute(torch, case)


for op in ("fmod", "remainder"):
    torch_computes(op, FLOATS)(functools.partial(with_finite_quotient, op))
torch_computes("floor_divide", "f64 f32")(functools.partial(with_finite_quotient, "floor_divide"))
for op in ("sigmoid", "silu"):
    compute = functools.partial(same_name, op)
    torch_computes(op, "f64 f32")(functools.partial(short_of_overflow, compute))


def fused_clamp(op, torch, case):
    # PyTorch's complex sum multiplies b by 1 + 0i, which spreads what is not finite.
    if op != "mul" and case["b"].is_complex() and not case["b"].isfinite().all():
        return None
    return clamped(torch, case, same_name(op, torch, case))


for op in ("add", "sub", "mul"):
    torch_computes(op, f"{FLOATS} {INTEGERS} {COMPLEXES}")(functools.partial(fused_clamp, op))
torch_computes("div", FLOATS)(functools.partial(fused_clamp, "div"))


@torch_computes("hypot", "f64 f32")
def hypot(torch, case):
    """PyTorch may give NaN for an infinity beside a NaN, where C gives infinity."""
    a, b = operands(case)
    mixed = a.isinf() & b.isnan() | a.isnan() & b.isinf()
    return None if mixed.any() else same_name("hypot", torch, case)


@torch_computes("div", INTEGERS)
@torch_computes("trunc_divide", f"f64 f32 {INTEGERS}")
def truncating_div(torch, case):
    return torch.div(*operands(case), rounding_mode="trunc").reshape(case["output"].shape)


@torch_computes("squared_difference", "f64 f32")
def squared_difference(torch, case):
    a, b = (operand.expand(case["output"].shape) for operand in operands(case))
    return torch.nn.functional.mse_loss(a, b, reduction="none")


@torch_computes("leaky_relu", FLOATS)
def leaky_relu(torch, case):
    return torch.nn.functional.leaky_relu(case["input"], scalar(case, "negative_slope"))


@torch_computes("prelu", FLOATS)
def prelu(torch, case):
    """PyTorch has a weight for each channel, so each element is a channel."""
    shape = case["output"].shape
    values, weight = (operand.expand(shape).flatten() for operand in operands(case))
    return torch.prelu(values[None], weight).reshape(shape) if len(weight) else None


# In narrower dtypes, PyTorch's erf has only an absolute bound.
@torch_computes("gelu", "f64")
def gelu(torch, case):
    return torch.nn.functional.gelu(case["input"], approximate=case.approximate)


@torch_computes("softplus", FLOATS)
def softplus(torch, case):
    return torch.nn.functional.softplus(
        case["input"], scalar(case, "beta"), scalar(case, "threshold")
    )


def in_dtype(case, name):
    """An integer dtype takes a scalar truncated and saturated."""
    if case.dtype not in INTEGERS.split():
        return scalar(case, name)
    info = np.iinfo(STORAGE[case.dtype])
    return int(max(info.min, min(getattr(case, name), info.max)))


@torch_computes("clamp", f"{FLOATS} {INTEGERS}")
def clamp(torch, case):
    return case["input"].clamp(in_dtype(case, "min"), in_dtype(case, "max"))


@torch_computes("add_scaled", f"f64 f32 {INTEGERS}")
def add_scaled(torch, case):
    return torch.add(*operands(case), alpha=in_dtype(case, "alpha")).reshape(case["output"].shape)


@torch_computes("clamp_tensor", f"{FLOATS} {INTEGERS}")
def clamp_tensor(torch, case):
    return torch.clamp(*operands(case)).reshape(case["output"].shape)


@torch_computes("nan_to_num", FLOATS)
def nan_to_num(torch, case):
    nan, high, low = (scalar(case, name) for name in ("nan", "posinf", "neginf"))
    limits = [None if high == np.inf else high, None if low == -np.inf else low]
    return case["input"].nan_to_num(nan, *limits)


@torch_computes("pow_scalar", f"f64 f32 {INTEGERS}")
def pow_scalar(torch, case):
    return case["input"] ** in_dtype(case, "exponent")


def scaled_sum(op, torch, case):
    result = getattr(torch, op)(*operands(case), value=scalar(case, "value"))
    return result.reshape(case["output"].shape)


def above_lowest(op, torch, case):
    """PyTorch takes the size of each operand in its own dtype."""
    lowest = torch.iinfo(case["a"].dtype).min or None
    wraps = lowest and any((operand == lowest).any() for operand in operands(case))
    return None if wraps else same_name(op, torch, case)


for op in ("addcmul", "addcdiv"):
    torch_computes(op, "f64 f32")(functools.partial(scaled_sum, op))
for op in ("gcd", "lcm"):
    torch_computes(op, INTEGERS)(functools.partial(above_lowest, op))


def cast(torch, case):
    # PyTorch 1.13 drops the imaginary part on the way to bool; C and NumPy do not.
    if case.out_dtype == "bool" and case["input"].is_complex():
        return case["input"] != 0
    return case["input"].to(case["output"].dtype)


# PyTorch reaches the 16-bit formats through f32, and so may round twice.
DTYPES = f"{NUMBERS} {COMPLEXES} bool".split()
for result in DTYPES:
    pairs = " ".join(f"{source}>{result}" for source in DTYPES)
    contract = "accumulator = f32" if result in ("f16", "bf16") else ""
    torch_computes("cast", pairs, contract=contract)(cast)
