"""Reductions, scans, rankings and softmaxes."""

from typing import Any

from kerf.pytorch.definition import Case, defines
from kerf.pytorch.expression import aten, torch, writing

FLOATS = "f64 f32 f16 bf16"
REALS = f"{FLOATS} i64 i32 i16 i8 u8"
WIDENING = "f32>f64 f16>f32 bf16>f32 i32>i64 i16>i64 i8>i64 u8>i64 bool>i64 i32>f32 u8>f32"
NARROWING = "f64>f32 f32>f16 f32>bf16 f32>i32 i64>i8"


def pairs(inputs: str, outputs: str) -> str:
    return " ".join(f"{dtype}>{out}" for dtype in inputs.split() for out in outputs.split())


def reduced_axes(case: Case) -> list[int]:
    return [axis for axis, kept in enumerate(case.keep) if not kept]


def converted(case: Case) -> dict[str, object]:
    """Without `dtype`, PyTorch widens integers to i64."""
    same = case.buffers["input"].dtype == case.buffers["output"].dtype
    return {} if same and case.kind("input") == "f" else {"dtype": case.dtype("output")}


@defines("sum", "keep", dtypes=pairs(f"{REALS} bool", f"{REALS} bool"))
@defines("mean", "keep", dtypes=pairs(REALS, FLOATS))
@defines("amax amin logsumexp nansum", "keep")
@defines("var std var_mean", "keep unbiased correction")
@defines("vector_norm", "keep p")
def over_axes(case: Case) -> Any:
    options = converted(case) if case.op in ("sum", "mean") else {}
    if "unbiased" in case.params:
        options["correction"] = case.correction + case.unbiased
    if "p" in case.params:
        options["ord"] = float(case.p)
    function = getattr(torch.linalg if case.op == "vector_norm" else torch, case.op)
    # To PyTorch, no axes means all of them.
    if axes := reduced_axes(case):
        result = function(case["input"], dim=axes, keepdim=True, **options)
        return result if case.op == "var_mean" else writing(result)
    return function(case["input"][..., None], dim=[-1], **options)


def lines(case: Case) -> Any:
    """The input in the output's shape, and then one axis for all that are reduced."""
    axes = reduced_axes(case)
    x = case["input"].permute([axis for axis in range(case.rank) if axis not in axes] + axes)
    places = tuple(slice(None) if kept else None for kept in case.keep)
    return x[..., None].flatten(case.rank - len(axes))[(*places, slice(None))]


@defines("prod", "keep", dtypes=f"{REALS} bool {WIDENING} {NARROWING}")
@defines("any all aminmax", "keep")
def over_one_axis(case: Case) -> Any:
    function, axes = getattr(torch, case.op), reduced_axes(case)
    options = converted(case) if case.op == "prod" else {}
    if len(axes) == 1:
        result = function(case["input"], dim=axes[0], keepdim=True, **options)
    else:
        result = function(lines(case), dim=-1, **options)
    # For u8, `any` and `all` give u8.
    return result.bool() if case.op in ("any", "all") else result


@defines("count_nonzero", "keep")
def count_nonzero(case: Case) -> Any:
    x, axes = case["input"], reduced_axes(case)
    counts = torch.count_nonzero(x, axes) if axes else torch.count_nonzero(x[..., None], [-1])
    return counts.reshape(case["output"].shape)


@defines("max_with_indices min_with_indices", "axis ties=any|first")
def extreme(case: Case) -> Any:
    return writing(getattr(torch, case.op[:3])(case["input"], case.axis, True))


@defines("median", "axis skip_nan")
def median(case: Case) -> Any:
    function = torch.nanmedian if case.skip_nan else torch.median
    return writing(function(case["input"], case.axis, True))


@defines("kthvalue", "axis", validates="k")
def kthvalue(case: Case) -> Any:
    return torch.kthvalue(case["input"], case.k, case.axis, True)


@defines("cummax cummin logcumsumexp", "axis")
def scan(case: Case) -> Any:
    return writing(getattr(torch, case.op)(case["input"], case.axis))


@defines("cumprod", "axis")
def cumprod(case: Case) -> Any:
    return writing(torch.cumprod(case["input"], case.axis, **converted(case)))


@defines("argmax argmin", "axis ties=any|first")
def index_of_extreme(case: Case) -> Any:
    function, x = getattr(torch, case.op), case["input"]
    if case.ties == "last":
        return function(x.flip(case.axis), case.axis, keepdim=True) * -1 + x.shape[case.axis] - 1
    return writing(function(x, case.axis, keepdim=True))


@defines("cumsum", "axis", dtypes=f"{REALS} {WIDENING} {NARROWING}")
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
