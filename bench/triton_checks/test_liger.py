"""Liger-Kernel's ops against their definitions in PyTorch. README.md has the outcomes.

Liger's README lists "in-place replacement" among its techniques. `inplace` names where it does so.
"""

import functools
import math
from typing import Any, TypeAlias

import torch
import torch.nn.functional as F
from common import check, has_fault
from kerf import Choice, Index, Number, Size, Tensor
from liger_kernel.ops import fused_ce_tvd, fused_moe, mlp, rope, swiglu
from liger_kernel.ops.experimental import embedding, mm_int8int2
from liger_kernel.ops.grpo_loss import fused_selective_log_softmax
from liger_kernel.transformers import functional as liger
from liger_kernel.transformers import liger_llama4_text_rotary_pos_emb
from liger_kernel.transformers.grpo_loss import triton_grpo_loss

T: TypeAlias = torch.Tensor
EPS = Choice(1e-6, 1e-5)
WITH_F16 = "f32 bf16 f16"
IGNORED = 0  # as ignore_index, so that an Index holds it often


# --- Activations ----------------------------------------------------------------------------------


def test_swiglu() -> None:
    shapes = {"a": "B T H", "b": "B T H"}
    check(liger.liger_swiglu, lambda a, b: F.silu(a) * b, shapes, dtypes=WITH_F16, inplace="a b")


@has_fault("liger_gate_up_shape")
def test_swiglu_fused_gate_up(narrow: bool) -> None:
    def reference(y: T) -> T:
        gate, up = y.chunk(2, -1)
        return F.silu(gate) * up

    shapes = {"y": "T 2*H" if narrow else "B T 2*H"}
    check(swiglu.LigerFusedGateUpSiLUMulFunction.apply, reference, shapes)


def test_geglu() -> None:
    check(
        liger.liger_geglu,
        lambda a, b: F.gelu(a, approximate="tanh") * b,
        {"a": "B T H", "b": "B T H"},
        dtypes=WITH_F16,
        inplace="a b",
    )


def test_relu_squared() -> None:
    check(liger.liger_relu_squared, lambda x: F.relu(x).square(), {"x": "B T H"}, dtypes=WITH_F16)


def test_softmax() -> None:
    check(liger.liger_softmax, lambda x: F.softmax(x, -1), {"x": "B T H"}, dtypes=WITH_F16)


def test_sparsemax() -> None:
    def reference(x: T, dim: int) -> T:
        x = x.transpose(dim, -1).float()
        x = x - x.amax(-1, keepdim=True).detach()
        ordered = x.sort(-1, descending=True).values
        thresholds = (ordered.cumsum(-1) - 1) / torch.arange(1, x.shape[-1] + 1)
        support = (ordered > thresholds).sum(-1, keepdim=True)
        return F.relu(x - thresholds.gather(-1, support - 1)).transpose(dim, -1)

    check(liger.liger_sparsemax, reference, {"x": "B T H", "dim": Choice(-1, 1, 0)})


def test_dyt() -> None:
    check(
        liger.liger_dyt,
        lambda x, alpha, gamma, beta: gamma * torch.tanh(alpha * x) + beta,
        {"x": "B T H", "alpha": "1", "gamma": "H", "beta": "H"},
    )


# --- Norms ----------------------------------------------------------------------------------------


def normalized(x: T, eps: float) -> T:
    x = x.float()
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps)


def rms_norm(x: T, w: T, eps: float, offset: float = 0.0, casting: str = "llama") -> T:
    return normalized(x, eps) * (offset + w.float())


# With in_place=True, the default, these write over the incoming gradient, as their docstrings say.
RMS_OPTIONS = {"eps": EPS, "offset": Choice(0.0, 1.0), "casting": Choice("llama", "gemma")}


def test_rms_norm() -> None:
    check(
        liger.liger_rms_norm,
        rms_norm,
        {"x": "B T H", "w": "H", **RMS_OPTIONS},
        dtypes=WITH_F16,
        inplace="grad",
    )


def test_fused_add_rms_norm() -> None:
    check(
        liger.liger_fused_add_rms_norm,
        lambda x, r, *rest: (rms_norm(x + r, *rest), x + r),
        {"x": "B T H", "r": "B T H", "w": "H", **RMS_OPTIONS},
        inplace="grad",
    )


