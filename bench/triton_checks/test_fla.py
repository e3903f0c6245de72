"""fla-core's ops against their definitions in PyTorch. README.md has the outcomes."""

import functools
import math
from typing import Any, TypeAlias

import torch
import torch.nn.functional as F
from common import check, for_each, has_fault
from fla import ops
from fla.modules.activations import ops as activations
from fla.modules.causal_conv1d import causal_conv1d
from fla.modules.fused_cross_entropy import cross_entropy_loss
from fla.modules.fused_kl_div import fused_kl_div_loss
from fla.modules.fused_linear_cross_entropy.ops import fused_linear_cross_entropy_loss
from fla.modules.norm import fused_norm_gate, layernorm
from fla.modules.norm.l2norm import l2norm
from fla.modules.rotary.ops import rotary_embedding, rotary_embedding_ref
from fla.modules.token_shift import token_shift
from fla.ops import hgrn
from fla.ops.hgrn.naive import naive_recurrent_hgrn
from fla.ops.utils.cumsum import chunk_global_cumsum, chunk_local_cumsum
from fla.ops.utils.logsumexp import logsumexp_fwd
from fla.ops.utils.matmul import matmul
from fla.ops.utils.pooling import mean_pooling
from kerf import Choice, Index, Size, Tensor

T: TypeAlias = torch.Tensor
FLAG = Choice(False, True)


# --- Activations and norms ------------------------------------------------------------------------


def test_sigmoid() -> None:
    check(activations.sigmoid, torch.sigmoid, {"x": "B T D"})


def test_logsigmoid() -> None:
    shapes = {"x": "B T D", "temperature": Choice(1.0, 16.0)}
    check(activations.logsigmoid, lambda x, temperature: F.logsigmoid(x) / temperature, shapes)


def test_swish() -> None:
    check(activations.swish, F.silu, {"x": "B T D"})


def test_swiglu() -> None:
    check(activations.swiglu, lambda x, y: F.silu(x) * y, {"x": "B T D", "y": "B T D"})


def test_swiglu_linear() -> None:
    check(
        activations.swiglu_linear,
        lambda x, y, w, b: F.linear(F.silu(x) * y, w, b),
        {"x": "B T D", "y": "B T D", "w": "O D", "b": "O"},
    )


def unit(x: T) -> T:
    x = x.float()
    return x * torch.rsqrt(x.square().sum(-1, keepdim=True) + 1e-6)


def test_l2norm() -> None:
    # It asserts a last stride of 1, which `contiguous()` does not give to an axis of size 1.
    check(l2norm, unit, {"x": "B T D"}, dims={"D": range(2, 8193)})


def test_layer_norm() -> None:
    check(
        lambda x, w, b, r: layernorm.layer_norm(x, w, b, r, prenorm=True),
        lambda x, w, b, r: (F.layer_norm(x + r, w.shape, w, b), x + r),
        {"x": "B T D", "w": "D", "b": "D", "r": "B T D"},
    )


def test_rms_norm() -> None:
    check(
        layernorm.rms_norm,
        lambda x, w, b: F.rms_norm(x, w.shape, w, 1e-5) + b,
        {"x": "B T D", "w": "D", "b": "D"},
    )


def test_group_norm() -> None:
    def reference(x: T, w: T, b: T, groups: int) -> T:
        parts = x.unflatten(-1, (groups, -1))
        return F.layer_norm(parts, parts.shape[-1:]).flatten(-2) * w + b

    check(
        lambda x, w, b, groups: layernorm.group_norm(x, w, b, num_groups=groups),
        reference,
        {"x": "B T G*D", "w": "G*D", "b": "G*D", "groups": Size("G")},
    )


def test_rms_norm_gated() -> None:
    def reference(x: T, g: T, w: T, b: T, activation: str) -> T:
        gate = F.silu(g) if activation == "swish" else g.sigmoid()
        return (F.rms_norm(x, w.shape, w, 1e-6) + b) * gate

    shapes = {"x": "B T D", "g": "B T D", "w": "D", "b": "D"}
    options = {"activation": Choice("swish", "sigmoid")}
    check(fused_norm_gate.rms_norm_gated, reference, shapes | options)


# --- Along the sequence ---------------------------------------------------------------------------


def test_rotary_embedding() -> None:
    table = Tensor("T R", min=-1, max=1, grad=False)
    shapes = {"x": "B T H 2*R+P", "cos": table, "sin": table, "interleaved": FLAG}
    dims = {"R": range(1, 97), "P": range(0, 65, 2)}  # it asserts a head of at most 256
    check(rotary_embedding, rotary_embedding_ref, shapes, dims=dims)


def test_token_shift() -> None:
    check(token_shift, lambda x: F.pad(x, (0, 0, 1, -1)) - x, {"x": "B T D"})


def test_causal_conv1d() -> None:
    def reference(x: T, w: T, b: T, activation: str | None) -> T:
        y = (F.pad(x, (0, 0, w.shape[1] - 1, 0)).unfold(1, w.shape[1], 1) * w).sum(-1) + b
        return F.silu(y) if activation else y

    check(
        lambda x, w, b, activation: causal_conv1d(x, w, b, activation=activation)[0],
        reference,
        {"x": "B T D", "w": "D W", "b": "D", "activation": Choice(None, "silu")},
        dims={"W": range(1, 6)},
    )


