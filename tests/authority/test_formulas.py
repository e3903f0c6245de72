"""The bounds of softmax, attention, variance and the norms hold for the one-pass formulas too."""

import numpy as np
import pytest
from judge import Generated, judge_given

ONE = np.float32(1)


def exp(x):
    return np.exp(x.astype(np.float64)).astype(np.float32)


def online(scores, values, exp=exp):
    """Along the last axis: the largest score, and the sums of weights and of weights * values."""
    largest = np.full(scores.shape[:-1] + (1,), -np.inf, np.float32)
    total = weighted = np.zeros_like(largest)
    for j in range(scores.shape[-1]):
        score = scores[..., j : j + 1]
        previous, largest = largest, np.maximum(largest, score)
        shift = np.where(largest == -np.inf, np.float32(0), largest)
        rescale, weight = exp(previous - shift), exp(score - shift)
        total = total * rescale + weight
        weighted = weighted * rescale + weight * values(j)
    return largest, total, weighted


def online_softmax(x, exp=exp):
    largest, total, _ = online(x, lambda j: ONE, exp)
    return exp(x - largest) / total


def softmax(case):
    return np.moveaxis(online_softmax(np.moveaxis(case["input"], case.axis, -1)), -1, case.axis)


def attention(case):
    key, value = (case[name].repeat(case.group, 1) for name in ("key", "value"))
    scores = case["query"] * np.float32(case.scale or case.head_size**-0.5) @ key.swapaxes(2, 3)
    hidden = np.triu(np.full(scores.shape, case.causal), 1)
    if case.mask == "boolean":
        hidden |= ~case["boolean_mask"]
    if case.mask == "additive":
        scores += case["additive_mask"]
    scores[hidden] = -np.inf
    _, total, weighted = online(scores, lambda j: value[:, :, j : j + 1])
    return np.broadcast_to(weighted * (ONE / total), case["output"].shape)


def welford(rows):
    mean = squares = np.zeros_like(rows[:, :1])
    for count, x in enumerate(rows.T[:, :, None], 1):
        step = x - mean
        mean = mean + step * (ONE / np.float32(count))
        squares = squares + step * (x - mean)
    return mean, squares / np.float32(rows.shape[1])


def power_sums(rows):
    mean = rows.mean(1, keepdims=True)
    return mean, (rows * rows).mean(1, keepdims=True) - mean * mean


def folded_layer_norm(moments):
    def compute(case):
        x = case["input"]
        if x.size == 0:
            return x
        rows = x.reshape(-1, np.prod(x.shape[case.axis :]))
        mean, variance = moments(rows)
        scale = (case["weight"].ravel() if case.has_weight else ONE) / np.sqrt(
            variance + np.float32(case.eps)
        )
        shift = (case["bias"].ravel() if case.has_bias else np.float32(0)) - mean * scale
        return (rows * scale + shift).reshape(x.shape)

    return compute


FORMULAS = {
    "online softmax": ("softmax", softmax),
    "online attention": ("scaled_dot_product_attention", attention),
    "Welford's updates": ("layer_norm", folded_layer_norm(welford)),
    "sums of powers": ("layer_norm", folded_layer_norm(power_sums)),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_reference_accepts_a_one_pass_formula(name):
    op, compute = FORMULAS[name]
    contract = "naive_variance = true" if name == "sums of powers" else ""
    Generated(name, op, "f32", "f32", compute, "", contract, cases=300, max_dim=40).run()


def test_variance_from_sums_of_powers_is_refused_where_it_cancels():
    x = np.float32([[10000, 10001, 10002, 10003]])
    arguments = "var", {"shape": x.shape, "keep": [True, False]}, {"input": x}
    judge_given(*arguments, {"output": welford(x)[1]})
    judge_given(*arguments, {"output": power_sums(x)[1]}, "naive_variance = true")
    with pytest.raises(AssertionError, match=r"expected 1\.25"):
        judge_given(*arguments, {"output": power_sums(x)[1]})


def test_softmax_allows_for_a_rescaling_at_every_element():
    def high_exp(x):
        return np.where(x == 0, ONE, exp(x) + 3 * np.spacing(exp(x)))

    rising = np.arange(200, dtype=np.float32) / 1024
    outputs = {"output": online_softmax(rising, high_exp)}
    judge_given("softmax", {"shape": rising.shape}, {"input": rising}, outputs, "ulps = 4")