def test_modulated_rms_norm() -> None:
    def reference(x: T, w: T, scale: T, shift: T, *options: Any) -> T:
        return (1 + scale[:, None]) * rms_norm(x, w, *options) + shift[:, None]

    shapes = {"x": "B T H", "w": "H", "scale": "B H", "shift": "B H", **RMS_OPTIONS}
    check(liger.liger_modulated_rms_norm, reference, shapes, inplace="grad")


def test_layer_norm() -> None:
    check(
        liger.liger_layer_norm,
        lambda x, w, b, eps: F.layer_norm(x, w.shape, w, b, eps),
        {"x": "B T H", "w": "H", "b": "H", "eps": EPS},
        dtypes=WITH_F16,
    )


@has_fault("liger_group_norm_variance", "liger_group_norm_16_bits")
def test_group_norm(narrow: bool) -> None:
    x, eps = (Tensor("B G*C H", min=-2, max=2), 1.0) if narrow else ("B G*C H", EPS)
    check(
        liger.liger_group_norm,
        lambda x, w, b, channels, groups, eps: torch.group_norm(x, groups, w, b, eps),
        {"x": x, "w": "G*C", "b": "G*C", "channels": Size("G*C"), "groups": Size("G"), "eps": eps},
        dtypes="f32" if narrow else "f32 bf16",
    )


def test_poly_norm() -> None:
    def reference(x: T, w: T, b: T, eps: float) -> T:
        return b + sum(w[3 - power] * normalized(x.float() ** power, eps) for power in (3, 2, 1))

    shapes = {"x": "B T H", "w": "3", "b": "", "eps": EPS}
    check(liger.liger_poly_norm, reference, shapes, inplace="grad")


def test_attn_res() -> None:
    def reference(v: T, query: T, w: T, eps: float) -> T:
        scores = (rms_norm(v, w, eps) * query).sum(-1, keepdim=True)
        return (scores.softmax(0) * v).sum(0)

    shapes = {"v": "N B T D", "query": "D", "w": "D", "eps": EPS}
    # "N is small (≤16 blocks)", says ops/attn_res.py.
    check(liger.liger_attn_res, reference, shapes, dims={"N": range(1, 17)})


# --- Rotary embeddings ----------------------------------------------------------------------------


def table(shape: str) -> Tensor:
    return Tensor(shape, min=-1, max=1, grad=False)


def twice(half: T) -> T:
    return torch.cat([half, half], -1)


def rotated(x: T, cos: T, sin: T) -> T:
    """The tables hold each angle once. The rest of a longer head stays as it is."""
    half = cos.shape[-1]
    a, b, rest = x[..., :half], x[..., half : 2 * half], x[..., 2 * half :]
    return torch.cat([a * cos - b * sin, b * cos + a * sin, rest], -1)


def test_rope() -> None:
    check(
        lambda q, k, cos, sin: liger.liger_rope(q, k, twice(cos), twice(sin)),
        lambda q, k, cos, sin: [rotated(x, cos[:, None], sin[:, None]) for x in (q, k)],
        {"q": "B HQ T 2*D", "k": "B HK T 2*D", "cos": table("B T D"), "sin": table("B T D")},
        inplace="q k grad",  # LigerStridedRopeFunction's docstring says that this one writes them
    )


def test_strided_rope() -> None:
    check(
        rope.LigerStridedRopeFunction.apply,
        lambda q, k, cos, sin: [rotated(x, cos[:, None, None], sin[:, None, None]) for x in (q, k)],
        {"q": "T B HQ 2*D+P", "k": "T B HK 2*D+P", "cos": table("T D"), "sin": table("T D")},
        dims={"P": range(0, 65, 2)},
    )


def test_qwen2vl_mrope() -> None:
    def kernel(q: T, k: T, cos: T, sin: T, *sections: int) -> Any:
        return liger.liger_qwen2vl_mrope(q, k, twice(cos), twice(sin), sections)

    def reference(q: T, k: T, cos: T, sin: T, *sections: int) -> Any:
        cos, sin = (
            torch.cat([part[i] for i, part in enumerate(each.split(sections, -1))], -1)
            for each in (cos, sin)
        )
        return [rotated(x, cos[:, None], sin[:, None]) for x in (q, k)]

    shapes = {"q": "B HQ T 2*(X+Y+Z)", "k": "B HK T 2*(X+Y+Z)"}
    tables = {"cos": table("3 B T X+Y+Z"), "sin": table("3 B T X+Y+Z")}
    sections = {"time": Size("X"), "height": Size("Y"), "width": Size("Z")}
    check(kernel, reference, shapes | tables | sections, inplace="q k grad")


