"""The backward of each activation, and the gated linear unit."""

from typing import Any

from kerf.pytorch.definition import Case, defines, gradients
from kerf.pytorch.elementwise import scalars
from kerf.pytorch.expression import Expression, aten, torch

SELU_ALPHA = 1.6732632423543772
SELU_SCALE = 1.0507009873554805


def backward(function: Any, case: Case, *arguments: Any, **options: Any) -> Any:
    saved = list(case.buffers)[1]  # the forward pass's input or output
    return function(case["grad_output"], case[saved], *arguments, **options)


@defines("hardsigmoid_backward hardswish_backward hardtanh_backward", pointwise=True)
@defines("mish_backward sigmoid_backward silu_backward tanh_backward", pointwise=True)
@defines("threshold_backward", pointwise=True)
@defines("hardshrink_backward softshrink_backward", "lambd", pointwise=True)
@defines("softplus_backward", "beta threshold", pointwise=True)
def same_name(case: Case) -> Any:
    return backward(getattr(aten, case.op), case, *scalars(case))


@defines("relu_backward", pointwise=True)
def relu_backward(case: Case) -> Any:
    return backward(aten.threshold_backward, case, 0)


@defines("leaky_relu_backward", pointwise=True)
def leaky_relu_backward(case: Case) -> Any:
    return backward(aten.leaky_relu_backward, case, case.negative_slope, False)


@defines("gelu_backward", pointwise=True)
@defines("gelu_tanh_backward", "approximate=tanh", pointwise=True, op="gelu_backward")
def gelu_backward(case: Case) -> Any:
    return backward(aten.gelu_backward, case, approximate=case.approximate)


@defines("selu_backward", pointwise=True)
@defines("elu_backward celu_backward", "alpha", pointwise=True)
def elu_backward(case: Case) -> Any:
    """One kernel serves all three, with a factor for the result and one for the input."""
    alpha, scale = (SELU_ALPHA, SELU_SCALE) if case.op == "selu_backward" else (case.alpha, 1)
    input_scale = 1 / alpha if case.op == "celu_backward" else 1
    return aten.elu_backward(case["grad_output"], alpha, scale, input_scale, False, case["input"])


@defines("log_sigmoid_backward", pointwise=True)
def log_sigmoid_backward(case: Case) -> Any:
    return backward(aten.log_sigmoid_backward, case, aten.log_sigmoid_forward(case["input"])[1])


@defines("logit_backward", "eps", pointwise=True)
def logit_backward(case: Case) -> Any:
    return backward(aten.logit_backward, case, case.eps or None)


@defines("prelu_backward")
def prelu_backward(case: Case) -> Any:
    case.refuse_empty("input")
    result = torch.prelu(Expression("x"), Expression("slope"))
    return gradients(result, {"x": case["input"], "slope": case["weight"]}, case)


@defines("glu", "axis")
def glu(case: Case) -> Any:
    return aten.glu(case["input"], case.axis)


@defines("glu_backward", "axis")
def glu_backward(case: Case) -> Any:
    return backward(aten.glu_backward, case, case.axis)
