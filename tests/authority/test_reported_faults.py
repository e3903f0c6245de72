"""Inputs from public bug reports: the right answer passes, and the reported one does not."""

import numpy as np
import pytest
from judge import judge_given


def check(op, params, inputs, right, wrong, **more):
    judge_given(op, params, inputs, {"output": right}, **more)
    with pytest.raises(AssertionError, match="expected"):
        judge_given(op, params, inputs, {"output": wrong}, **more)


def test_integer_product_of_one_row():
    """PyTorch 195066"""
    inputs = {"a": np.ones((1, 64), np.int8), "b": np.ones((64, 4), np.int8)}
    right = np.full((1, 4), 64, np.int32)
    params = {"shape": [], "m": 1, "n": 4, "k": 64}
    check("matmul", params, inputs, right, 0 * right, out_dtype="i32")


def test_circular_padding_that_also_crops():
    """PyTorch 176254"""
    inputs = {"input": np.ones((2, 8), np.float32), "value": np.zeros((), np.float32)}
    params = {"shape": [2, 8], "mode": "circular", "before": [0, 0], "after": [2, 0]}
    right = np.ones((3, 8), np.float32)
    check(
        "pad", params | {"crop_before": [1, 0]}, inputs, right, right * np.float32([[1], [1], [0]])
    )


def test_elu_of_a_tiny_input():
    """PyTorch 189801"""
    x = np.full(32, -1e-9, np.float32)
    check("elu", {"shape": [32], "alpha": 1}, {"input": x}, x, 0 * x)


def test_sum_as_bool():
    """PyTorch 197106"""
    inputs = {"input": np.float16([0, 0.5, 0])}
    params = {"shape": [3], "keep": [False]}
    check("sum", params, inputs, np.array([True]), np.array([False]), out_dtype="bool")
