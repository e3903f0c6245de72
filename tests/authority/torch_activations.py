"""PyTorch's activations and losses, with autograd's gradients of them, and its special functions.

Each is computed in f64, whatever the case's dtype. So this checks what an op means, at its corners
too, and not how well PyTorch's narrow kernels round.
"""

import functools

from mpfr_elementwise import scalar
from pytorch import torch_computes
from torch_elementwise import short_of_overflow

NARROW = "f32 bf16"


def wide(case, name):
    return case[name].double() if case[name].is_floating_point() else case[name]


def scalars(*names):
    return lambda case: [scalar(case, name) for name in names]


# The arguments after the input.
ACTIVATIONS = {
    **dict.fromkeys(["relu", "selu", "silu", "mish", "hardsigmoid", "hardswish"], scalars()),
    "log_sigmoid": scalars(),
    "softsign": scalars(),
    "elu": scalars("alpha"),
    "celu": scalars("alpha"),
    "leaky_relu": scalars("negative_slope"),
    "softplus": scalars("beta", "threshold"),
    "hardtanh": scalars("min", "max"),
    "hardshrink": scalars("lambd"),
    "softshrink": scalars("lambd"),
    "glu": lambda case: [case.axis],
}


def activation(op, torch, case, x):
    function = getattr(torch.nn.functional, "logsigmoid" if op == "log_sigmoid" else op)
    return function(x, *ACTIVATIONS[op](case))


def gelu(torch, case, x):
    return torch.nn.functional.gelu(x, approximate=case.approximate)


def threshold(torch, case, x):
    value = scalar(case, "value") if "value" in case.description["params"] else 0
    return torch.threshold(x, scalar(case, "threshold"), value)


def logit(torch, case, x):
    return torch.logit(x, scalar(case, "eps") or None)


def loss(op, torch, case, x):
    params = case.description["params"]
    numbers = {"beta", "delta", "label_smoothing"} & params.keys()
    options = {name: scalar(case, name) for name in numbers}
    options |= {name: params[name] for name in {"log_target", "ignore_index"} & params.keys()}
    options |= {n: wide(case, n) for n in ("weight", "pos_weight") if params.get(f"has_{n}")}
    if "axis" in params and x.ndim > 1:
        x = x.movedim(case.axis, 1).contiguous()
    function = getattr(torch.nn.functional, op)
    return function(x, wide(case, "target"), reduction=case.reduction, **options)


# Away from everyday numbers, version 1.13 cancels, overflows or drops a NaN in these.
FRAGILE = """elu selu celu softshrink logaddexp logaddexp2 binary_cross_entropy
    binary_cross_entropy_with_logits soft_margin_loss soft_margin_loss_backward"""


def register(op, compute):
    def guarded(torch, case):
        sizes = torch.cat([wide(case, name).abs().flatten() for name in list(case.arrays)[:-1]])
        moderate = (sizes == 0) | (sizes > 2**-16) & (sizes < 12)
        return compute(torch, case) if moderate.all() else None

    if op in ("glu", "glu_backward"):
        compute = functools.partial(short_of_overflow, compute)
    torch_computes(op, NARROW)(guarded if op in FRAGILE.split() else compute)


def forward(function, torch, case):
    return function(torch, case, wide(case, "input")).to(case["output"].dtype)


def backward(function, torch, case):
    x = wide(case, "input").requires_grad_()
    (grad,) = torch.autograd.grad(function(torch, case, x), x, wide(case, "grad_output"))
    return grad.to(case["grad_input"].dtype)


FUNCTIONS = {op: functools.partial(activation, op) for op in ACTIVATIONS}
FUNCTIONS |= {"gelu": gelu, "threshold": threshold, "logit": logit}
LOSSES = """mse_loss l1_loss smooth_l1_loss huber_loss binary_cross_entropy kl_div nll_loss
    binary_cross_entropy_with_logits soft_margin_loss cross_entropy"""
FUNCTIONS |= {op: functools.partial(loss, op) for op in LOSSES.split()}

# torch_elementwise.py has these.
ELSEWHERE = {"relu", "silu", "mish", "hardsigmoid", "hardswish", "leaky_relu", "softplus", "gelu"}
for op, function in FUNCTIONS.items():
    if op not in ELSEWHERE:
        register(op, functools.partial(forward, function))
    if op != "softsign":  # autograd's terms for it cancel
        register(f"{op}_backward", functools.partial(backward, function))


@torch_computes("prelu_backward", NARROW)
def prelu_backward(torch, case):
    if case["input"].numel() == 0:
        return None
    leaves = [wide(case, name).requires_grad_() for name in ("input", "weight")]
    found = torch.autograd.grad(torch.prelu(*leaves), leaves, wide(case, "grad_output"))
    grads = [each.to(case["input"].dtype) for each in found]
    return dict(zip(["grad_input", "grad_weight"], grads, strict=True))


def of_tensors(name, torch, case):
    *inputs, output = case.arrays
    result = getattr(torch.ops.aten, name)(*(wide(case, each) for each in inputs))
    return result.to(case[output].dtype).reshape(case[output].shape)


for prefix, ops in {
    "special_": "sinc digamma erfinv erfcx log_ndtr ndtri i0 i0e i1 i1e entr xlogy xlog1py",
    "": "logaddexp logaddexp2 lerp sigmoid_backward tanh_backward",
}.items():
    for op in ops.split():
        register(op, functools.partial(of_tensors, prefix + op))
