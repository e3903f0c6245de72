"""Where several answers are right, each of them passes, and a wrong one does not."""

import contextlib
import json

import numpy as np
import pytest
from judge import _judge, judge_given

NAN = float("nan")
TINY = 1e-45  # subnormal in f32
FLUSHES = "flush_to_zero = true"


def passes(op, row, params, outputs, contract=""):
    inputs = {"input": np.array(row, np.float32)}
    try:
        judge_given(op, {"shape": [len(row)], **params}, inputs, outputs, contract)
    except AssertionError as error:
        assert "expected" in str(error), "it must be refused as a mismatch"
        return False
    return True


def accepted_indices(op, row, contract="", **params):
    tried = range(-1, len(row) + 1)
    return [i for i in tried if passes(op, row, params, {"output": [i]}, contract)]


def ranks(op, row, indices, values=None, contract="", **params):
    values = values or np.take(row, indices, mode="clip")
    return passes(op, row, params, {"values": values, "indices": indices}, contract)


@pytest.mark.parametrize("op, sign", [("argmax", 1), ("argmin", -1)])
@pytest.mark.parametrize("ties, right", [("any", [1, 3, 4]), ("first", [1]), ("last", [4])])
def test_the_tie_rule_decides_which_extremes_pass(op, sign, ties, right):
    assert accepted_indices(op, sign * np.array([1, 7, 2, 7, 7, 0]), ties=ties) == right


@pytest.mark.parametrize("op", ["argmax", "argmin"])
def test_zeros_of_either_sign_tie_and_nan_beats_every_number(op):
    assert accepted_indices(op, [-0.0, 0.0]) == [0, 1]
    assert accepted_indices(op, [np.inf, NAN, -np.inf, NAN]) == [1, 3]


def test_subnormals_tie_only_for_a_kernel_that_flushes():
    assert accepted_indices("argmax", [0, TINY, -1]) == [1]
    assert accepted_indices("argmax", [0, TINY, -1], FLUSHES) == [0, 1]
    assert not ranks("sort", [TINY, 0], [0, 1])
    assert ranks("sort", [TINY, 0], [0, 1], contract=FLUSHES, stable=True)
    assert ranks("sort", [TINY, 0], [1, 0], contract=FLUSHES, stable=True)
    assert not ranks("sort", [0, TINY], [1, 0], contract=FLUSHES, stable=True)


@pytest.mark.parametrize("op", ["amax", "amin", "sum"])
def test_a_zero_may_have_either_sign(op):
    results = [passes(op, [0.0, -0.0], {}, {"output": [got]}) for got in (0.0, -0.0, TINY)]
    assert results == [True, True, False]


def test_only_a_stable_sort_must_keep_the_order_of_equal_elements():
    row = [2, 1, 2]
    assert ranks("sort", row, [1, 0, 2])
    assert ranks("sort", row, [1, 2, 0])
    assert ranks("sort", row, [1, 0, 2], stable=True)
    assert not ranks("sort", row, [1, 2, 0], stable=True)
    assert ranks("sort", row, [0, 2, 1], stable=True, descending=True)
    assert not ranks("sort", row, [2, 0, 1], stable=True, descending=True)


def test_a_sort_may_swap_zeros_and_ranks_nan_highest():
    assert ranks("sort", [0.0, -0.0], [0, 1])
    assert ranks("sort", [0.0, -0.0], [1, 0])
    assert ranks("sort", [NAN, np.inf], [1, 0])
    assert not ranks("sort", [NAN, np.inf], [0, 1])


@pytest.mark.parametrize(
    "indices, values",
    [([0, 1, 2], None), ([1, 0, 0], None), ([1, 0, 3], None), ([1, 0, 2], [1, 2, 3])],
    ids=["out of order", "used twice", "out of range", "another value"],
)
def test_a_wrong_sort_is_refused(indices, values):
    assert not ranks("sort", [2, 1, 2], indices, values)


def test_an_index_used_twice_is_found_anywhere_in_a_long_line():
    case = {"version": 1, "op": "sort", "dtype": "u8", "params": {"shape": [9000]}}
    text = json.dumps(case | {"tensors": {"input": {"fill": "ones"}}})
    outputs = {"values": np.ones(9000), "indices": np.arange(9000)}
    assert _judge("judge_given", (text, ""), lambda case: outputs).judged == 1
    outputs["indices"][0] = 8500
    with pytest.raises(AssertionError, match=r"indices\[8500\]"):
        _judge("judge_given", (text, ""), lambda case: outputs)


@pytest.mark.parametrize(
    "params, right",
    [
        ({}, {(1, 0), (1, 2)}),
        ({"unsorted": True}, {(1, 0), (1, 2), (0, 1), (2, 1)}),
        ({"smallest": True}, {(3, 0), (3, 2)}),
    ],
)
def test_topk_may_take_any_of_the_elements_that_tie_for_the_last_place(params, right):
    row = [5, 9, 5, 1]
    assert {pair for pair in np.ndindex(4, 4) if ranks("topk", row, pair, k=2, **params)} == right


def test_only_a_signalling_nan_may_spoil_hypot_of_an_infinity():
    def judge(nan, output):
        tensors = {"a": {"values": ["inf"]}, "b": {"values": [nan]}}
        case = {"version": 1, "op": "hypot", "dtype": "f32", "params": {"shape": [1]}}
        text = json.dumps({**case, "tensors": tensors})
        return _judge("judge_given", (text, ""), lambda case: np.float32([output])).judged

    assert judge("nan:0x7f800001", NAN) == judge("nan:0x7f800001", np.inf) == 1
    with pytest.raises(AssertionError, match="expected inf"):
        judge("nan", NAN)


@pytest.mark.parametrize("alpha_imag, right", [(0.5, True), (0, False)])
def test_only_a_complex_alpha_can_make_a_factor_real_before_it_meets_nan(alpha_imag, right):
    """(0.5 + 0.5i)(1 - i) is 1, and a kernel may then add x to a as it is."""
    params = {"m": 1, "n": 1, "alpha": 0.5, "alpha_imag": alpha_imag, "conjugate": True}
    inputs = {"x": [complex(1, NAN)], "y": [1 + 1j], "a": [[1 + 1j]]}
    inputs = {name: np.array(values, np.complex64) for name, values in inputs.items()}
    with contextlib.nullcontext() if right else pytest.raises(AssertionError, match="expected"):
        judge_given("ger", params, inputs, {"a": np.array([[complex(2, NAN)]], np.complex64)})


@pytest.mark.parametrize(
    "number, wrong, said",
    [(2, 3, r"x\[0\] is 3, expected 2\b"), (2 + 1j, 2 + 3j, r"x\[0\].imag is 3, expected 1\b")],
)
def test_a_wrong_solve_is_told_the_unknown_that_fits(number, wrong, said):
    dtype = np.complex64 if isinstance(number, complex) else np.float32
    inputs = {"a": np.array([[4]], dtype), "x": np.array([4 * number], dtype)}
    params = {
        "layout": "row_major",
        "uplo": "upper",
        "trans": "none",
        "unit_diagonal": False,
        "n": 1,
    }
    with pytest.raises(AssertionError, match=said):
        judge_given("trsv", params, inputs, {"x": np.array([wrong], dtype)})