def cumsum(x: T, reverse: bool) -> T:
    return x.float().flip(1).cumsum(1).flip(1) if reverse else x.float().cumsum(1)


def test_chunk_global_cumsum() -> None:
    check(chunk_global_cumsum, cumsum, {"x": "B T H D", "reverse": FLAG}, backward=False)


def test_chunk_local_cumsum() -> None:
    check(
        chunk_local_cumsum,
        lambda x, size, reverse: torch.cat([cumsum(part, reverse) for part in x.split(size, 1)], 1),
        {"x": "B T H", "size": Choice(16, 64), "reverse": FLAG},
        backward=False,
    )


def test_mean_pooling() -> None:
    check(
        mean_pooling,
        lambda x, size: torch.stack([part.mean(1) for part in x.split(size, 1)], 1),
        {"x": "B T H D", "size": Choice(16, 64)},
    )


# --- Losses and products --------------------------------------------------------------------------


def test_logsumexp() -> None:
    check(logsumexp_fwd, lambda x: x.float().logsumexp(-1), {"x": "B T D"}, backward=False)


def test_matmul() -> None:
    check(matmul, torch.matmul, {"a": "B M K", "b": "K N"}, backward=False)


SMOOTHING = Choice(0.0, 0.1)


def test_cross_entropy() -> None:
    def reference(x: T, target: T, smoothing: float) -> T:
        return F.cross_entropy(
            x.float(), target, ignore_index=0, reduction="none", label_smoothing=smoothing
        )

    check(
        lambda x, target, smoothing: cross_entropy_loss(x, target, smoothing, ignore_index=0)[0],
        reference,
        {"x": "N V", "target": Index("N", "V"), "smoothing": SMOOTHING},
    )


def test_fused_linear_cross_entropy() -> None:
    def reference(x: T, target: T, w: T, b: T, ignored: int, smoothing: float) -> T:
        return F.cross_entropy(F.linear(x, w, b).float(), target, label_smoothing=smoothing)

    shapes = {"x": "N H", "target": Index("N", "V"), "w": "V H", "b": "V"}
    options = {"ignored": -100, "smoothing": SMOOTHING}
    check(fused_linear_cross_entropy_loss, reference, shapes | options)


def test_fused_kl_div() -> None:
    def reference(x: T, y: T, w: T, u: T) -> T:
        log_q, log_p = (F.linear(*pair).float().log_softmax(-1) for pair in [(x, w), (y, u)])
        return F.kl_div(log_q, log_p, reduction="batchmean", log_target=True)

    shapes = {"x": "N H", "y": Tensor("N H", grad=False), "w": "V H"}
    check(fused_kl_div_loss, reference, shapes | {"u": Tensor("V H", grad=False)})


# --- Attention and its linear forms ---------------------------------------------------------------

# Past two chunks of 64 steps, and past one block of 64 in a head. More would only be slower.
DIMS = {"B": range(1, 3), "T": range(1, 141), "H": range(1, 4)} | dict.fromkeys("KV", range(1, 81))
# chunk_bwd_dv asserts these for 16 bits.
EVEN = DIMS | dict.fromkeys("KV", range(2, 81, 2))
QKV = {"q": "B T H K", "k": "B T H K", "v": "B T H V"}
STATE = {"state": Tensor("B H K V", "f32")}
BETA = {"beta": Tensor("B T H", min=0, max=1)}


def log_decay(shape: str) -> Tensor:
    return Tensor(shape, min=-5, max=0)


def recurrence(
    q: T, k: T, v: T, state: T, g: T | None = None, beta: T | None = None, from_end: bool = False
) -> Any:
    """S = exp(g) S + k u' and o = S' q / sqrt(K). u is v, or for the delta rule beta (v - S' k).

    This is its parallel form: a decay is exp(G[t] - G[s]), where G is the running sum of g. fla
    takes the gradient of G as q dq - k dk, whose terms cancel. Here it comes the same way, through
    a factor of 1. chunk_gla takes a running sum as the whole less the rest, as `from_end` does.
    """
    g = torch.zeros(q.shape[:3]) if g is None else g
    q, k, u, g = (x.float().reshape(*q.shape[:3], -1).transpose(1, 2) for x in (q, k, v, g))
    moving = g.sum(2, keepdim=True) - g.flip(2).cumsum(2).flip(2) + g if from_end else g.cumsum(2)
    total = moving.detach()
    one = (moving - total).exp()
    keys = k / one
    future = torch.ones(q.shape[2], q.shape[2], dtype=torch.bool).triu(1)[..., None]
    decay = (total[:, :, :, None] - total[:, :, None]).masked_fill(future, -math.inf).exp()

    def read(x: T) -> tuple[T, T]:
        """What x reads of the first state, and its weights for the steps so far."""
        x = x * one
        if g.shape[-1] == 1:
            return x * total.exp() @ state, x @ keys.mT * decay[..., 0]
        return x * total.exp() @ state, (x[:, :, :, None] * keys[:, :, None] * decay).sum(-1)

    if beta is not None:
        beta = beta.float().mT[..., None]
        old, weights = read(k)
        u = torch.linalg.solve_triangular(
            beta * weights, beta * (u - old), upper=False, unitriangular=True
        )
    old, weights = read(q * q.shape[-1] ** -0.5)
    last = total[:, :, -1:].mT.exp() * state + (keys * decay[:, :, -1]).mT @ u
    return (old + weights @ u).transpose(1, 2), last * one[:, :, -1:].mT


