"""The IR's number formats in NumPy.

Integers are held signed, and pointers as addresses in int64. A format that NumPy lacks is held in
float32 and rounded after each operation. Only in memory does it have its own width.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

Array = Any  # a NumPy array or scalar


class Float(NamedTuple):
    mantissa: int
    least_exponent: int  # of a normal number
    largest: float


FLOATS = {
    "f8E4M3FN": Float(3, -6, 448.0),
    "f8E5M2": Float(2, -14, 57344.0),
    "f16": Float(10, -14, 65504.0),
    "bf16": Float(7, -126, float.fromhex("0x1.fep127")),
    "f32": Float(23, -126, float.fromhex("0x1.fffffep127")),
}
EMULATED = {"bf16": np.uint16, "f8E4M3FN": np.uint8, "f8E5M2": np.uint8}
HELD: dict[str, Any] = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "ptr": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
} | dict.fromkeys(EMULATED, np.float32)
STORED: dict[str, Any] = HELD | EMULATED
UNSIGNED = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
ONE, SIXTEEN, BELOW_HALF, HIGH_HALF = map(np.uint32, (1, 16, 0x7FFF, 0xFFFF0000))


def size_of(element: str) -> int:
    return int(np.dtype(STORED[element]).itemsize)


def unsigned(x: Array) -> Array:
    return x.view(UNSIGNED[x.itemsize])


def round_bf16(x: Array) -> Array:
    bits = x.view(np.uint32)
    rounded = ((bits + (BELOW_HALF + ((bits >> SIXTEEN) & ONE))) & HIGH_HALF).view(np.float32)
    nan = x != x
    return np.where(nan, np.float32("nan"), rounded) if nan.any() else rounded


def convert(x: Array, element: str, toward_zero: bool = False) -> Array:
    """Rounds a number to a floating-point format. As on a GPU, the 8-bit formats saturate."""
    if element == "f64" or not (toward_zero or element in EMULATED):
        return x.astype(HELD[element])
    if element == "bf16" and x.dtype == np.float32 and not toward_zero:
        return round_bf16(x)
    mantissa, least_exponent, largest = FLOATS[element]
    wide = x.astype(np.float64)
    step = np.ldexp(1.0, np.maximum(np.frexp(wide)[1] - 1, least_exponent) - mantissa)
    rounded = (np.trunc if toward_zero else np.rint)(wide / step) * step
    if element.startswith("f8"):
        rounded = np.clip(rounded, -largest, largest)
    elif toward_zero:
        rounded = np.where(np.isinf(wide), wide, np.clip(rounded, -largest, largest))
    return rounded.astype(HELD[element])


def to_integer(x: Array, integer: Any) -> Array:
    """Truncates as a GPU does: it saturates, and NaN gives 0."""
    limits = np.iinfo(integer)
    wide = np.where(x != x, 0, x).astype(np.float64)
    inside = np.maximum(wide, limits.min).astype(integer)
    return np.where(wide >= float(limits.max), integer(limits.max), inside)


@functools.cache
def byte_values(element: str) -> Array:
    mantissa, least_exponent, largest = FLOATS[element]
    exponent, fraction = np.divmod(np.arange(128), 1 << mantissa)
    significand = fraction + np.where(exponent, 1 << mantissa, 0)
    values = significand * 2.0 ** (np.maximum(exponent, 1) - 1 + least_exponent - mantissa)
    values = np.where(values > largest, np.where(fraction, np.nan, np.inf), values)
    return np.concatenate([values, -values]).astype(np.float32)


def decode(stored: Array, element: str) -> Array:
    if element == "bf16":
        return (stored.astype(np.uint32) << SIXTEEN).view(np.float32)
    return byte_values(element)[stored] if element in EMULATED else stored


def encode(x: Array, element: str) -> Array:
    if element == "bf16":
        return (x.view(np.uint32) >> SIXTEEN).astype(np.uint16)
    if element not in EMULATED:
        return x
    code = np.where(x != x, 127, np.searchsorted(byte_values(element)[:128], np.abs(x)))
    return (code + 128 * np.signbit(x)).astype(np.uint8)


def bitcast(x: Array, source: str, target: str) -> Array:
    return decode(encode(x, source).view(STORED[target]), target)


def literal(text: str, element: str) -> Array:
    """A number as MLIR prints it."""
    if text in ("true", "false"):
        return np.bool_(text == "true")
    if text.startswith("0x") or element.startswith("i"):
        width = size_of(element)
        bits = UNSIGNED[width](int(text, 0) % 256**width)
        return decode(bits.view(STORED[element]), element)
    return convert(np.float64(text), element)[()]


def constant(text: str, element: str, shape: tuple[int, ...]) -> Array:
    text = text.removeprefix("dense<").removesuffix(">")
    if text.startswith('"0x'):
        stored = np.frombuffer(bytes.fromhex(text[3:-1]), STORED[element])
        return decode(stored, element).reshape(shape)
    if text.startswith("["):
        numbers = [literal(number.strip("[] "), element) for number in text.split(",")]
        return np.array(numbers).reshape(shape)
    return literal(text, element)
