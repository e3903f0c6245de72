"""A bound that is composed of several steps still refuses a result that is 0.1% off, and an index
is refused when it is off by one."""

import dataclasses
import json

import judge
import numpy as np
import pytest
import torch_definitions
import torch_matmul
import torch_norms
import torch_reductions

MODULES = [
    each.__name__ for each in (torch_definitions, torch_matmul, torch_norms, torch_reductions)
]
CHECKS = [
    check
    for check in judge.GENERATED
    if check.compute.__module__ in MODULES and check.out_dtype == "f32"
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

    dataclasses.replace(check, compute=collect, cases=400, max_dim=8).run()
    return cases


def is_refused(description, outputs):
    try:
        judge._judge("judge_given", (description, ""), lambda case: outputs)
    except AssertionError as error:
        assert "expected" in str(error), "it must be refused as a mismatch"
        return True
    return False


def spoiled(values):
    """None where that would change nothing, as with zeros and infinities."""
    if values.dtype.kind != "f":
        return (~values if values.dtype == bool else values + 1) if values.size else None
    return values * np.float32(1.001) if np.any(np.isfinite(values) & (values != 0)) else None


@pytest.mark.full
@pytest.mark.parametrize("check", CHECKS, ids=[f"{check.op}-{check.dtype}" for check in CHECKS])
def test_each_output_is_refused_when_it_is_slightly_off(check):
    refusals = {}
    for description, outputs in everyday_cases(check):
        for name, values in outputs.items():
            if (wrong := spoiled(values)) is not None:
                perturbed = outputs | {name: wrong}
                refusals.setdefault(name, []).append(is_refused(description, perturbed))
    shares = {name: np.mean(refused) for name, refused in refusals.items()}
    print(check.op, {name: f"{shares[name]:.0%} of {len(refusals[name])}" for name in shares})
    assert min(shares.values()) > 0.7, shares
