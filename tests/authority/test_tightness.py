"""A bound that is composed of several steps still refuses a result that is 0.1% off."""

import json

import judge
import numpy as np
import pytest
import torch_norms
import torch_reductions

UNROUNDED = {"amax", "amin", "any", "all", "argmax", "argmin", "sort", "topk"}
CHECKS = [
    check
    for check in judge.GENERATED
    if check.compute.__module__ in (torch_norms.__name__, torch_reductions.__name__)
    and check.dtype == "f32"
    and check.op not in UNROUNDED
]


def everyday_cases(check):
    """Small cases on uniform or exact fills, each with the authority's outputs."""
    cases = []

    def collect(case):
        outputs = check.compute(case)
        fills = {tensor.get("fill") for tensor in case.description["tensors"].values()}
        if outputs is not None and fills <= {"uniform", "exact", None}:
            named = outputs if isinstance(outputs, dict) else {list(case.arrays)[-1]: outputs}
            cases.append((json.dumps(case.description), named))
        return outputs

    judge.Generated("", check.op, "f32", "f32", collect, check.limits, cases=400, max_dim=8).run()
    return cases


def is_refused(description, outputs):
    try:
        judge._judge("judge_given", (description, ""), lambda case: outputs)
    except AssertionError as error:
        assert "expected" in str(error), "it must be refused as a mismatch"
        return True
    return False


@pytest.mark.full
@pytest.mark.parametrize("check", CHECKS, ids=[check.op for check in CHECKS])
def test_each_output_is_refused_when_it_is_a_thousandth_off(check):
    refusals = {}
    for description, outputs in everyday_cases(check):
        for name, values in outputs.items():
            # Scaling changes neither a zero nor an infinity.
            if np.any(np.isfinite(values) & (values != 0)):
                perturbed = outputs | {name: values * np.float32(1.001)}
                refusals.setdefault(name, []).append(is_refused(description, perturbed))
    shares = {name: np.mean(refused) for name, refused in refusals.items()}
    print(check.op, {name: f"{shares[name]:.0%} of {len(refusals[name])}" for name in shares})
    assert min(shares.values()) > 0.7, shares
