"""Norms, rope, attention and distances, with their gradients."""

from typing import Any

from kerf.pytorch.definition import Case, defines, gradients, require
from kerf.pytorch.expression import Expression, F, aten, literal, torch

AFFINE = "has_weight has_bias"


def layer_norm(case: Case, x: Any, weight: Any, bias: Any) -> Any:
    return torch.layer_norm(x, x.shape[case.axis :], weight, bias, case.eps)


def rms_norm(case: Case, x: Any, weight: Any, bias: Any) -> Any:
    return F.rms_norm(x, x.shape[case.axis :], weight, case.eps)


def group_norm(case: Case, x: Any, weight: Any, bias: Any) -> Any:
    require(all(case.size))  # newer versions state that
    return torch.group_norm(x, case.groups, weight, bias, case.eps)


def batch_norm(case: Case, x: Any, weight: Any, bias: Any) -> Any:
    """It updates the running statistics in place, which the backward op has as inputs."""
    case.refuse_empty("input")
    running = [case["running_mean"], case["running_var"]]
    if "momentum" not in case.params:
        running = [each.clone() for each in running]
    momentum = case.params.get("momentum", 0.0)
    return torch.batch_norm(x, weight, bias, *running, case.training, momentum, case.eps, False)


def instance_norm(case: Case, x: Any, weight: Any, bias: Any) -> Any:
    return torch.instance_norm(x, weight, bias, None, None, True, 0.0, case.eps, False)


NORMS = {
    norm.__name__: norm for norm in (layer_norm, rms_norm, group_norm, batch_norm, instance_norm)
}


@defines("layer_norm", f"axis {AFFINE}", validates="weight bias")
@defines("rms_norm", "axis has_weight", validates="weight")
@defines("group_norm", AFFINE, validates="weight bias")
@defines("batch_norm", f"{AFFINE} training momentum")
@defines("instance_norm", AFFINE)
def forward(case: Case) -> Any:
    return NORMS[case.op](case, case["input"], case.optional("weight"), case.optional("bias"))


@defines("layer_norm_backward", f"axis {AFFINE}")
@defines("rms_norm_backward", "axis has_weight")
@defines("group_norm_backward instance_norm_backward", AFFINE)
@defines("batch_norm_backward", f"{AFFINE} training")
def backward(case: Case) -> Any:
    case.refuse_empty("input")
    weight, bias = case.optional("weight"), case.optional("bias")
    result = NORMS[case.op.removesuffix("_backward")](case, case["input"], weight, bias)
    variables = {"input": case["input"]}
    if weight is not None:
        variables["weight"] = weight
    if bias is not None:
        variables["bias"] = torch.zeros(case["grad_bias"].shape, dtype=case.dtype("input"))
    found = gradients(result, variables, case)
    if weight is None and bias is not None:
        return Expression(f"(lambda found: (found[0], None, found[1]))({literal(found)})")
    return found


@defines("rope", "unrotated")
def rope(case: Case) -> Any:
    """As a product of complex numbers."""
    x, pairs, interleaved = case["input"], case.pairs, case.mode == "interleaved"
    wide = torch.promote_types(case.dtype("input"), torch.float32)
    halves = x[..., : 2 * pairs].unflatten(-1, (pairs, 2) if interleaved else (2, pairs)).to(wide)
    halves = halves if interleaved else halves.mT
    angles = torch.complex(case["cos"].to(wide), case["sin"].to(wide))
    turned = torch.view_as_real(torch.complex(halves[..., 0], halves[..., 1]) * angles)
    turned = (turned if interleaved else turned.mT).flatten(-2).to(case.dtype("input"))
    return torch.cat([turned, x[..., 2 * pairs :]], -1)


@defines("scaled_dot_product_attention", "group scale mask causal")
def attention(case: Case) -> Any:
    require(not case.causal or case.mask == "none")
    return F.scaled_dot_product_attention(
        *(case[name] for name in ("query", "key", "value")),
        attn_mask=None if case.mask == "none" else case[f"{case.mask}_mask"],
        is_causal=case.causal,
        scale=case.scale or None,
        enable_gqa=case.group > 1,
    )


@defines("scaled_dot_product_attention_backward", "group scale mask causal")
def attention_backward(case: Case) -> Any:
    for name in ("query", "key", "value"):
        case.refuse_empty(name)
    return gradients(
        attention(case), {name: case[name] for name in ("query", "key", "value")}, case
    )


@defines("pdist", "p", dtypes="f64 f32")
def pdist(case: Case) -> Any:
    return torch.pdist(case["input"], float(case.p))


@defines("cdist", "p", dtypes="f64 f32")
def cdist(case: Case) -> Any:
    return torch.cdist(case["x1"], case["x2"], float(case.p))


@defines("cdist_backward", "p", dtypes="f64 f32")
def cdist_backward(case: Case) -> Any:
    arguments = case["grad_output"], case["x1"], case["x2"], float(case.p), case["output"]
    return aten._cdist_backward(*arguments)
