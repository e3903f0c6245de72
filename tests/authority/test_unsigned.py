"""u16 and u32, which the PyTorch of these tests lacks, against NumPy's."""

import judge
import numpy as np
import pytest

BINARY = {
    "mul": np.multiply,
    "floor_divide": np.floor_divide,
    "remainder": np.remainder,
    "maximum": np.maximum,
    "lt": np.less,
    "bitwise_xor": np.bitwise_xor,
    "bitwise_right_shift": np.right_shift,
}
UNARY = {"neg": np.negative, "abs": np.abs, "square": np.square, "bitwise_not": np.invert}


def check(op, dtype, out_dtype, compute, limits=""):
    judge.Generated("NumPy", op, dtype, out_dtype, compute, limits, cases=60, max_dim=6).run()


@pytest.mark.parametrize("dtype", ["u16", "u32"])
def test_arithmetic_wraps_and_has_no_sign(dtype):
    for op, function in BINARY.items():
        check(op, dtype, dtype, lambda case, f=function: f(case["a"], case["b"]), "a_dropped=0")
    for op, function in UNARY.items():
        check(op, dtype, dtype, lambda case, f=function: f(case["input"]))


@pytest.mark.parametrize("pair", ["u16>f16", "u32>f32", "u32>i16", "i8>u32", "f32>u16", "f64>u32"])
def test_casts_agree(pair):
    def cast(case):
        return case["input"].astype(judge.STORAGE[case.out_dtype])

    check("cast", *pair.split(">"), cast)


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32])
def test_a_signed_comparison_is_refused(dtype):
    a, b = np.array([np.iinfo(dtype).max], dtype), np.ones(1, dtype)
    arguments = ("maximum", {"shape": [1]}, {"a": a, "b": b})
    judge.judge_given(*arguments, {"output": a})
    with pytest.raises(AssertionError, match="expected"):
        judge.judge_given(*arguments, {"output": b})