@has_fault("liger_llama4_rope_one_token")
def test_llama4_rope(narrow: bool) -> None:
    def kernel(q: T, k: T, cos: T, sin: T) -> Any:
        return liger_llama4_text_rotary_pos_emb(q, k, torch.complex(cos, sin))

    def turn(x: T, cos: T, sin: T) -> T:
        a, b = x[..., ::2], x[..., 1::2]
        return torch.stack([a * cos - b * sin, b * cos + a * sin], -1).flatten(-2)

    angles = Tensor("T D", "f32", min=-1, max=1, grad=False)
    check(
        kernel,
        lambda q, k, cos, sin: [turn(x, cos[:, None], sin[:, None]) for x in (q, k)],
        {"q": "B T HQ 2*D", "k": "B T HK 2*D", "cos": angles, "sin": angles},
        dims={"T": range(2 if narrow else 1, 71)},
        inplace="q k grad",
    )


# --- Losses ---------------------------------------------------------------------------------------

LOG_P = Tensor("N V", min=-30, max=0)
TARGET_LOG_P = Tensor("N V", min=-30, max=0, grad=False)
TARGET_P = Tensor("N V", min=0, max=1, grad=False)
LABELS = Index("N", "V")
# Without it the fused linear losses add up their chunks in 16 bits, as their docstrings say.
ACCUMULATOR = torch.float32


def cross_entropy(
    x: T, target: T, reduction: str, smoothing: float, z_scale: float, cap: float | None
) -> T:
    x = x.float() if cap is None else cap * torch.tanh(x.float() / cap)
    loss = F.cross_entropy(
        x, target, ignore_index=IGNORED, reduction="none", label_smoothing=smoothing
    )
    counts = target != IGNORED
    loss = loss + z_scale * x.logsumexp(-1).square() * counts
    if reduction == "none":
        return loss
    return loss.sum() / (counts.sum().clamp(min=1) if reduction == "mean" else 1)


def loss_options(reduction: str, smoothing: float, z_scale: float, cap: float | None) -> Any:
    return {"ignore_index": IGNORED, "reduction": reduction, "softcap": cap} | {
        "label_smoothing": smoothing,
        "lse_square_scale": z_scale,
    }


LOSS_OPTIONS = {
    "reduction": Choice("mean", "sum", "none"),
    "smoothing": Choice(0.0, 0.1),
    "z_scale": Choice(0.0, 1e-4),
    "cap": Choice(None, 30.0),
}


@has_fault("liger_cross_entropy_strided")
def test_cross_entropy(narrow: bool) -> None:
    check(
        lambda x, target, *rest: liger.liger_cross_entropy(x, target, **loss_options(*rest)),
        cross_entropy,
        {"x": Tensor("N V", layouts="rows" if narrow else None), "target": LABELS, **LOSS_OPTIONS},
        inplace="x",
    )


def test_weighted_cross_entropy() -> None:
    def called(function: Any) -> Any:
        return lambda x, target, w, reduction, smoothing: function(
            x, target, w, reduction=reduction, label_smoothing=smoothing
        )

    shapes = {"x": Tensor("N V", layouts="rows"), "target": LABELS}  # see test_cross_entropy
    shapes["w"] = Tensor("V", min=0.1, max=10, grad=False)
    options = {name: LOSS_OPTIONS[name] for name in ("reduction", "smoothing")}
    check(called(liger.liger_cross_entropy), called(F.cross_entropy), shapes | options, inplace="x")


def test_fused_linear_cross_entropy() -> None:
    def kernel(x: T, w: T, target: T, b: T, *options: Any) -> T:
        return liger.liger_fused_linear_cross_entropy(
            x, w, target, b, accum_dtype=ACCUMULATOR, **loss_options(*options)
        )

    check(
        kernel,
        lambda x, w, target, b, *options: cross_entropy(F.linear(x, w, b), target, *options),
        {"x": "N H", "w": "V H", "target": LABELS, "b": "V", **LOSS_OPTIONS},
    )


