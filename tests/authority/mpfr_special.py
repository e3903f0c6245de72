"""Special functions, losses and derivatives, from MPFR's functions in 256 bits."""

import functools

import gmpy2
import numpy as np
from gmpy2 import mpfr
from judge import computes
from mpfr_elementwise import (
    FORMULAS,
    WIDE,
    composed,
    correctly_rounded,
    narrowed,
    scalar,
)

SETTINGS = {"contract": "ulps = 0.5", "cases": 60, "max_dim": 4}
FEW = SETTINGS | {"limits": "rank=1..2"}

for name, function in {
    "tgamma": gmpy2.gamma,
    "round_away": gmpy2.rint_round,
    "frac": gmpy2.frac,
    "fmax": gmpy2.maxnum,
    "fmin": gmpy2.minnum,
}.items():
    computes("MPFR", name, "f64 f32 f16", **SETTINGS)(
        functools.partial(correctly_rounded, function)
    )


def sinpi(x, shift=0):
    turn = gmpy2.fmod(x, 2) + shift
    return 0 if gmpy2.is_integer(turn) else gmpy2.sin(gmpy2.const_pi() * turn)


def erfcx(x):
    """Far out e^(x^2) leaves MPFR's range, and two terms of the expansion give 50 bits and more."""
    if x > 2**14:
        return (1 - 1 / (2 * x * x) + 3 / (4 * x**4)) / (x * gmpy2.sqrt(gmpy2.const_pi()))
    return gmpy2.exp(x * x) * gmpy2.erfc(x)


def ndtr(x):
    return gmpy2.erfc(-x / gmpy2.sqrt(2)) / 2


def log_ndtr(x):
    if x < -(2**14):
        return gmpy2.log(erfcx(-x / gmpy2.sqrt(2)) / 2) - x * x / 2
    return gmpy2.log(ndtr(x)) if x < 0 else gmpy2.log1p(-ndtr(-x))


def erfc_inverse(tail):
    """Newton's method, from above."""
    if tail > 1:
        return -erfc_inverse(2 - tail)
    if not 0 < tail < 1:
        return 0 if tail == 1 else gmpy2.inf() if tail == 0 else gmpy2.nan()
    x = step = gmpy2.sqrt(-gmpy2.log(tail))
    while abs(step) > x * 2**-40:
        step = gmpy2.log(gmpy2.erfc(x) / tail) * erfcx(x) * gmpy2.sqrt(gmpy2.const_pi()) / 2
        x += step
    return x


def erfinv(y):
    return y * gmpy2.sqrt(gmpy2.const_pi()) / 2 if abs(y) < 2**-40 else erfc_inverse(1 - y)


@functools.cache
def nodes(count):
    return [gmpy2.cos(gmpy2.const_pi() * (k + 0.5) / count) for k in range(count)]


def scaled_bessel(order, x):
    """The mean over t of e^(|x| (cos(t) - 1)) cos(order t), which the reference does not use. The
    midpoint rule gives it to 80 bits. A narrow peak is summed over v = sqrt(2|x|) sin(t / 2)."""
    size = abs(x)
    if size < 2**-40:
        return (x / 2 if order else 1) * (1 - size)
    if size < 64:
        mean = gmpy2.fsum(gmpy2.exp(size * (c - 1)) * c**order for c in nodes(48)) / 48
    else:
        squares = [mpfr(3 * (k + 0.5) / 8) ** 2 for k in range(20)]
        heights = (
            gmpy2.exp(-s) * (1 - s / size) ** order / gmpy2.sqrt(2 * size - s) for s in squares
        )
        mean = gmpy2.fsum(heights) * 0.75 / gmpy2.const_pi()
    return -mean if order and x < 0 else mean


def times_log(a, logarithm, b):
    return 0 if a == 0 and not gmpy2.is_nan(b) else a * logarithm(b)


def softplus(x):
    return x + softplus(-x) if x > 0 else gmpy2.log1p(gmpy2.exp(x))


def logaddexp(a, b, log_base):
    low, high = sorted([a, b])
    if not (gmpy2.is_finite(a) and gmpy2.is_finite(b)):
        return a + b if gmpy2.is_nan(a) or gmpy2.is_nan(b) else high
    return high + softplus((low - high) * log_base) / log_base


def logit(case, x):
    eps = mpfr(scalar(case, "eps"))
    p, q = (min(max(each, eps), 1 - eps) if eps else each for each in (x, 1 - x))
    return gmpy2.log(p / q)


def celu(case, x):
    alpha = scalar(case, "alpha")
    return x if x > 0 else alpha * gmpy2.expm1(x / alpha)


