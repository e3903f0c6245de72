"""Reductions, scans, rankings and softmaxes."""

from typing import Any

from kerf.pytorch.definition import Case, defines
from kerf.pytorch.expression import aten, torch, writing


def reduced_axes(case: Case) -> list[int]:
    return [axis for axis, kept in enumerate(case.keep) if not kept]


@defines("sum mean amax amin logsumexp", "keep")
@defines("var", "keep unbiased")
def over_axes(case: Case) -> Any:
    options: dict[str, object] = {"keepdim": True}
    if case.op == "var":
        options["unbiased"] = case.unbiased
    if case.kind("input") == "i" and case.op == "sum":
        options["dtype"] = case.dtype("output")
    function, axes = getattr(torch, case.op), reduced_axes(case)
    # To PyTorch, no axes means all of them.
    if not axes:
        return function(case["input"][..., None], [-1], **options)[..., 0]
    return writing(function(case["input"], axes, **options))


@defines("prod any all", "keep")
def over_one_axis(case: Case) -> Any:
    function, axes, x = getattr(torch, case.op), reduced_axes(case), case["input"]
    options = {"dtype": case.dtype("output")} if case.op == "prod" else {}
    if len(axes) == 1:
        return function(x, axes[0], keepdim=True, **options).to(case.dtype("output"))
    kept = [axis for axis in range(case.rank) if axis not in axes]
    lines = x.permute(kept + axes)[..., None].flatten(len(kept))
    return function(lines, -1, **options).to(case.dtype("output")).reshape(case["output"].shape)


@defines("argmax argmin", "axis ties=any|first")
def index_of_extreme(case: Case) -> Any:
    function, x = getattr(torch, case.op), case["input"]
    if case.ties == "last":
        return function(x.flip(case.axis), case.axis, keepdim=True) * -1 + x.shape[case.axis] - 1
    return writing(function(x, case.axis, keepdim=True))


@defines("cumsum", "axis")
def cumsum(case: Case) -> Any:
    x = case["input"].flip(case.axis) if case.reverse else case["input"]
    if case.exclusive:
        case.refuse_empty("input")
        x = x.roll(1, case.axis).index_fill(case.axis, torch.tensor([0]), 0)
    sums = writing(torch.cumsum(x, case.axis, dtype=case.dtype("output")))
    return sums.flip(case.axis) if case.reverse else sums


@defines("sort", "axis descending stable")
def sort(case: Case) -> Any:
    options = {"dim": case.axis, "descending": case.descending, "stable": case.stable}
    return writing(torch.sort(case["input"], **options))


@defines("topk", "axis smallest unsorted", validates="k")
def topk(case: Case) -> Any:
    return torch.topk(case["input"], case.k, case.axis, not case.smallest, not case.unsorted)


@defines("softmax log_softmax", "axis")
def softmax(case: Case) -> Any:
    return getattr(torch, case.op)(case["input"], case.axis)


@defines("softmax_backward log_softmax_backward", "axis")
def softmax_backward(case: Case) -> Any:
    backward = getattr(aten, f"_{case.op}_data")
    return backward(case["grad_output"], case["output"], case.axis, case.dtype("output"))