def reduced(loss: T, reduction: str) -> T:
    divisor = {"sum": 1, "batchmean": len(loss), "mean": loss.numel()}
    return loss if reduction == "none" else loss.sum() / divisor[reduction]


REDUCTION = Choice("batchmean", "sum", "mean", "none")


def test_kl_div() -> None:
    def reference(x: T, p: T, reduction: str) -> T:
        x, p = x.float(), p.float()
        return reduced(p * (p.clamp(min=1e-10).log() - x), reduction)

    check(
        lambda x, p, reduction: liger.liger_kl_div(x, p, reduction=reduction),
        reference,
        {"x": LOG_P, "p": TARGET_P, "reduction": REDUCTION},
    )


def test_tvd() -> None:
    check(
        lambda p, q, reduction: liger.liger_tvd(p, q, reduction=reduction),
        lambda p, q, reduction: reduced((p - q).abs().float() / 2, reduction),
        {"p": Tensor("N V", min=0, max=1), "q": TARGET_P, "reduction": REDUCTION},
    )


def jsd(log_q: T, log_p: T, labels: T, beta: float) -> T:
    log_q, log_p = log_q.float(), log_p.float()
    p, q = log_p.exp(), log_q.exp()
    if beta in (0, 1):
        loss = q * (log_q - log_p) if beta else p * (log_p - log_q)
    else:
        log_m = torch.logaddexp(log_p + math.log(beta), log_q + math.log(1 - beta))
        loss = beta * p * (log_p - log_m) + (1 - beta) * q * (log_q - log_m)
    counts = labels != IGNORED
    return (loss * counts[:, None]).sum() / counts.sum().clamp(min=1)


BETA = Choice(0.5, 0.1, 0.0, 1.0)


def test_jsd() -> None:
    check(
        lambda *arguments: liger.liger_jsd(*arguments, IGNORED),
        jsd,
        {"log_q": LOG_P, "log_p": TARGET_LOG_P, "labels": LABELS, "beta": BETA},
    )


def log_softmax_of(x: T, w: T, temperature: float) -> T:
    return (F.linear(x, w).float() / temperature).log_softmax(-1)


TEMPERATURE = Choice(1.0, 2.0)


@has_fault("liger_fused_linear_jsd_underflow")
def test_fused_linear_jsd(narrow: bool) -> None:
    def reference(x: T, w: T, y: T, u: T, labels: T, beta: float, _: int, heat: float) -> T:
        return jsd(log_softmax_of(x, w, heat), log_softmax_of(y, u, heat), labels, beta)

    student = {"x": "N H", "w": "V H"}
    ends: Any = {"min": -1, "max": 1} if narrow else {}
    teacher = {"y": Tensor("N 32", grad=False, **ends), "u": Tensor("V 32", grad=False, **ends)}
    options = {"labels": LABELS, "beta": BETA, "ignored": IGNORED, "heat": TEMPERATURE}
    kernel = functools.partial(liger.liger_fused_linear_jsd, accum_dtype=ACCUMULATOR)
    check(kernel, reference, student | teacher | options)


@has_fault("liger_fused_linear_kl_div_nan")
def test_fused_linear_kl_div(narrow: bool) -> None:
    def kernel(x: T, w: T, teacher: T, reduction: str, heat: float) -> T:
        p = teacher.float().softmax(-1)  # its docstring expects probabilities
        return liger.liger_fused_linear_kl_div(
            x, w, p, reduction=reduction, temperature=heat, accum_dtype=ACCUMULATOR
        )

    def reference(x: T, w: T, teacher: T, reduction: str, heat: float) -> T:
        p = teacher.float().softmax(-1)
        return reduced(p * (p.clamp(min=1e-10).log() - log_softmax_of(x, w, heat)), reduction)

    teacher = Tensor("N V", min=-30, max=30, grad=False) if narrow else Tensor("N V", grad=False)
    shapes = {"x": "N H", "w": "V H", "teacher": teacher}
    options = {"reduction": Choice("batchmean", "sum", "mean"), "heat": TEMPERATURE}
    check(kernel, reference, shapes | options)


