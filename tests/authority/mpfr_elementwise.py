"""Scalar functions and conversions, correctly rounded by MPFR."""

import functools
import math

import gmpy2
import numpy as np
from judge import STORAGE, computes

# Significant bits, and the exponents of the smallest normal value and of the largest value.
FORMATS = {
    "f64": (53, -1022, 1023),
    "f32": (24, -126, 127),
    "f16": (11, -14, 15),
    "bf16": (8, -126, 127),
    "f8e4m3fn": (4, -6, 8),
    "f8e5m2": (3, -14, 15),
}
INTEGERS = ["i64", "i32", "i16", "i8", "u8", "bool"]
SETTINGS = {"contract": "ulps = 0.5", "cases": 100, "max_dim": 4}
WIDE = gmpy2.context(precision=256)


def context_of(dtype):
    """MPFR's significands lie in [1/2, 1), and its emin is that of the smallest subnormal."""
    precision, low, high = FORMATS[dtype]
    return gmpy2.context(
        precision=precision, emin=low - precision + 2, emax=high + 1, subnormalize=True
    )


def decoded(dtype, array):
    """The values of stored elements. bf16 and f8e5m2 are the upper halves of NumPy's formats."""
    if dtype == "bf16":
        return (array.astype(np.uint32) << np.uint32(16)).view(np.float32)
    if dtype == "f8e5m2":
        return (array.astype(np.uint16) << np.uint16(8)).view(np.float16)
    if dtype == "f8e4m3fn":
        # Under f16's fields, the same bits have a bias that is larger by 8.
        size = array.astype(np.uint16) & np.uint16(0x7F)
        values = (size << np.uint16(7)).view(np.float16).astype(np.float64) * 2**8
        return np.copysign(np.where(size == 0x7F, np.nan, values), array.view(np.int8))
    return array


def encoded(dtype, values):
    """Stores values that MPFR has rounded. What f8e4m3fn cannot hold becomes NaN."""
    if dtype == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> np.uint32(16)).astype(np.uint16)
    if dtype == "f8e5m2":
        return (values.astype(np.float16).view(np.uint16) >> np.uint16(8)).astype(np.uint8)
    if dtype == "f8e4m3fn":
        sizes = decoded(dtype, np.arange(0x7F, dtype=np.uint8))
        return (np.searchsorted(sizes, np.abs(values)) + 0x80 * np.signbit(values)).astype(np.uint8)
    return values.astype(STORAGE[dtype])


def rounded(dtype, function, *arrays):
    """Applies a function of exact operands in the context of `dtype`, and stores the results."""
    arrays = np.broadcast_arrays(*arrays)
    operands = [[gmpy2.mpfr(value, 64) for value in array.ravel().tolist()] for array in arrays]
    with gmpy2.local_context(context_of(dtype)):
        values = [float(result) for result in map(function, *operands)]
    return encoded(dtype, np.array(values)).reshape(arrays[0].shape)


def narrowed(dtype, values):
    """Rounds MPFR numbers of any precision once."""
    context = context_of(dtype)
    one = gmpy2.mpfr(1)
    return encoded(dtype, np.array([float(context.mul(value, one)) for value in values]))


def scalar(case, name):
    """A case prints a scalar with only the digits that its dtype needs."""
    return float(context_of(case.dtype).mul(gmpy2.mpfr(getattr(case, name), 64), 1))


def operands(case):
    *inputs, output = case.arrays
    arrays = [decoded(case.dtypes[name], case[name]) for name in inputs]
    return [np.broadcast_to(array, case.arrays[output].shape) for array in arrays]


def correctly_rounded(function, case):
    return rounded(case.dtype, function, *operands(case))


def composed(formula, case):
    """Evaluates a formula of the case and its operands in 256 bits."""
    with gmpy2.local_context(WIDE):
        arrays = operands(case)
        columns = [map(gmpy2.mpfr, array.ravel().tolist()) for array in arrays]
        values = [gmpy2.mpfr(formula(case, *row)) for row in zip(*columns, strict=True)]
    return narrowed(case.dtype, values).reshape(arrays[0].shape)


