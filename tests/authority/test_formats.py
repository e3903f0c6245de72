"""The 8- and 16-bit floating formats, at every bit pattern and every tie."""

import ctypes

import gmpy2
import judge
import numpy as np
import pytest
from mpfr_elementwise import decoded, narrowed

NARROW = ["f16", "bf16", "f8e4m3fn", "f8e5m2"]


class LongDouble(ctypes.c_longdouble):
    """ctypes passes a subclass on whole, where it would narrow its own type to a double."""


def exported(name, result, operand, dtype):
    function = ctypes.CFUNCTYPE(result, ctypes.c_int, operand)((name, ctypes.CDLL(judge.LIBRARY)))
    number = list(judge.STORAGE).index(dtype) + 1
    return lambda value: function(number, value)


def kerf_encoded(dtype, values):
    encode = exported("kerf_encode", ctypes.c_uint64, LongDouble, dtype)
    with np.errstate(invalid="ignore"):  # widening a signalling NaN
        values = (LongDouble * len(values)).from_buffer_copy(values.astype(np.longdouble))
    return np.array([encode(value) for value in values])


def patterns(dtype):
    size = np.dtype(judge.STORAGE[dtype]).itemsize
    return np.arange(256**size, dtype=f"u{size}")


def values_of(dtype, bits):
    with np.errstate(invalid="ignore"):
        stored = bits.astype(patterns(dtype).dtype).view(judge.STORAGE[dtype])
        return decoded(dtype, stored).astype(np.float64)


def assert_same(got, expected):
    """Signs count, even those of zeros and NaNs."""
    np.testing.assert_array_equal(got, expected)
    np.testing.assert_array_equal(np.signbit(got), np.signbit(expected))


def ties(dtype):
    """Halfway between all neighbours, and between the largest value and the step past it."""
    values = values_of(dtype, patterns(dtype))
    sizes = np.unique(np.abs(values[np.isfinite(values)]))
    sizes = np.append(sizes, 2 * sizes[-1] - sizes[-2])
    halves = (sizes[:-1] + sizes[1:]) / 2
    return np.concatenate([halves, -halves])


@pytest.mark.parametrize("dtype", NARROW)
def test_every_bit_pattern_decodes_to_its_value(dtype):
    decode = exported("kerf_decode", ctypes.c_longdouble, ctypes.c_uint64, dtype)
    bits = patterns(dtype)
    assert_same([decode(each) for each in bits.tolist()], values_of(dtype, bits))


@pytest.mark.parametrize("dtype", NARROW)
def test_every_value_encodes_to_its_bits_and_a_nan_to_a_nan(dtype):
    bits = patterns(dtype)
    values = values_of(dtype, bits)
    assert_same(values_of(dtype, kerf_encoded(dtype, values)), values)


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("side", [-1, 0, 1], ids=["inside", "at", "outside"])
def test_every_tie_rounds_as_mpfr_does(dtype, side):
    """The neighbours are closer than a double can hold, so that rounding twice would show."""
    middles = ties(dtype)
    steps = np.copysign(np.ldexp(1.0, np.frexp(middles)[1] - 63), middles) * side
    wide = gmpy2.context(precision=64)
    exact = map(wide.add, middles.tolist(), steps.tolist())
    expected = narrowed(dtype, exact).view(patterns(dtype).dtype)
    np.testing.assert_array_equal(
        kerf_encoded(dtype, middles.astype(np.longdouble) + steps), expected
    )


def test_f16_rounds_as_numpy_does_around_every_tie():
    middles = ties("f16")
    values = np.concatenate([middles, np.nextafter(middles, 0), np.nextafter(middles, 2 * middles)])
    with np.errstate(over="ignore"):
        expected = values.astype(np.float16).view(np.uint16)
    np.testing.assert_array_equal(kerf_encoded("f16", values), expected)


@pytest.mark.parametrize("dtype", NARROW)
def test_values_far_out_of_range_round_as_mpfr_does(dtype):
    sizes = np.append(np.ldexp(1.5, np.arange(-1073, 1024)), np.inf)
    values = np.concatenate([sizes, -sizes])
    expected = narrowed(dtype, map(gmpy2.mpfr, values.tolist())).view(patterns(dtype).dtype)
    np.testing.assert_array_equal(kerf_encoded(dtype, values), expected)


@pytest.mark.parametrize("op", ["isnan", "isinf"])
@pytest.mark.parametrize("dtype", ["f64", "f32", "f16"])
def test_special_values_are_classed_as_numpy_does(op, dtype):
    info = np.finfo(judge.STORAGE[dtype])
    sizes = np.array([0, info.smallest_subnormal, 1, info.max, np.inf, np.nan], info.dtype)
    values = np.concatenate([sizes, -sizes])
    arguments = (op, {"shape": values.shape}, {"input": values})
    judge.judge_given(*arguments, {"output": getattr(np, op)(values)})
    with pytest.raises(AssertionError, match="expected"):
        judge.judge_given(*arguments, {"output": ~np.isfinite(values)})
