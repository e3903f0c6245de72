"""Resizing and sampling, with their gradients."""

from typing import Any

from kerf.pytorch.definition import Case, defines, require
from kerf.pytorch.expression import F, aten

NEAREST = "channels=1.. coordinates=asymmetric|half_pixel"
INTERPOLATED = "channels=1.. coordinates=half_pixel|align_corners"


def operands(case: Case) -> list[Any]:
    if "input" in case.buffers:
        return [case["input"], case.output_size]
    return [case["grad_output"], case.output_size, case.dims("grad_input")]


@defines("upsample_nearest{}", NEAREST, dtypes="f64 f32 f16 bf16 u8", validates="output_size")
@defines("upsample_nearest{}_backward", NEAREST)
def nearest(case: Case) -> Any:
    require(case.coordinates != "align_corners")
    exact = f"_{case.op}".replace("nearest", "nearest_exact")
    name = exact if case.coordinates == "half_pixel" else case.op
    return getattr(aten, name)(*operands(case), None)


# In bf16, the bounds for eight and sixteen pixels are too wide to refuse anything.
@defines(
    "upsample_trilinear3d upsample_bicubic2d",
    INTERPOLATED,
    dtypes="f64 f32 f16",
    validates="output_size",
)
@defines("upsample_linear1d upsample_bilinear2d", INTERPOLATED, validates="output_size")
@defines(
    "upsample_linear1d_backward upsample_bilinear2d_backward upsample_trilinear3d_backward",
    INTERPOLATED,
)
def interpolated(case: Case) -> Any:
    require(case.coordinates != "asymmetric")
    return getattr(aten, case.op)(*operands(case), case.coordinates == "align_corners", None)


@defines("grid_sample2d grid_sample3d", "mode padding align_corners")
def grid_sample(case: Case) -> Any:
    mode = case.mode if case.mode == "nearest" else f"bi{case.mode}"
    return F.grid_sample(case["input"], case["grid"], mode, case.padding, case.align_corners)
