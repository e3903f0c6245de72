"""An output of zeros, and one scaled by 1.1, are refused at large sizes too.

`make bench-spoiled` checks that for every op and shipped contract.
"""

import judge
import pytest


@pytest.mark.parametrize(
    "op",
    [
        "sum",
        "mean",
        "layer_norm",
        "rms_norm",
        "softmax",
        "log_softmax",
        "logsumexp",
        "linear",
        "conv1d",
    ],
)
@pytest.mark.parametrize("dtype, contract", [("f32", ""), ("bf16", "accumulator = bf16")])
def test_long_lines_are_judged_with_any_accumulator(op, dtype, contract):
    assert judge.spoiled(op, dtype, dtype, contract, 4096) > 0


def test_a_contract_that_allows_a_tenth_lets_the_spoiled_answer_pass():
    with pytest.raises(AssertionError, match=r"scaled by 1\.1"):
        judge.spoiled("exp", "f32", "f32", "relative_error = 0.2", 64)
