"""The fused layers of language models, composed from NumPy's functions in the case's dtype."""

import math

import numpy as np
from judge import computes

# NumPy documents up to 4 ULPs for its vector functions.
SETTINGS = {"contract": "ulps = 4", "cases": 100}


def halves(case):
    if case.fused == "no":
        return case["input"], case["up"]
    return np.split(case["input"], 2, 1)[:: 1 if case.fused == "gate_first" else -1]


def swish(x, alpha=1):
    return x * (1 / (1 + np.exp(-x.dtype.type(alpha) * x)))


@computes("NumPy", "reglu", "f32 f16", **SETTINGS)
def reglu(case):
    gate, up = halves(case)
    return np.maximum(gate, 0) * up


@computes("NumPy", "swiglu", "f64 f32", **SETTINGS)
def swiglu(case):
    gate, up = halves(case)
    return swish(gate) * up


@computes("NumPy", "geglu", "f32", **SETTINGS)
def geglu(case):
    x, up = halves(case)
    if case.approximate == "sigmoid":
        return swish(x, 1.702) * up
    if case.approximate == "tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))) * up
    return x / 2 * (1 + np.vectorize(math.erf, [x.dtype])(x / math.sqrt(2))) * up


@computes("NumPy", "clamped_swiglu", "f64 f32", **SETTINGS)
def clamped_swiglu(case):
    gate, up = halves(case)
    return swish(np.minimum(gate, case.limit), case.alpha) * (up.clip(-case.limit, case.limit) + 1)


@computes("NumPy", "l2_norm", "f64 f32", **SETTINGS)
def l2_norm(case):
    x = case["input"]
    return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), case.eps)


@computes("NumPy", "expert_matmul", "f64 f32", **SETTINGS)
def expert_matmul(case):
    return (case["weight"][case["ids"]] * case["input"][:, :, None]).sum(-1)


def slopes(heads, max_bias):
    """As ALiBi's paper has them: a geometric sequence, and every other one of the next longer."""
    whole = 2 ** int(math.log2(heads))
    first, second = (2.0 ** (-max_bias * np.arange(1, n + 1) / n) for n in (whole, 2 * whole))
    return np.concatenate([first, second[::2]])[:heads]


@computes("NumPy", "attention_softmax", "f64 f32", limits="keys=1..", **SETTINGS)
def attention_softmax(case):
    x = case["input"] * case.scale
    if case.has_mask:
        x += slopes(case.heads, case.max_bias).astype(x.dtype)[:, None, None] * case["mask"]
    if case.has_sinks:
        sinks = np.broadcast_to(case["sinks"][:, None, None], (*x.shape[:-1], 1))
        x = np.concatenate([x, sinks], -1)
    weights = np.exp(x - x.max(-1, keepdims=True))
    return (weights / weights.sum(-1, keepdims=True))[..., : case.keys]


@computes("NumPy", "timestep_embedding", "f64 f32", limits="max_period=1..20", **SETTINGS)
def timestep_embedding(case):
    steps = case["input"]
    exponents = -math.log(case.max_period) * np.arange(case.pairs, dtype=steps.dtype) / case.pairs
    angles = steps[:, None] * np.exp(exponents)
    return np.hstack([np.cos(angles), np.sin(angles), np.zeros((case.steps, int(case.padded)))])


def frequencies(case):
    """With YaRN's gain."""
    pairs = np.arange(case.pairs)
    plain = case.base ** (-pairs / case.pairs) / (case["divisors"] if case.has_divisors else 1)
    if case.yarn == 0:
        return plain * case.frequency_scale, 1
    fast, slow = (case.pairs * math.log(case.context / math.tau / n, case.base) for n in (32, 1))
    low, high = max(math.floor(fast), 0), min(math.ceil(slow), 2 * case.pairs - 1)
    share = case.yarn * (1 - np.clip((pairs - low) / max(high - low, 0.001), 0, 1))
    mixed = plain * (case.frequency_scale * (1 - share) + share)
    return mixed, 1 - math.log(case.frequency_scale) / 10


@computes("NumPy", "rope_at_positions", "f32 f16", **SETTINGS | {"max_dim": 4096})
def rope_at_positions(case):
    # A case spells a scalar with just the digits that tell it apart in its dtype.
    for name in ("base", "frequency_scale", "gain", "yarn"):
        setattr(case, name, float(case["input"].dtype.type(getattr(case, name))))
    x, n = case["input"].astype(np.float64), case.pairs
    frequency, gain = frequencies(case)
    angles = case["positions"][:, None, None] * frequency * (-1 if case.inverse else 1)
    interleaved = case.mode == "interleaved"
    a, b = np.s_[0 : 2 * n : 2, 1 : 2 * n : 2] if interleaved else np.s_[0:n, n : 2 * n]
    cos, sin = (case.gain * gain * wave(angles) for wave in (np.cos, np.sin))
    x[..., a], x[..., b] = x[..., a] * cos - x[..., b] * sin, x[..., b] * cos + x[..., a] * sin
    return x


def recur(case, step):
    """`step` maps the state and a token's slices of the tensors to its output and the new state."""
    state, output = case["state"], case["output"]
    for t in range(case.tokens):
        output[:, t], state = step(state, lambda name, t=t: case[name][:, t])
    return {"output": output, "final_state": state}


def advanced(state, at):
    gained = at("key")[..., None] * at("value")[..., None, :]
    return gained, at("decay")[..., None] * state + gained


@computes("NumPy", "gated_linear_attention", "f64 f32", **SETTINGS)
def gated_linear_attention(case):
    def step(state, at):
        _, state = advanced(state, at)
        return case.scale * (at("query")[..., None] * state).sum(-2), state

    return recur(case, step)


@computes("NumPy", "rwkv_wkv6", "f64 f32", **SETTINGS)
def rwkv_wkv6(case):
    def step(state, at):
        gained, later = advanced(state, at)
        return (at("query")[..., None] * (state + case["bonus"][..., None] * gained)).sum(-2), later

    return recur(case, step)


@computes("NumPy", "selective_scan", "f64 f32", **SETTINGS)
def selective_scan(case):
    def step(state, at):
        delta = np.logaddexp(at("dt"), 0)[..., None, None]
        b, c = (at(name).repeat(case.group_heads, 1)[:, :, None] for name in "bc")
        state = np.exp(delta * case["a"][:, None]) * state + delta * at("input")[..., None] * b
        return (state * c).sum(-1), state

    return recur(case, step)


def times(state, vector):
    return (state * vector[..., None, :]).sum(-1)


def outer(column, row):
    return column[..., None] * row[..., None, :]


@computes("NumPy", "gated_delta_rule", "f64 f32", **SETTINGS)
def gated_delta_rule(case):
    def step(state, at):
        state = state * np.exp(at("gate"))[..., None, :]
        state = state + outer(at("beta") * (at("value") - times(state, at("key"))), at("key"))
        return times(state, at("query")) / math.sqrt(case.head_size), state

    return recur(case, step)


@computes("NumPy", "rwkv_wkv7", "f64 f32", **SETTINGS)
def rwkv_wkv7(case):
    def step(state, at):
        a, b = np.split(at("ab"), 2)
        kept = state * at("decay")[..., None, :] + outer(times(state, a), b)
        state = kept + outer(at("value"), at("key"))
        return times(state, at("query")), state

    return recur(case, step)
