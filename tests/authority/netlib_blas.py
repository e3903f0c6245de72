"""The BLAS references, against the CBLAS functions of the reference BLAS."""

import ctypes
import functools
import os

import numpy as np
from judge import STORAGE, computes
from test_netlib import NETLIB

REAL, COMPLEX = "f32 f64", "c64 c128"
PREFIXES = {"f32": "s", "f64": "d", "c64": "c", "c128": "z"}
ENUMS = {
    "layout": {"row_major": 101, "column_major": 102},
    "trans": {"none": 111, "transpose": 112, "conjugate": 113},
    "uplo": {"upper": 121, "lower": 122},
    "unit": {False: 131, True: 132},
    "side": {"left": 141, "right": 142},
}


@functools.cache
def library():
    # Its calls must stay inside it, although NumPy has loaded a BLAS with the same symbols.
    return ctypes.CDLL(str(NETLIB), mode=os.RTLD_LOCAL | os.RTLD_DEEPBIND)


def real_type(case):
    return ctypes.c_float if case.dtype in ("f32", "c64") else ctypes.c_double


def scalar(case, name):
    params = case.description["params"]
    if case.dtype in COMPLEX and f"{name}_imag" in params:
        return (real_type(case) * 2)(getattr(case, name), getattr(case, f"{name}_imag"))
    return real_type(case)(getattr(case, name))


def arguments(case, word):
    """A tensor stands for its address and its increment or leading dimension."""
    if word.isdigit():
        return [int(word)]
    if word in case.arrays:
        array = case.arrays[word]
        address = ctypes.c_void_p(array.ctypes.data)
        if array.ndim == 2:
            return [address, max(1, array.shape[case.layout == "row_major"])]
        return [address, 1][: 1 + array.ndim]
    if word in ("alpha", "beta", "c", "s"):
        return [scalar(case, word)]
    choices = ENUMS.get(word.split("_")[0])
    return [choices[getattr(case, word)] if choices else getattr(case, word)]


def call(case, name, signature, returns=None):
    """Works in place on the case's tensors. A ? in the name stands for the dtype's letter."""
    function = getattr(library(), "cblas_" + name.replace("?", PREFIXES[case.dtype]))
    function.restype = returns
    return function(*(each for word in signature.split() for each in arguments(case, word)))


def netlib(op, dtypes):
    return computes("Netlib", op, dtypes, cases=150)


def in_place(op, dtypes, signature, name=None):
    @netlib(op, dtypes)
    def compute(case):
        call(case, name or f"?{op}", signature)
        return {}


ALL = f"{REAL} {COMPLEX}"
TRIANGLE = "uplo trans unit_diagonal"

in_place("axpy", ALL, "n alpha x y")
in_place("scal", ALL, "n alpha x")
in_place("copy", ALL, "n x y")
in_place("swap", ALL, "n x y")
in_place("rot", REAL, "n x y c s")
in_place("ger", REAL, "layout m n alpha x y a")
in_place("symv", REAL, "layout uplo n alpha a x beta y")
in_place("hemv", COMPLEX, "layout uplo n alpha a x beta y")
in_place("syr", REAL, "layout uplo n alpha x a")
in_place("her", COMPLEX, "layout uplo n alpha x a")
in_place("syr2", REAL, "layout uplo n alpha x y a")
in_place("trmv", ALL, f"layout {TRIANGLE} n a x")
in_place("trsv", ALL, f"layout {TRIANGLE} n a x")
in_place("gemm", ALL, "layout trans_a trans_b m n k alpha a b beta c")
in_place("symm", ALL, "layout side uplo m n alpha a b beta c")
in_place("hemm", COMPLEX, "layout side uplo m n alpha a b beta c")
in_place("syrk", ALL, "layout uplo trans n k alpha a beta c")
in_place("herk", COMPLEX, "layout uplo trans n k alpha a beta c")
in_place("syr2k", ALL, "layout uplo trans n k alpha a b beta c")
in_place("trmm", ALL, f"layout side {TRIANGLE} m n alpha a b")
in_place("trsm", ALL, f"layout side {TRIANGLE} m n alpha a b")
in_place("rot", "c64", "n x y c s", "csrot")
in_place("rot", "c128", "n x y c s", "zdrot")


def as_level_3(op, name, signature, **params):
    """CBLAS has no complex symmetric routines at level 2, so each vector becomes one column."""

    @netlib(op, COMPLEX)
    def compute(case):
        case.description["params"].update(params)
        case.arrays = {key: a[:, None] if a.ndim == 1 else a for key, a in case.arrays.items()}
        call(case, name, signature)
        return {}


ADD_TO_A = {"trans": "none", "beta": 1, "beta_imag": 0}
as_level_3("symv", "?symm", "layout side uplo n 1 alpha a x beta y", side="left")
as_level_3("syr", "?syrk", "layout uplo trans n 1 alpha x beta a", **ADD_TO_A)
as_level_3("syr2", "?syr2k", "layout uplo trans n 1 alpha x y beta a", **ADD_TO_A)


@netlib("gemv", ALL)
def gemv(case):
    # Netlib 3.11's complex wrappers do not return from this case.
    if case.dtype in COMPLEX and (case.layout, case.trans, case.m) == ("row_major", "conjugate", 0):
        return None
    call(case, "?gemv", "layout trans m n alpha a x beta y")
    return {}


@netlib("ger", COMPLEX)
def complex_ger(case):
    call(case, "?gerc" if case.conjugate else "?geru", "layout m n alpha x y a")
    return {}


@netlib("dot", ALL)
def dot(case):
    if case.dtype in REAL:
        return call(case, "?dot", "n x y", real_type(case))
    call(case, "?dotc_sub" if case.conjugate else "?dotu_sub", "n x y result")
    return {}


def norm(name, case):
    prefix = {"c64": "s", "c128": "d"}.get(case.dtype, "")
    return np.array(call(case, f"{prefix}?{name}", "n x", real_type(case)), STORAGE[case.dtype])


netlib("nrm2", ALL)(functools.partial(norm, "nrm2"))
netlib("asum", ALL)(functools.partial(norm, "asum"))


@netlib("iamax", ALL)
def iamax(case):
    return call(case, "i?amax", "n x", ctypes.c_int)