def test_fused_ce_tvd() -> None:
    def reference(student: T, teacher: T, target: T, ignored: int) -> tuple[T, T]:
        student, teacher = student.float(), teacher.float()
        distance = (student.softmax(-1) - teacher.softmax(-1)).abs().sum(-1) / 2
        loss = F.cross_entropy(student, target, ignore_index=ignored, reduction="none")
        return loss, distance * (target != ignored)

    shapes = {"student": "N V", "teacher": Tensor("N V", grad=False), "target": LABELS}
    check(fused_ce_tvd.LigerFusedCETVDFunction.apply, reference, shapes | {"ignored": IGNORED})


def selective_log_softmax(logits: T, ids: T, temperature: float) -> T:
    log_p = (logits[:, :-1].float() / temperature).log_softmax(-1)
    return log_p.gather(-1, ids[..., None])[..., 0]


def test_selective_log_softmax() -> None:
    check(
        fused_selective_log_softmax,
        selective_log_softmax,
        {"logits": "B T+1 V", "ids": Index("B T", "V"), "temperature": Number(0.5, 2)},
        layouts="contiguous",  # it asserts so
        backward=False,  # it runs under torch.no_grad
    )


def test_grpo_loss() -> None:
    def kernel(logits: T, old: T, ref: T, ids: T, advantages: T) -> T:
        return triton_grpo_loss(logits, old, ref, ids, advantages, inplace=False)[0]

    def reference(logits: T, old: T, ref: T, ids: T, advantages: T) -> T:
        log_p = selective_log_softmax(logits, ids, 0.9)
        ratio, gain = (log_p - old).exp(), advantages[:, None]
        loss = -torch.minimum(ratio * gain, ratio.clamp(1 - 0.2, 1 + 0.4) * gain)
        return loss + 0.04 * ((ref - log_p).exp() - (ref - log_p) - 1)

    log_p = Tensor("B T", "f32", min=-30, max=0, grad=False)
    logits = Tensor("B T+1 V", min=-20, max=20)  # so that exp(ref - log_p) is finite
    shapes = {"logits": logits, "old": log_p, "ref": log_p, "ids": Index("B T", "V")}
    shapes["advantages"] = Tensor("B", "f32", grad=False)
    check(kernel, reference, shapes, layouts="contiguous")  # it asserts so


# --- Attention, products and the rest -------------------------------------------------------------


