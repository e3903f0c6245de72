"""Holds kerf's references against outside authorities.

An authority takes a kernel's place: it gets a case, and kerf's own oracle judges what it returns.
Modules named torch_*, mpfr_*, netlib_* and onnx_* register checks with the decorators here.
"""

import ctypes
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

LIBRARY = Path(__file__).parents[2] / "build" / "tests" / "judge.so"

# In the order of kerf_dtype. The formats that NumPy lacks are held as their bits.
STORAGE = {
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": np.uint16,
    "f8e4m3fn": np.uint8,
    "f8e5m2": np.uint8,
    "i64": np.int64,
    "i32": np.int32,
    "i16": np.int16,
    "i8": np.int8,
    "u8": np.uint8,
    "bool": np.bool_,
    "c64": np.complex64,
    "c128": np.complex128,
    "u16": np.uint16,
    "u32": np.uint32,
}


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_int64 * 6),
        ("strides", ctypes.c_int64 * 6),
        ("period", ctypes.c_int64),
    ]

    def array(self):
        dtype = np.dtype(list(STORAGE.values())[self.dtype - 1])
        shape = self.shape[: self.rank]
        size = int(np.prod(shape)) * dtype.itemsize
        memory = (ctypes.c_char * size).from_address(self.data)
        strides = [stride * dtype.itemsize for stride in self.strides[: self.rank]]
        return np.ndarray(shape, dtype, memory, strides=strides if size else None)


class Tally(ctypes.Structure):
    _fields_ = [
        ("judged", ctypes.c_int64),
        ("trivial", ctypes.c_int64),
        ("failure", ctypes.c_char * 1024),
        ("json", ctypes.c_char * 65536),
        ("longest", ctypes.c_int64),
    ]


CALLBACK = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p, ctypes.POINTER(Tensor))


class Case:
    """Parameters are attributes, and case["name"] is a copy of a tensor."""

    def __init__(self, description, tensors):
        self.description = description
        self.dtype = description["dtype"]
        self.out_dtype = description.get("out_dtype", self.dtype)
        names = description["tensors"]
        self.arrays = {name: tensors[i].array() for i, name in enumerate(names)}
        self.dtypes = {name: list(STORAGE)[tensors[i].dtype - 1] for i, name in enumerate(names)}

    def __getattr__(self, name):
        value = self.description["params"][name]
        return float(value) if value in ("inf", "-inf", "nan") else value

    def __getitem__(self, name):
        return self.arrays[name].copy()


def _judge(entry, arguments, compute):
    """`compute` returns the output, a dict of outputs by name, or None to decline the case."""
    errors = []

    def callback(text, tensors):
        try:
            case = Case(json.loads(text), tensors)
            with np.errstate(all="ignore"):
                outputs = None if errors else compute(case)
                if outputs is not None and not isinstance(outputs, dict):
                    outputs = {list(case.arrays)[-1]: outputs}
                for name, values in (outputs or {}).items():
                    array = case.arrays[name]
                    assert np.shape(values) == array.shape, (name, np.shape(values), array.shape)
                    array[...] = values
            return outputs is not None
        except Exception as error:  # ctypes would print it and go on
            errors.append((error, text.decode()))
            return False

    tally = Tally()
    encoded = [a.encode() if isinstance(a, str) else ctypes.c_int64(a) for a in arguments]
    getattr(ctypes.CDLL(str(LIBRARY)), entry)(*encoded, CALLBACK(callback), ctypes.byref(tally))
    if errors:
        raise RuntimeError(f"the authority failed on\n{errors[0][1]}") from errors[0][0]
    assert not tally.failure, f"{tally.failure.decode()}\n{tally.json.decode()}"
    return tally


@dataclass
class Generated:
    """An authority that computes any case."""

    authority: str
    op: str
    dtype: str
    out_dtype: str
    compute: object
    limits: str = ""
    contract: str = ""
    cases: int = 200
    max_dim: int = 20

    def tally(self, cases, max_dim, work=0, seed=0):
        """With `work`, the cases come from the ladder of large sizes, up to that many terms."""
        kernel = (self.op, self.dtype, self.out_dtype, self.limits, self.contract)
        return _judge("judge_generated", (*kernel, cases, max_dim, work, seed), self.compute)

    def run(self):
        tally = self.tally(self.cases, self.max_dim)
        assert tally.judged - tally.trivial >= self.cases / 10, "too few cases proved anything"


GENERATED = []
ONNX = []


def computes(authority, op, dtypes, **settings):
    """Registers a function from a Case to its outputs. `dtypes` is as in "f32 f64 f32>f16".

    `limits` narrows parameters as a kernel's `takes` does, and `contract` is as in a contract file.
    """

    def register(compute):
        for pair in dtypes.split():
            names = pair.split(">")
            GENERATED.append(Generated(authority, op, names[0], names[-1], compute, **settings))
        return compute

    return register


def spoiled(op, dtype, out_dtype, contract, size):
    """Asserts that spoiled answers are refused at that size, and returns in how many sorts of case.

    An op whose reference only checks answers gets the right one from its authority.
    """
    key = op, dtype, out_dtype
    check = next((c for c in GENERATED if (c.op, c.dtype, c.out_dtype) == key), None)
    compute, limits = (check.compute, check.limits) if check else (lambda case: None, "")
    return _judge("judge_spoiled", (*key, limits, contract, size), compute).judged


def onnx_cases(op, *patterns, contract=""):
    """Registers a function that turns ONNX's node cases, named by globs, into cases of `op`.

    It gets the node's attributes as a dict, and its inputs and outputs as lists of arrays. It
    returns (params, inputs by name, outputs by name), or None for a case that the op cannot state.
    """

    def register(translate):
        ONNX.append((op, patterns, contract, translate))
        return translate

    return register


def _scalars(array):
    if np.iscomplexobj(array):
        array = np.stack([array.real, array.imag], axis=-1)
    return [
        str(int(value) if isinstance(value, bool) else value) for value in array.ravel().tolist()
    ]


def dtype_name(array):
    return next(name for name, kind in reversed(STORAGE.items()) if array.dtype == kind)


def judge_given(op, params, inputs, outputs, contract="", dtype=None, out_dtype=None):
    """Asserts that the reference accepts `outputs`. The dtype is by default the first input's."""
    description = {
        "version": 1,
        "op": op,
        "dtype": dtype or dtype_name(next(iter(inputs.values()))),
        "params": params,
        "tensors": {name: {"values": _scalars(array)} for name, array in inputs.items()},
    }
    if out_dtype:
        description["out_dtype"] = out_dtype
    text = json.dumps(description, default=lambda value: value.tolist())
    assert _judge("judge_given", (text, contract), lambda case: outputs).judged == 1
