"""What the element-wise ops and the losses refuse: a wrong zero, a lost small result, and 0.1%."""

import judge
import mpfr_special
import numpy as np
import pytest
import torch_activations
from judge import judge_given
from test_tightness import everyday_cases, is_refused


def accepts(op, operands, result, contract="", dtype=np.float32, **params):
    names = {1: ["input"], 2: ["grad_output", "input"] if "backward" in op else ["a", "b"]}
    arrays = [np.full(9, operand, dtype) for operand in operands]
    inputs = dict(zip(names[len(operands)], arrays, strict=True))
    outputs = {"grad_input" if "backward" in op else "output": np.full(9, result, dtype)}
    try:
        judge_given(op, {"shape": [9], **params}, inputs, outputs, contract)
    except AssertionError as error:
        assert "expected" in str(error), "it must be refused as a mismatch"
        return False
    return True


ZEROS = [
    ("neg", [0.0], -0.0),
    ("abs", [-0.0], 0.0),
    ("copysign", [0.0, -1], -0.0),
    ("floor", [-0.0], -0.0),
    ("ceil", [-0.5], -0.0),
    ("trunc", [-0.5], -0.0),
    ("round", [-0.5], -0.0),
    ("round_away", [-0.25], -0.0),
    ("cast", [-0.0], -0.0),
    ("sqrt", [-0.0], -0.0),
    ("reciprocal", [-np.inf], -0.0),
    ("square", [-0.0], 0.0),
    ("add", [-0.0, -0.0], -0.0),
    ("add", [-1, 1], 0.0),
    ("sub", [-0.0, 0.0], -0.0),
    ("mul", [0.0, -3], -0.0),
    ("div", [0.0, -3], -0.0),
    ("div", [3, -np.inf], -0.0),
    ("fmod", [-6, 3], -0.0),
    ("nextafter", [0.0, -0.0], -0.0),
]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("op, operands, zero", ZEROS)
def test_sign_of_zero_counts_unless_the_contract_ignores_it(op, operands, zero, dtype):
    assert accepts(op, operands, zero, dtype=dtype)
    assert not accepts(op, operands, -zero, dtype=dtype)
    assert accepts(op, operands, -zero, "ignores_zero_sign = true", dtype)


@pytest.mark.parametrize(
    "op, operands, params",
    [
        ("relu", [-0.0], {}),
        ("maximum", [0.0, -0.0], {}),
        ("remainder", [-6, 3], {}),
        ("mul", [0.0, -3], {"output_min": 0}),
        ("mul", [1e-30, -1e-30], {"output_max": 0}),
    ],
)
def test_either_zero_passes_where_libraries_may_differ(op, operands, params):
    assert accepts(op, operands, 0.0, **params) and accepts(op, operands, -0.0, **params)


@pytest.mark.parametrize(
    "op, x, result",
    [
        ("elu", -1e-9, -1e-9),
        ("celu", -1e-9, -1e-9),
        ("selu", -1e-9, -1.7580993e-9),
        ("softplus", -30, np.exp(-30)),
        ("log_sigmoid", 30, -np.exp(-30)),
        ("mish", -30, -30 * np.exp(-30)),
        ("silu", -30, -30 * np.exp(-30)),
        ("sigmoid", -30, np.exp(-30)),
        ("ndtr", -8, 6.220960574271784e-16),
    ],
)
def test_small_result_has_a_relative_bound(op, x, result):
    assert accepts(op, [x], result)
    assert not accepts(op, [x], 0)
    assert not accepts(op, [x], result * 1.0001)


def test_absolute_error_is_the_function_s_before_it_is_scaled():
    clause = "absolute_error = 1e-7"
    assert accepts("elu", [-1e-8], 0, clause, alpha=1000)
    assert not accepts("elu", [-1e-6], 0, clause, alpha=1000)
    assert accepts("softplus_backward", [1000, -18], 0, clause)
    assert not accepts("softplus_backward", [1000, -15], 0, clause)


@pytest.mark.parametrize(
    "op, inside, outside", [("hardsigmoid_backward", 1 / 6, 0), ("hardswish_backward", 1.5, 1)]
)
def test_only_a_rounding_may_decide_the_side_of_a_corner(op, inside, outside):
    assert accepts(op, [1, 2.9999998], inside) and accepts(op, [1, 2.9999998], outside)
    assert not accepts(op, [1, 2.999995], outside)
    assert not accepts(op, [1, 3.000005], inside)


def one_check_of_each_op():
    modules = (mpfr_special.__name__, torch_activations.__name__)
    checks = {}
    for check in judge.GENERATED:
        compute = getattr(check.compute, "__wrapped__", check.compute)
        if check.dtype == "f32" and getattr(compute, "func", compute).__module__ in modules:
            checks.setdefault(check.op, check)
    return checks


CHECKS = one_check_of_each_op()


@pytest.mark.full
@pytest.mark.parametrize("op", CHECKS)
def test_each_output_is_refused_when_it_is_a_thousandth_off(op):
    refused = [
        is_refused(description, outputs | {name: values * np.float32(1.001)})
        for description, outputs in everyday_cases(CHECKS[op])
        for name, values in outputs.items()
        # At the zeros of sinc, an authority gives only its own rounding error.
        if np.any(np.isfinite(values) & (np.abs(values) > 1e-12))
    ]
    assert np.mean(refused) > 0.9


def test_an_exponential_below_any_format_times_infinity_may_be_infinite():
    params = {"shape": [1], "log_target": True, "reduction": "none"}
    inputs = {"input": np.float32([-np.inf]), "target": np.float32([-3e7])}
    for answer in (np.inf, np.nan):
        judge.judge_given("kl_div", params, inputs, {"output": np.float32([answer])}, "ulps = 0.5")


def test_a_clamped_infinity_is_the_limit_whatever_the_finite_terms():
    params = {"batch": 1, "in_features": 2, "out_features": 1, "has_bias": True, "output_max": 6}
    inputs = {
        "input": np.float32([np.inf, 1e20]),
        "weight": np.float32([1, 0.3]),
        "bias": np.float32([0.1]),
    }
    judge.judge_given("linear", params, inputs, {"output": np.float32([[6]])})
    with pytest.raises(AssertionError, match="expected 6"):
        judge.judge_given("linear", params, inputs, {"output": np.float32([[5]])})
