"""NVIDIA's libdevice, by symbol. Floating-point functions are computed in f64 and rounded once."""

import importlib
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from kerf.triton_cpu.blocks import fma, multiply_high
from kerf.triton_cpu.formats import HELD, Array, convert, to_integer, unsigned

Function = Callable[..., Array]


def from_torch(name: str) -> Function:
    def call(x: Array) -> Array:
        torch = importlib.import_module("torch")
        return getattr(torch.special, name)(torch.from_numpy(np.array(x))).numpy()

    return call


def on_integers(function: Callable[..., int]) -> Function:
    """Lifts a function of a width in bits and of Python's integers."""
    each = np.vectorize(lambda *numbers: function(*map(int, numbers)), otypes=[object])
    return lambda *x: each(8 * x[0].itemsize, *x)


def round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.copysign(whole + np.where(np.abs(x - whole) >= 0.5, np.sign(x), 0), x)


def sinpi(x: Array) -> Array:
    whole = np.rint(x)
    return np.sin(np.pi * (x - whole)) * (1 - 2 * (whole % 2))


def gamma(x: float) -> float:
    try:
        return math.gamma(x)
    except (OverflowError, ValueError):
        return math.copysign(math.inf, x) if x > -1 else math.nan


def remainder(x: float, y: float) -> float:
    return math.nan if y == 0 or math.isinf(x) else math.remainder(x, y)


def norm(*x: Array) -> Array:
    return np.hypot.reduce(np.broadcast_arrays(*x))


def logb(x: Array) -> Array:
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(np.abs(x)))


def byte_perm(_: int, low: int, high: int, selector: int) -> int:
    source = (low % 2**32 | high % 2**32 << 32).to_bytes(8, "little")
    return sum(source[selector >> 4 * i & 7] << 8 * i for i in range(4))


SAME_NAME = "floor ceil trunc rint sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh"
SAME_NAME += " cosh tanh fabs fmod hypot copysign signbit isnan isinf ldexp"
FLOATING: dict[str, Function] = {
    **{name: getattr(np, name) for name in SAME_NAME.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")},
    **{name: from_torch(name) for name in ("erf", "erfc", "erfcx", "erfinv")},
    **{name: from_torch(f"bessel_{name}") for name in ("j0", "j1", "y0", "y1")},
    **dict.fromkeys(("norm3d", "norm4d"), norm),
    **dict.fromkeys(("rnorm3d", "rnorm4d", "rhypot"), lambda *x: 1 / norm(*x)),
    **dict.fromkeys(("nearbyint", "llrint"), np.rint),
    **dict.fromkeys(("round", "llround"), round_half_away),
    **dict.fromkeys(("pow", "powi"), np.power),
    **dict.fromkeys(("logb", "ilogb"), logb),
    **dict.fromkeys(("finite", "isfinite"), np.isfinite),
    **dict.fromkeys(("div", "divide"), np.divide),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "fma": fma,
    "rcp": np.reciprocal,
    "scalbn": np.ldexp,
    "cyl_bessel_i0": from_torch("i0"),
    "cyl_bessel_i1": from_torch("i1"),
    "lgamma": from_torch("gammaln"),
    "normcdf": lambda x: from_torch("erfc")(-x / math.sqrt(2)) / 2,
    "normcdfinv": from_torch("ndtri"),
    "erfcinv": lambda x: -from_torch("ndtri")(x / 2) / math.sqrt(2),
    "tgamma": np.vectorize(gamma, otypes=[float]),
    "remainder": np.vectorize(remainder, otypes=[float]),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "exp10": lambda x: np.power(10.0, x),
    "sinpi": sinpi,
    "cospi": lambda x: sinpi(0.5 - np.abs(np.fmod(x, 2))),
    "saturate": lambda x: np.fmin(np.fmax(x, 0), 1),
    "fdim": lambda x, y: np.where(x <= y, 0, x - y),
}
# These take their arguments as they are.
EXACT: dict[str, Function] = {
    **dict.fromkeys(("nextafter", "nextafterf"), np.nextafter),
    **dict.fromkeys(("abs", "llabs"), np.abs),
    **dict.fromkeys(("umulhi", "umul64hi"), multiply_high),
    **dict.fromkeys(("mulhi", "mul64hi"), on_integers(lambda n, x, y: x * y >> n)),
    "clz": on_integers(lambda n, x: n - (x % 2**n).bit_length()),
    "popc": on_integers(lambda n, x: (x % 2**n).bit_count()),
    "ffs": on_integers(lambda n, x: (x & -x).bit_length()),
    "brev": on_integers(lambda n, x: int(f"{x % 2**n:0{n}b}"[::-1], 2)),
    "hadd": on_integers(lambda n, x, y: x + y >> 1),
    "rhadd": on_integers(lambda n, x, y: x + y + 1 >> 1),
    "sad": on_integers(lambda n, x, y, z: abs(x - y) + z),
    "byte_perm": on_integers(byte_perm),
}
ROUNDING = {"n": np.rint, "z": np.trunc, "d": np.floor, "u": np.ceil}
INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}


def narrowed(x: Array, element: str) -> Array:
    x = np.asarray(x)
    if x.dtype == object:
        return np.array(x % 2**64, np.uint64).astype(HELD[element])
    if not element.startswith("i"):
        return convert(x, element)
    return to_integer(x, HELD[element]) if x.dtype.kind == "f" else x.astype(HELD[element])


def widened(x: Array) -> Array:
    return x.astype(np.float64) if x.dtype.kind == "f" else x


def find(symbol: str, element: str) -> Function | None:
    """The function that gives `symbol`'s result in the format `element`."""
    name = symbol.removeprefix("__nv_")
    if "_as_" in name:
        return lambda x: x.view(HELD[element])
    if match := re.fullmatch(r"(?:float|double)2(u?int|u?ll)_r(.)", name):
        rounding, integer = ROUNDING[match[2]], INTEGERS[match[1]]
        return lambda x: to_integer(rounding(x), integer).view(HELD[element])
    if match := re.fullmatch(r"(u?)\w+2(?:float|double)_r([nz])", name):
        is_unsigned, toward_zero = bool(match[1]), match[2] == "z"
        return lambda x: convert(unsigned(x) if is_unsigned else x, element, toward_zero)
    if exact := EXACT.get(name.removesuffix("ll")):
        return lambda *x: narrowed(exact(*x), element)
    # Letters before and after a name give the format, as in fadd_rn, isnand and fast_expf.
    name = name.removeprefix("fast_").removesuffix("_rn")
    for stem in (name, name[:-1], name[1:], name[1:-1]):
        if stem in FLOATING and re.fullmatch(f"[fd]?{stem}[fd]?", name):
            function: Any = FLOATING[stem]
            return lambda *x: narrowed(function(*map(widened, x)), element)
    return None
