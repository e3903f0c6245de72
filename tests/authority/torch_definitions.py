"""Ops for which the call that the target `torch` makes is the check, on dense tensors."""

from kerf.buffers import Buffer, Unsupported
from kerf.pytorch.definition import Case, definitions
from kerf.pytorch.expression import evaluate, literal
from kerf.target import Call
from other_dtypes import register_stretched
from pytorch import torch_computes
from torch_reductions import NUMBERS

MOVED = "f64 f32 i8 c64"
WIDE = "f64 f32"
SUMMED = f"{WIDE} i64 i8 u8"


def call_definition(torch, case):
    op = case.description["op"]
    buffers = {
        name: Buffer(0, case.dtypes[name], list(array.shape), [])
        for name, array in case.arrays.items()
    }
    params = {name: case.rounded(name) for name in case.description["params"]}
    try:
        source = literal(definitions()[op].compute(Case(op, Call(params, buffers))))
    except Unsupported:
        return None
    tensors = {name: case[name] for name in buffers}
    results = evaluate(f"lambda {', '.join(tensors)}: {source}")(**tensors)
    results = results if isinstance(results, tuple) else [results]
    # Only an input has a fill.
    filled = {"fill", "value", "values"}
    outputs = [name for name, it in case.description["tensors"].items() if filled.isdisjoint(it)]
    pairs = zip(outputs, results, strict=False)
    return {name: result for name, result in pairs if result is not None}


def check(ops, dtypes, limits="", **settings):
    for op in ops.split():
        takes = f"{definitions()[op].takes} {limits}"
        torch_computes(op, dtypes, limits=takes, **settings)(call_definition)


check("diagonal diagonal_scatter select_scatter slice_scatter take", MOVED)
check("index index_fill masked_fill masked_scatter fill", MOVED)
check("index_put index_copy", f"{NUMBERS} f16 bool c64 c128")
check("index_put_add index_add index_reduce scatter_reduce", SUMMED)
check("embedding_bag embedding_backward", WIDE, "features=1..")
check("searchsorted", NUMBERS)
check("pad_backward", WIDE, "rank=1..3")

check("sum", "f32>f64 f64>f32 f16>f32 i32>f32 bool>i64 u8>i64 f32>i32 i64>i8 f32>bool")
check("mean", "f32>f64 f64>f32 bf16>f32 i32>f32")
check("prod", "f32>f64 f64>f32 i8>i64")
check("prod", "f32>bool", "rank=1")  # version 1.13 misses a false in a long line
check("cumsum", "f32>f64 f64>f32 bf16>f32 bool>i64 f32>i32")
check("nansum std var_mean logcumsumexp", WIDE)
check("vector_norm", WIDE, contract="unscaled_norm = true")
check("aminmax cumprod", SUMMED)
check("count_nonzero", f"{NUMBERS} bool")
check("max_with_indices min_with_indices median kthvalue cummax cummin", NUMBERS, max_dim=200)
check("instance_norm instance_norm_backward", WIDE)
register_stretched("instance_norm", "bf16")  # as for the other norms
check("pdist", WIDE, contract="nan_unspecified = true")

check("matmul", SUMMED)
check("matmul", "c64", "vector=none|a|b")  # in Debian's build, a complex dot product is 0
check("dot", "i64 i8 u8")

check("upsample_nearest1d upsample_nearest3d", f"{WIDE} u8", max_dim=200)
check("upsample_linear1d upsample_trilinear3d upsample_bicubic2d", WIDE, max_dim=200)
check("upsample_nearest2d_backward upsample_bilinear2d_backward", WIDE, max_dim=200)
check("upsample_nearest1d_backward upsample_linear1d_backward", WIDE, max_dim=200)
check("upsample_nearest3d_backward upsample_trilinear3d_backward", WIDE)
check("adaptive_max_pool2d_backward adaptive_max_pool3d_backward", WIDE)
check("grid_sample2d grid_sample3d", WIDE)
check("adaptive_avg_pool2d_backward adaptive_avg_pool3d_backward", WIDE)
check("col2im", WIDE, "batch=1..")