def with_state(op: Any, **options: Any) -> Any:
    return lambda q, k, v, state, *rest: op(
        q, k, v, *rest, initial_state=state, output_final_state=True, **options
    )


def dims_of(form: str) -> dict[str, range]:
    return EVEN if form == "chunk" else DIMS


forms = for_each("form", "fused_recurrent", "chunk")


@forms
def test_linear_attn(form: str) -> None:
    kernel = with_state(getattr(ops, f"{form}_linear_attn"), normalize=False)
    check(kernel, recurrence, QKV | STATE, dims=dims_of(form))


@forms
def test_retention(form: str) -> None:
    def reference(q: T, k: T, v: T, state: T) -> Any:
        g = torch.log1p(-(2 ** (-5.0 - torch.arange(q.shape[2]))))
        return recurrence(q, k, v, state, g.expand(q.shape[:3]))

    check(with_state(getattr(ops, f"{form}_retention")), reference, QKV | STATE, dims=dims_of(form))


@forms
def test_simple_gla(form: str) -> None:
    shapes = QKV | STATE | {"g": log_decay("B T H")}
    check(with_state(getattr(ops, f"{form}_simple_gla")), recurrence, shapes, dims=dims_of(form))


PER_KEY = QKV | STATE | {"g": log_decay("B T H K")}


def test_fused_recurrent_gla() -> None:
    check(with_state(ops.fused_recurrent_gla), recurrence, PER_KEY, dims=DIMS)


@has_fault("fla_chunk_gla_small")
def test_chunk_gla(narrow: bool) -> None:
    dims = DIMS | {"V": range(9 if narrow else 1, 81)}
    kernel, reference = with_state(ops.chunk_gla), functools.partial(recurrence, from_end=True)
    check(kernel, reference, PER_KEY, dims=dims, dtypes="bf16")
    # In f32, the rounding of large early steps shows in the gradient of g at small late ones.
    shapes = PER_KEY | {"g": Tensor("B T H K", min=-5, max=0, grad=False)}
    check(kernel, recurrence, shapes, dims=dims, dtypes="f32")


def delta_rule(q: T, k: T, v: T, state: T, beta: T) -> Any:
    return recurrence(unit(q), unit(k), v, state, None, beta)


@has_fault("fla_delta_rule_state")
def test_fused_recurrent_delta_rule(narrow: bool) -> None:
    kernel = with_state(ops.fused_recurrent_delta_rule, use_qk_l2norm_in_kernel=True)
    state = Tensor("B H K V", "f32", layouts="contiguous" if narrow else None)
    dims = DIMS | {"K": range(2, 81)}  # see test_l2norm
    check(kernel, delta_rule, QKV | {"state": state} | BETA, dims=dims)


def test_chunk_delta_rule() -> None:
    kernel = with_state(ops.chunk_delta_rule, use_qk_l2norm_in_kernel=True)
    check(kernel, delta_rule, QKV | STATE | BETA, dims=EVEN, dtypes="bf16")  # it refuses f32


def test_chunk_gated_delta_rule() -> None:
    check(
        with_state(ops.chunk_gated_delta_rule, use_qk_l2norm_in_kernel=True),
        lambda q, k, *rest: recurrence(unit(q), unit(k), *rest),
        QKV | STATE | {"g": log_decay("B T H")} | BETA,
        dims=EVEN,
    )


@forms
def test_hgrn(form: str) -> None:
    shapes = {"x": "B T D", "g": log_decay("B T D"), "state": Tensor("B D", "f32"), "final": True}
    check(
        getattr(hgrn, f"{form}_hgrn"),
        naive_recurrent_hgrn,
        shapes,
        dims={"B": DIMS["B"], "T": range(1, 301)},
    )


def attention(q: T, k: T, v: T, g: T | None = None) -> T:
    q, k, v = (x.repeat_interleave(q.shape[2] // x.shape[2], 2).transpose(1, 2) for x in (q, k, v))
    scores = q @ k.mT * q.shape[-1] ** -0.5
    if g is not None:
        total = g.float().cumsum(1).mT
        scores = scores + (total[..., None] - total[..., None, :])
    future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    return (scores.masked_fill(future, -math.inf).softmax(-1).to(v.dtype) @ v).transpose(1, 2)


def test_parallel_attn() -> None:
    check(ops.parallel_attn, attention, QKV | {"q": "B T G*H K"}, dims=DIMS | {"G": range(1, 4)})


def test_forgetting_attn() -> None:
    check(ops.parallel_forgetting_attn, attention, QKV | {"g": log_decay("B T H")}, dims=DIMS)
