"""Stretches an op's checks to the dtypes for which none is registered.

A dtype that the authority computes in is passed to it as it is. For any other, the operands are
widened and each output is narrowed once, which is how most kernels for such dtypes work.
"""

import dataclasses
import functools

import numpy as np
from judge import GENERATED, STORAGE
from mpfr_elementwise import decoded, scalar

# The 8-bit floats are only ever moved by these ops, so their bits will do.
WIDER = {"f16": "f32", "bf16": "f32", "u16": "i64", "u32": "i64"}
WIDER |= {"f8e4m3fn": "u8", "f8e5m2": "u8"}
LEFT_OUT = {
    # Their results depend on the dtype's own neighbours and limits, or on where it wraps.
    "f16": {"nextafter", "nan_to_num"},
    **dict.fromkeys(["u16", "u32"], {"clamp", "index_reduce", "scatter_reduce"}),
    # PyTorch holds 1/6 as an f32.
    "f64": {"hardsigmoid_backward"},
}


def widened(dtype, array):
    values = decoded(dtype, array) if dtype == "bf16" else array
    return np.array(values, STORAGE[WIDER[dtype]])


def narrowed(dtype, values):
    if dtype != "bf16":
        return np.asarray(values).astype(STORAGE[dtype])
    bits = np.asarray(values, np.float32).view(np.uint32).astype(np.int64)
    nearest = bits + 0x7FFF + (bits >> 16 & 1)
    return (np.where(np.isnan(values), bits, nearest) >> 16).astype(np.uint16)


def in_wider_dtype(compute, case):
    dtype, wider = case.dtype, WIDER[case.dtype]
    narrow = {name for name, each in case.dtypes.items() if each == dtype}
    params = {
        name: scalar(case, name) if isinstance(value, float) and wider == "f32" else value
        for name, value in case.description["params"].items()
    }
    wide = object.__new__(type(case))
    wide.description = case.description | {"dtype": wider, "params": params}
    wide.dtype, wide.out_dtype = wider, wider if case.out_dtype == dtype else case.out_dtype
    wide.dtypes = case.dtypes | dict.fromkeys(narrow, wider)
    wide.arrays = case.arrays | {name: widened(dtype, case.arrays[name]) for name in narrow}
    before = {name: wide[name].tobytes() for name in narrow}
    outputs = compute(wide)
    if outputs is None:
        return None
    if not isinstance(outputs, dict):
        outputs = {list(case.arrays)[-1]: outputs}
    written = {name: wide[name] for name in narrow if wide[name].tobytes() != before[name]}
    outputs = written | outputs
    return {name: narrowed(dtype, it) if name in narrow else it for name, it in outputs.items()}


def if_implemented(compute, case):
    try:
        return compute(case)
    except RuntimeError as error:
        if "not implemented for" not in str(error):
            raise
        return None


def stretched(checks, dtype):
    """A check in `dtype`, made from the nearest of one op's `checks`, or None."""
    wanted = WIDER.get(dtype, dtype)
    alike = [check for check in checks if check.dtype == check.out_dtype]
    alike.sort(key=lambda check: (check.dtype != wanted, check.dtype[0] != wanted[0]))
    if not alike or alike[0].op in LEFT_OUT.get(dtype, ()):
        return None
    compute = functools.partial(if_implemented, alike[0].compute)
    check = dataclasses.replace(alike[0], dtype=dtype, out_dtype=dtype, compute=compute)
    if dtype in WIDER:
        check.compute = functools.partial(in_wider_dtype, compute)
        # What is correctly rounded in f32 is rounded twice here.
        check.contract = check.contract.replace("ulps = 0.5", "")
    return check


def register_stretched(op, dtype):
    GENERATED.append(stretched([check for check in GENERATED if check.op == op], dtype))