SAME_NAME = """sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh erf erfc atan2 hypot fmod"""
FUNCTIONS = {name: getattr(gmpy2, name) for name in SAME_NAME.split()} | {
    "floor": gmpy2.rint_floor,
    "ceil": gmpy2.rint_ceil,
    "round": gmpy2.rint,
    "trunc": gmpy2.rint_trunc,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    # MPFR takes -0 to +infinity, where IEEE 754 keeps the sign.
    "rsqrt": lambda x: gmpy2.rec_sqrt(x) if x else 1 / x,
    "lgamma": lambda x: gmpy2.lgamma(x)[0],
    "pow": lambda a, b: a**b,
}
for name, function in FUNCTIONS.items():
    computes("MPFR", name, "f64 f32 f16", **SETTINGS)(
        functools.partial(correctly_rounded, function)
    )


def sigmoid(x):
    return 1 / (1 + gmpy2.exp(-x))


def hardsigmoid(x):
    return 0 if x < -3 else 1 if x > 3 else (x + 3) / 6


def elu(x, alpha):
    return x if x > 0 else alpha * gmpy2.expm1(x)


def selu(case, x):
    alpha = gmpy2.mpfr("1.6732632423543772848170429916717")
    return gmpy2.mpfr("1.0507009873554804934193349852946") * elu(x, alpha)


def gelu(case, x):
    if case.approximate == "none":
        return x * gmpy2.erfc(-x / gmpy2.sqrt(2)) / 2
    z = gmpy2.sqrt(2 / gmpy2.const_pi()) * (x + gmpy2.mpfr("0.044715") * x**3)
    return x * sigmoid(2 * z)


def softplus(case, x):
    beta = scalar(case, "beta")
    z = beta * x
    return x if z > scalar(case, "threshold") else gmpy2.log1p(gmpy2.exp(z)) / beta


FORMULAS = {
    "sigmoid": lambda case, x: sigmoid(x),
    "silu": lambda case, x: x * sigmoid(x),
    "hardsigmoid": lambda case, x: hardsigmoid(x),
    "hardswish": lambda case, x: x * hardsigmoid(x),
    "elu": lambda case, x: elu(x, scalar(case, "alpha")),
    "selu": selu,
    "gelu": gelu,
    "softplus": softplus,
    "mish": lambda case, x: x * gmpy2.tanh(gmpy2.log1p(gmpy2.exp(x))),
    "squared_difference": lambda case, a, b: (a - b) ** 2,
}
for name, formula in FORMULAS.items():
    computes("MPFR", name, "f64 f32 bf16", **SETTINGS)(functools.partial(composed, formula))


@computes("MPFR", "isfinite", "f64 f32 f16 bf16", **SETTINGS)
def isfinite(case):
    return np.vectorize(gmpy2.is_finite, [bool])(*operands(case))


def pairs(sources, results):
    return " ".join(f"{source}>{result}" for source in sources for result in results)


BYTES = ["f8e4m3fn", "f8e5m2"]


@computes("MPFR", "cast", pairs([*FORMATS, *INTEGERS], FORMATS), cases=60, max_dim=4)
@computes("MPFR", "cast", pairs(["c64", "c128"], BYTES), cases=60, max_dim=4)
def cast_to_float(case):
    (values,) = operands(case)
    exact = [gmpy2.mpfr(value * 1, 64) for value in values.real.ravel().tolist()]
    return narrowed(case.out_dtype, exact).reshape(values.shape)


@computes("MPFR", "cast", pairs(BYTES, [*INTEGERS, "c64", "c128"]), cases=60, max_dim=4)
def cast_from_byte(case):
    (values,) = operands(case)
    if case.out_dtype in ("bool", "c64", "c128"):
        return values.astype(STORAGE[case.out_dtype])
    whole = rounded("f64", gmpy2.rint_trunc, values)
    return np.where(np.abs(whole) < math.inf, whole, 0).astype(np.int64)
