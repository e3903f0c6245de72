import math
from typing import Any

from kerf.buffers import FORMATS
from kerf.pytorch.definition import Case, clamped, defines
from kerf.pytorch.expression import F, aten, torch, writing


def broadcasting(*names: str) -> str:
    return " ".join(f"{name}_broadcast {name}_dropped" for name in names)


BINARY = broadcasting("a", "b")


def operands(case: Case) -> list[Any]:
    """If every operand lacks the output's first axes, the first operand gets them."""
    names = list(case.buffers)[:-1]
    ranks = [len(case.dims(name)) for name in names]
    first, *others = (case[name] for name in names)
    return [first if case.rank in ranks else first[(None,) * (case.rank - ranks[0])], *others]


def scalars(case: Case) -> list[Any]:
    """The parameters after the rank and the shape."""
    return list(case.params.values())[2:]


def in_dtype(case: Case, value: float) -> float:
    """An integer dtype takes a scalar truncated and saturated."""
    if case.kind("output") != "i":
        return value
    dtype = case.buffers["output"].dtype
    count = 256 ** FORMATS[dtype].size
    lowest = 0 if dtype.startswith("u") else -count // 2
    return int(max(lowest, min(value, lowest + count - 1)))


@defines("digamma erfinv frac i0 isneginf isposinf sinc", pointwise=True)
@defines(
    "fmax fmin gcd heaviside lcm ldexp logaddexp logaddexp2 nextafter xlogy", BINARY, pointwise=True
)
@defines("lerp", broadcasting("start", "end", "weight"), pointwise=True)
@defines(
    """abs acos acosh asin asinh atan atanh bitwise_not ceil cos cosh erf erfc exp exp2 expm1 floor
    lgamma log log10 log1p log2 logical_not neg reciprocal round rsqrt sigmoid sign signbit sin sinh
    sqrt square tan tanh trunc""",
    pointwise=True,
)
@defines(
    """atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor copysign eq
    floor_divide fmod ge gt hypot le logical_and logical_or logical_xor lt maximum minimum ne pow
    remainder""",
    BINARY,
    pointwise=True,
)
@defines("where", broadcasting("condition", "a", "b"), pointwise=True)
def same_name(case: Case) -> Any:
    return writing(getattr(torch, case.op)(*operands(case)))


@defines("entr erfcx i0e i1 i1e log_ndtr ndtr ndtri", pointwise=True)
@defines("xlog1py", BINARY, pointwise=True)
def special(case: Case) -> Any:
    return writing(getattr(torch.special, case.op)(*operands(case)))


@defines("isfinite isinf isnan relu selu", pointwise=True)
def without_out(case: Case) -> Any:
    return getattr(torch, case.op)(case["input"])


@defines("hardsigmoid hardswish hardtanh leaky_relu log_sigmoid mish silu", pointwise=True)
@defines("threshold", "value", pointwise=True)
@defines("hardshrink softshrink", "lambd", pointwise=True)
@defines("elu", "alpha", pointwise=True)
@defines("softplus", "beta threshold", pointwise=True)
def activation(case: Case) -> Any:
    return writing(getattr(aten, case.op)(case["input"], *scalars(case)))


@defines("softsign", pointwise=True)
@defines("celu", "alpha", pointwise=True)
def functional(case: Case) -> Any:
    return getattr(F, case.op)(case["input"], *scalars(case))


@defines("logit", "eps", pointwise=True)
def logit(case: Case) -> Any:
    return writing(torch.logit(case["input"], case.eps or None))


@defines("nan_to_num", "nan posinf neginf", pointwise=True)
def nan_to_num(case: Case) -> Any:
    high = None if case.posinf == math.inf else case.posinf
    low = None if case.neginf == -math.inf else case.neginf
    return writing(torch.nan_to_num(case["input"], case.nan, high, low))


@defines("addcmul addcdiv", broadcasting("input", "a", "b") + " value", pointwise=True)
def scaled_sum(case: Case) -> Any:
    return writing(getattr(torch, case.op)(*operands(case), value=case.value))


@defines("pow_scalar", pointwise=True)
def pow_scalar(case: Case) -> Any:
    return writing(torch.pow(case["input"], in_dtype(case, case.exponent)))


@defines("add_scaled", BINARY, pointwise=True)
def add_scaled(case: Case) -> Any:
    return writing(torch.add(*operands(case), alpha=in_dtype(case, case.alpha)))


@defines("trunc_divide", BINARY, pointwise=True)
def trunc_divide(case: Case) -> Any:
    return writing(torch.div(*operands(case), rounding_mode="trunc"))


@defines("gelu", pointwise=True)
@defines("gelu_tanh", "approximate=tanh", pointwise=True, op="gelu")
def gelu(case: Case) -> Any:
    return writing(aten.gelu(case["input"], approximate=case.approximate))


@defines("add sub mul div", BINARY, pointwise=True)
def arithmetic(case: Case) -> Any:
    if case.op == "div" and case.kind("a") == "i":
        return trunc_divide(case)
    return clamped(case, same_name(case))


@defines("exp10", pointwise=True)
def exp10(case: Case) -> Any:
    return writing(torch.pow(10, case["input"]))


@defines("squared_difference", BINARY)
def squared_difference(case: Case) -> Any:
    a, b = (operand.expand(case["output"].shape) for operand in operands(case))
    return F.mse_loss(a, b, reduction="none")


@defines("prelu", broadcasting("input", "weight"))
def prelu(case: Case) -> Any:
    """PyTorch has a weight for each channel, so each element is a channel."""
    case.refuse_empty("output")
    shape = case["output"].shape
    values, weight = (operand.expand(shape).flatten() for operand in operands(case))
    return torch.prelu(values[None], weight).reshape(shape)


@defines("clamp", pointwise=True)
def clamp(case: Case) -> Any:
    return writing(torch.clamp(case["input"], in_dtype(case, case.min), in_dtype(case, case.max)))


@defines("clamp_tensor", broadcasting("input", "low", "high"), pointwise=True)
def clamp_tensor(case: Case) -> Any:
    return writing(torch.clamp(*operands(case)))


@defines("cast")
def cast(case: Case) -> Any:
    return case["input"].to(case.dtype("output"))