@has_fault("liger_neighborhood_small")
def test_neighborhood_attention(narrow: bool) -> None:
    def reference(q: T, k: T, v: T, window: int, dilation: int) -> T:
        places = torch.arange(q.shape[-2])
        apart = (places[:, None] - places).abs()
        near = (apart <= window // 2 * dilation) & (apart % dilation == 0)
        scores = q @ k.mT * q.shape[-1] ** -0.5
        return scores.masked_fill(~near, -math.inf).softmax(-1) @ v

    shapes = dict.fromkeys("qkv", "B H T D")
    options = {"window": Choice(3, 7), "dilation": Choice(1, 2)}
    dims = {"D": range(9 if narrow else 1, 200)}
    check(liger.liger_fused_neighborhood_attention, reference, shapes | options, dims=dims)


def test_multi_token_attention() -> None:
    def reference(scores: T, w: T, b: T, stride: int, padding: int) -> T:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
        p = scores.masked_fill(future, -math.inf).softmax(-1)
        return F.conv2d(F.pad(p, (padding, padding, 2 * padding, 0)), w, b).tril()

    shapes = {"scores": "B C L L", "w": "O C 2*P+1 2*P+1", "b": "O"}
    options = {"stride": 1, "padding": Size("P")}
    check(liger.liger_multi_token_attention, reference, shapes | options, dims={"P": range(3)})


def test_mlp() -> None:
    def kernel(*arguments: T) -> T:
        y = mlp.LigerMLPFunction.apply(*arguments)
        if y.requires_grad:
            y.register_hook(lambda grad: grad.clone(memory_format=torch.contiguous_format))
        return y

    check(
        kernel,
        lambda x, gate, up, down: F.linear(F.silu(F.linear(x, gate)) * F.linear(x, up), down),
        {"x": "B T H", "gate": "I H", "up": "I H", "down": "H I"},
        # It refuses strides and addresses that are no multiples of 16 bytes, and says so. That
        # holds for the incoming gradient too.
        dims=dict.fromkeys("HI", range(8, 1025, 8)),
        layouts="contiguous",
        align=16,
    )


def test_fused_moe() -> None:
    def chosen(first: T, weights: T, experts: int) -> T:
        """Distinct experts for each token, as top-k gives."""
        return ((first[:, None] + torch.arange(weights.shape[1])) % experts).int()

    def kernel(x: T, gate_up: T, down: T, first: T, weights: T) -> T:
        index = chosen(first, weights, len(down))
        return fused_moe.LigerFusedMoEFunction.apply(x, gate_up, down, index, weights)

    def reference(x: T, gate_up: T, down: T, first: T, weights: T) -> T:
        index = chosen(first, weights, len(down)).long()
        gate, up = torch.einsum("th,tkih->tki", x, gate_up[index]).chunk(2, -1)
        return torch.einsum("tki,tkhi->th", F.silu(gate) * up * weights[..., None], down[index])

    shapes = {"x": "T H", "gate_up": "E 2*I H", "down": "E H I"}
    routes = {"first": Index("T", "E"), "weights": Tensor("T K", min=0, max=1)}
    dims = {"E": range(1, 17), "K": range(1, 5)}
    check(kernel, reference, shapes | routes, dims=dims, where="K <= E")


STREAMS = {"S": range(2, 17)}  # "Recommended range: [2, 16]", says LigerMHC's docstring
POWERS_OF_TWO = {"S": [2, 4, 8]}


def test_mhc_pre() -> None:
    check(
        liger.liger_mhc_pre,
        lambda x, pre: (pre[..., None] * x).sum(-2),
        {"x": "B T S C", "pre": Tensor("B T S", "f32")},
        dims=STREAMS,
    )


@has_fault("liger_mhc_streams")
def test_mhc_post_res(narrow: bool) -> None:
    check(
        liger.liger_mhc_post_res,
        lambda x, f, post, res: res @ x.float() + post[..., None] * f[..., None, :],
        {"x": "B T S C", "f": "B T C"}
        | {"post": Tensor("B T S", "f32"), "res": Tensor("B T S S", "f32")},
        dims=POWERS_OF_TWO if narrow else STREAMS,
    )


@has_fault("liger_mhc_streams")
def test_mhc_coeffs(narrow: bool) -> None:
    def reference(x: T, phi: T, b: T, *alphas: T) -> tuple[T, T, T]:
        streams = x.shape[-2]
        parts = [streams, streams, streams * streams]
        mixes = (normalized(x.flatten(-2), 1e-6) @ phi.float()).split(parts, -1)
        pre, post, res = map(torch.addcmul, b.split(parts), mixes, alphas)
        res = res.unflatten(-1, (streams, streams)).softmax(-1) + 1e-6
        for axis in (-2, -1, -2, -1, -2):
            res = res / (res.sum(axis, keepdim=True) + 1e-6)
        return pre.sigmoid(), 2 * post.sigmoid(), res

    shapes = {"x": "T S C", "phi": "S*C S*S+2*S", "b": Tensor("S*S+2*S", "f32")}
    alphas = dict.fromkeys(["pre", "post", "res"], Tensor("", "f32"))
    check(
        lambda *arguments: liger.liger_mhc_coeffs(*arguments, allow_fp32=True, tmax=3),
        reference,
        shapes | alphas,
        dims=POWERS_OF_TWO if narrow else STREAMS,
    )


def test_embedding() -> None:
    check(
        embedding.LigerEmbeddingFunction.apply,
        lambda rows, ids: F.embedding(ids, rows),
        {"rows": "V H", "ids": Index("B T", "V")},
    )


def test_matmul_int8_int2() -> None:
    def reference(a: T, packed: T) -> T:
        weights = torch.cat([(packed >> shift & 3).int() - 1 for shift in (0, 2, 4, 6)])
        return a.int() @ weights

    check(
        mm_int8int2.matmul,
        reference,
        {"a": Tensor("M 4*K", layouts="contiguous"), "packed": Tensor("K N", "u8")},
        dims={"K": range(32, 257, 32)},  # it asserts a multiple of its block
        dtypes="i8",
        backward=False,
    )
