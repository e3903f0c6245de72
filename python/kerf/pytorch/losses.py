"""The losses and their gradients."""

from typing import Any

from kerf.pytorch.definition import Case, defines, gradients
from kerf.pytorch.elementwise import scalars
from kerf.pytorch.expression import Expression, F, aten

REDUCTIONS = ["none", "mean", "sum"]  # as ATen numbers them
OPTIONS = ["beta", "delta", "log_target", "ignore_index", "label_smoothing"]
CLASSES = "axis has_weight has_ignore_index ignore_index"


def loss(case: Case, x: Any) -> Any:
    options = {name: case.params[name] for name in OPTIONS if name in case.params}
    weights = [name for name in ("weight", "pos_weight") if case.params.get(f"has_{name}")]
    options |= {name: case[name] for name in weights}
    if "axis" in case.params and case.rank > 1 and case.rank + case.axis != 1:
        x = x.movedim(case.axis, 1)
    function = getattr(F, case.op.removesuffix("_backward"))
    return function(x, case["target"], reduction=case.reduction, **options)


@defines("mse_loss l1_loss soft_margin_loss")
@defines("smooth_l1_loss", "beta")
@defines("huber_loss", "delta")
@defines("binary_cross_entropy", "has_weight")
@defines("binary_cross_entropy_with_logits", "has_weight has_pos_weight")
@defines("kl_div", "log_target")
@defines("nll_loss", CLASSES)
@defines("cross_entropy", f"{CLASSES} label_smoothing")
def forward(case: Case) -> Any:
    return loss(case, case["input"])


@defines("mse_loss_backward soft_margin_loss_backward")
@defines("smooth_l1_loss_backward", "beta")
@defines("huber_loss_backward", "delta")
@defines("binary_cross_entropy_backward", "has_weight")
def by_own_kernel(case: Case) -> Any:
    tensors = [case[name] for name in ("grad_output", "input", "target")]
    reduction = REDUCTIONS.index(case.reduction)
    weighted = "weight" in case.buffers
    rest = [case.optional("weight"), reduction] if weighted else [reduction, *scalars(case)[1:]]
    return getattr(aten, case.op)(*tensors, *rest)


@defines("l1_loss_backward")
@defines("binary_cross_entropy_with_logits_backward", "has_weight has_pos_weight")
@defines("kl_div_backward", "log_target")
@defines("nll_loss_backward", CLASSES)
@defines("cross_entropy_backward", f"{CLASSES} label_smoothing")
def by_autograd(case: Case) -> Any:
    return gradients(loss(case, Expression("x")), {"x": case["input"]}, case)
