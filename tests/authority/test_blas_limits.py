"""Cases of the BLAS ops that could accept anything, and must not."""

import json

import judge
import numpy as np
import pytest


def scaled_product(factor, result):
    """Judges (1 + i) * factor * infinity."""
    params = {"m": 1, "n": 1, "k": 1, "alpha": 1, "alpha_imag": 1}
    a, b, c = (np.full((1, 1), x, np.complex64) for x in (factor, np.inf, result))
    judge.judge_given("gemm", params, {"a": a, "b": b}, {"c": c})


def test_a_complex_alpha_leaves_a_result_open_only_where_it_cancels():
    scaled_product(1 - 1j, result=5)
    scaled_product(1 + 2j, result=complex(np.nan, np.inf))
    with pytest.raises(AssertionError, match="expected"):
        scaled_product(1 + 2j, result=5)


def solve_large_system(bounded_growth, factor=1):
    """Judges a forward substitution whose last unknown is scaled, and returns the unknowns."""
    n, x = 768, np.zeros(768, np.float32)

    def substitute(case):
        a, b = case["a"], case["x"]
        for i in range(n):
            x[i] = (b[i] - a[i, :i] @ x[:i]) / a[i, i]
        x[-1] *= factor
        return x

    params = {"n": n, "uplo": "lower", "bounded_growth": bounded_growth}
    tensors = {name: {"fill": "uniform", "seed": seed} for seed, name in enumerate("ax", 1)}
    case = {"version": 1, "op": "trsv", "dtype": "f32", "params": params, "tensors": tensors}
    judge._judge("judge_given", (json.dumps(case), ""), substitute)
    return x


def test_a_large_solve_with_bounded_growth_stays_finite_and_refuses_a_wrong_unknown():
    assert not np.isfinite(solve_large_system(False)).all()
    assert np.abs(solve_large_system(True)).max() < 10
    with pytest.raises(AssertionError, match="expected"):
        solve_large_system(True, factor=1.1)