SMOOTH = {
    "celu": celu,
    "log_sigmoid": lambda case, x: -softplus(-x),
    "softsign": lambda case, x: x / (1 + abs(x)),
}
SPECIAL = {
    "sinpi": lambda case, x: sinpi(x),
    "cospi": lambda case, x: sinpi(x, 0.5),
    "sinc": lambda case, x: sinpi(x) / (gmpy2.const_pi() * x) if x else 1,
    "digamma": lambda case, x: gmpy2.digamma(x),
    "erfcx": lambda case, x: erfcx(x),
    "erfinv": lambda case, x: erfinv(x),
    "ndtr": lambda case, x: ndtr(x),
    "log_ndtr": lambda case, x: log_ndtr(x),
    "ndtri": lambda case, p: -gmpy2.sqrt(2) * erfc_inverse(2 * p),
    "i0e": lambda case, x: scaled_bessel(0, x),
    "i1e": lambda case, x: scaled_bessel(1, x),
    "i0": lambda case, x: scaled_bessel(0, x) * gmpy2.exp(abs(x)),
    "i1": lambda case, x: scaled_bessel(1, x) * gmpy2.exp(abs(x)),
    "xlogy": lambda case, a, b: times_log(a, gmpy2.log, b),
    "xlog1py": lambda case, a, b: times_log(a, gmpy2.log1p, b),
    "entr": lambda case, x: -gmpy2.inf() if x < 0 else times_log(-x, gmpy2.log, x),
    "logaddexp": lambda case, a, b: logaddexp(a, b, 1),
    "logaddexp2": lambda case, a, b: logaddexp(a, b, gmpy2.const_log2()),
    "logit": logit,
    "pow_scalar": lambda case, x: x ** mpfr(scalar(case, "exponent")),
    "ldexp": lambda case, a, b: a * gmpy2.exp2(min(max(b, -5000), 5000)),
    "add_scaled": lambda case, a, b: a + scalar(case, "alpha") * b,
    "addcmul": lambda case, x, a, b: x + scalar(case, "value") * a * b,
    "addcdiv": lambda case, x, a, b: x + scalar(case, "value") * a / b,
    "sigmoid_backward": lambda case, grad, y: grad * y * (1 - y),
    "tanh_backward": lambda case, grad, y: grad * (1 - y * y),
    "lerp": lambda case, start, end, weight: (1 - weight) * start + weight * end,
}
for name, formula in (SMOOTH | SPECIAL).items():
    computes("MPFR", name, "f64 f32", **FEW)(functools.partial(composed, formula))


def gradient(forward, case, grad, x):
    """A difference quotient from the left, which is the side that counts at a corner."""
    step = mpfr(2) ** -80
    x = max(x, 2 * step) if x > 0 else x
    return grad * (forward(case, x) - forward(case, x - step)) / step


def differentiated(forward, case):
    """Further out, the derivative is too small beside the function for 256 bits."""
    reach = 40 * min(case.alpha, 1) if forward is celu else 40
    if not (np.abs(case["input"]) < reach).all() or not np.isfinite(case["grad_output"]).all():
        return None
    return composed(functools.partial(gradient, forward), case)


for name in ["elu", "selu", "celu", "gelu", "silu", "mish", "softplus", "log_sigmoid", "softsign"]:
    computes("MPFR", f"{name}_backward", "f64 f32", **FEW | {"cases": 100})(
        functools.partial(differentiated, (FORMULAS | SMOOTH)[name])
    )


def huber(distance, seam):
    return distance**2 / 2 if distance < seam else seam * (distance - seam / 2)


def binary_cross_entropy(case, x, t, weight=1):
    return -weight * (t * max(gmpy2.log(x), -100) + (1 - t) * max(gmpy2.log1p(-x), -100))


def with_logits(case, x, t, weight, pos_weight):
    return weight * (pos_weight * t * softplus(-x) + (1 - t) * softplus(x))


def kl_div(case, x, t):
    return gmpy2.exp(t) * (t - x) if case.log_target else times_log(t, gmpy2.log, t) - t * x


def smooth_l1(case, x, t):
    beta = mpfr(scalar(case, "beta"))
    return huber(abs(x - t), beta) / beta


def reduced(term, case):
    shape = case["input"].shape
    tensors = [case[name] for name in list(case.arrays)[:-1]]
    columns = [(each if each.size else np.ones(shape)).ravel().tolist() for each in tensors]
    with gmpy2.local_context(WIDE):
        terms = [mpfr(term(case, *map(mpfr, row))) for row in zip(*columns, strict=True)]
        if case.reduction != "none":
            terms = [gmpy2.fsum(terms) / mpfr(len(terms) if case.reduction == "mean" else 1)]
    return narrowed(case.dtype, terms).reshape(case["output"].shape)


for name, term in {
    "mse_loss": lambda case, x, t: (x - t) ** 2,
    "l1_loss": lambda case, x, t: abs(x - t),
    "smooth_l1_loss": smooth_l1,
    "huber_loss": lambda case, x, t: huber(abs(x - t), mpfr(scalar(case, "delta"))),
    "binary_cross_entropy": binary_cross_entropy,
    "binary_cross_entropy_with_logits": with_logits,
    "soft_margin_loss": lambda case, x, t: softplus(-t * x),
    "kl_div": kl_div,
}.items():
    computes("MPFR", name, "f64 f32", **FEW)(functools.partial(reduced, term))
