"""Norms, rope, attention and distances, with their gradients, against PyTorch."""

from other_dtypes import register_stretched
from pytorch import torch_computes
from torch_reductions import IN_BF16

ATTENDED = ("query", "key", "value")
# Version 1.13 rounds steps of these to bf16, and the bound for that judges too few cases.
WIDENED = {"layer_norm", "group_norm", "group_norm_backward"}


def operands(case):
    """The input, and those of the weight and the bias that the case uses."""
    tensors = {"input": case["input"], "weight": case["weight"] if case.has_weight else None}
    if case.description["params"].get("has_bias"):
        tensors["bias"] = case["bias"] if "bias" in case.arrays else case["grad_bias"].zero_()
    return tensors


def layer_norm(torch, case, input, weight, bias=None):
    return torch.layer_norm(input, input.shape[case.axis :], weight, bias, case.eps)


def rms_norm(torch, case, input, weight):
    x = input.to(torch.promote_types(input.dtype, torch.float32))
    y = x * torch.rsqrt((x * x).mean(list(range(case.axis, 0)), keepdim=True) + case.eps)
    return (y if weight is None else y * weight).to(input.dtype)


def group_norm(torch, case, input, weight, bias=None):
    return torch.group_norm(input, case.groups, weight, bias, case.eps)


def batch_norm(torch, case, input, weight, bias=None, running=None, momentum=0):
    running = running or (case["running_mean"], case["running_var"])
    return torch.batch_norm(input, weight, bias, *running, case.training, momentum, case.eps, False)


def checks(op):
    """Registers a check in f64 and f32, and one in bf16."""

    def register(compute):
        torch_computes(op, "f64 f32")(compute)
        if op not in WIDENED:
            return torch_computes(op, "bf16", contract=IN_BF16)(compute)
        register_stretched(op, "bf16")
        return compute

    return register


def check_output(norm):
    @checks(norm.__name__)
    def output(torch, case):
        return norm(torch, case, **operands(case))


def check_gradients(norm):
    @checks(f"{norm.__name__}_backward")
    def gradients(torch, case):
        tensors = operands(case)
        if tensors["input"].numel() == 0:
            return None
        # PyTorch's group norm has no gradient for a bias without a weight.
        if norm is group_norm and case.has_bias and not case.has_weight:
            return None
        leaves = {name: x.requires_grad_() for name, x in tensors.items() if x is not None}
        norm(torch, case, **tensors).backward(case["grad_output"])
        return {f"grad_{name}": x.grad for name, x in leaves.items()}


for each in (layer_norm, rms_norm, group_norm):
    check_output(each)
for each in (layer_norm, rms_norm, group_norm, batch_norm):
    check_gradients(each)


@checks("batch_norm")
def batch_norm_with_update(torch, case):
    if case["input"].numel() == 0:
        return None
    mean, var = case["running_mean"], case["running_var"]
    output = batch_norm(torch, case, **operands(case), running=(mean, var), momentum=case.momentum)
    return {"output": output, "running_mean": mean, "running_var": var}


@torch_computes("rope", "f64 f32 f16 bf16")
def rope(torch, case):
    output = case["input"]
    first = torch.arange(case.pairs) * (2 if case.mode == "interleaved" else 1)
    second = first + (1 if case.mode == "interleaved" else case.pairs)
    wide = torch.promote_types(output.dtype, torch.float32)
    pairs = torch.complex(output[..., first].to(wide), output[..., second].to(wide))
    turned = pairs * torch.complex(case["cos"].to(wide), case["sin"].to(wide))
    output[..., first] = turned.real.to(output.dtype)
    output[..., second] = turned.imag.to(output.dtype)
    return output


@torch_computes("scaled_dot_product_attention", "f64 f32")
def attention(torch, case):
    return attend(torch, case, *(case[name] for name in ATTENDED))


register_stretched("scaled_dot_product_attention", "bf16")  # for the same reason as WIDENED


@torch_computes("scaled_dot_product_attention_backward", "f64 f32")
def attention_backward(torch, case):
    leaves = [case[name].requires_grad_() for name in ATTENDED]
    found = torch.autograd.grad(attend(torch, case, *leaves), leaves, case["grad_output"])
    return {f"grad_{name}": each for name, each in zip(ATTENDED, found, strict=True)}


def attend(torch, case, query, key, value):
    key, value = (each.repeat_interleave(case.group, 1) for each in (key, value))
    mask = case["additive_mask"] if case.mask == "additive" else query.new_zeros(1)
    mask = mask.expand(*query.shape[:3], case.keys)
    if case.mask == "boolean":
        mask = mask.masked_fill(~case["boolean_mask"], -torch.inf)
    if case.causal:
        mask = mask.masked_fill(torch.ones(case.queries, case.keys).triu(1).bool(), -torch.inf)
    if case.scale == 0:
        return torch.nn.functional._scaled_dot_product_attention(query, key, value, mask)[0]
    return torch.softmax(query @ key.transpose(2, 3) * case.scale + mask, -1) @ value


@torch_computes("cdist", "f64 f32")
def cdist(torch, case):
    x1, x2, p = case["x1"], case["x2"], float(case.p)
    # For p = inf PyTorch passes over a NaN, which its own vector_norm keeps.
    gaps = x1[:, :, None] - x2[:, None]
    if p == torch.inf and gaps.isnan().any():
        return torch.linalg.vector_norm(gaps, p, -1)
    return torch.cdist(x1, x2, p, "donot_use_mm_for_euclid_dist")


@torch_computes("cdist", "f64 f32", limits="p=2")
def cdist_by_matrix_product(torch, case):
    return torch.cdist(case["x1"], case["x2"], 2.0, "use_mm_for_euclid_dist")


@torch_computes("cdist_backward", "f64 f32")
def cdist_backward(torch, case):
    arguments = case["grad_output"], case["x1"], case["x2"], float(case.p), case["output"]
    return torch.ops.aten._cdist_backward(*arguments)
