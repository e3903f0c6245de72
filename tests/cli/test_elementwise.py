"""Ordinary runs find the faults that only certain values show, and leave their twins alone."""

import pytest

QUICK = ("--jobs", 1, "--lane", "plain", "--cases", 6000)


def test_correct_kernels_are_clean(kerf, planted):
    kerf("run", "--target", planted("elementwise"), *QUICK)


@pytest.mark.parametrize(
    "fault, op", [("NEG_SUBTRACTS", "neg"), ("ELU_SUBTRACTS", "elu"), ("SIN_SHORT_PI", "sin")]
)
def test_fault_is_found(kerf, planted, fault, op):
    target = planted("elementwise", fault)
    kerf("run", "--target", target, "--op", op, "--max-findings", 1, *QUICK, status=1)
    assert [(each["op"], each["kind"]) for each in kerf.findings()] == [(op, "mismatch")]
