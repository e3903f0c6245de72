"""Checks on NumPy's arrays."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from kerf import worker
from kerf.buffers import FORMATS, Buffer, new_capsule
from kerf.checking.library import Library
from kerf.checking.noise import Noise

SET_HANDLER = 304  # the place of PyDataMem_SetHandler in NumPy's C API
HANDLER_NAME = b"mem_handler"


def numpy_dtype(dtype: str) -> Any:
    if dtype in ("bf16", "f8e4m3fn", "f8e5m2"):
        import ml_dtypes  # noqa: F401  (it adds these names to NumPy's)
    return np.dtype(FORMATS[dtype].name)


def is_floating(array: Any) -> bool:
    return array.dtype.kind in "fcV"


def wide_copy(array: Any) -> Any:
    array = np.asarray(array)
    if not is_floating(array):
        return array.copy()
    with np.errstate(invalid="ignore"):
        return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def plain(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(plain, value))
    return value.view(np.ndarray) if isinstance(value, Watched) else value


class Watched(np.ndarray):  # type: ignore[misc]
    """Shows `noise` each function that is applied to it. It stays in f64."""

    noise: Noise

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__ + ("" if method == "__call__" else f"_{method}")
        return apply(name, getattr(ufunc, method), inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        return apply(function.__name__, function, inputs, options)

    def astype(self, dtype: Any, *rest: Any, **options: Any) -> Any:
        return super().astype(kept_wide(dtype), *rest, **options)


def kept_wide(dtype: Any) -> Any:
    return np.float64 if dtype is not None and np.dtype(dtype) == np.float32 else dtype


def apply(name: str, function: Any, inputs: Any, options: dict[str, Any]) -> Any:
    noise = Watched.noise
    traits = noise.note(name)
    inputs = list(map(plain, inputs))
    options = {
        key: kept_wide(each) if key == "dtype" else plain(each) for key, each in options.items()
    }
    result = function(*inputs, **options)
    if not isinstance(result, np.ndarray | np.floating):
        return result
    result = np.asarray(result)
    noise.sizes.append(result.size)
    if noise.random and traits.rounds and result.dtype.kind in "fc" and result.flags.writeable:
        places = [i for i, x in enumerate(inputs) if isinstance(x, np.ndarray) and is_floating(x)]
        operands = [inputs[i] for i in places]
        in_place = any(np.may_share_memory(result, each) for each in operands)
        moved = traits.sums and not in_place and noise.operands_of_sum(operands, result)
        if moved:
            for place, operand in zip(places, moved, strict=True):
                inputs[place] = operand
            result = np.asarray(function(*inputs, **options))
        if "out" in options or not in_place:
            result[...] = noise.result(name, operands, result)
    return result.view(Watched)


@functools.cache
def allocator_switch() -> tuple[Any, object]:
    """The function that sets NumPy's allocator, and kerf's allocator."""
    core = np._core if hasattr(np, "_core") else np.core
    table_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    capsule = core.multiarray._ARRAY_API
    table = table_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None)
    address = (ctypes.c_void_p * (SET_HANDLER + 1)).from_address(table)[SET_HANDLER] or 0
    switch = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(address)
    return switch, new_capsule(worker.numpy_allocator, HANDLER_NAME, None)


class NumPy(Library):
    layouts = "gapped|permuted|broadcast|reversed"

    def adopt(self, buffer: Buffer) -> Any:
        return buffer.numpy()

    def make(self, values: Any, dtype: str) -> Any:
        return np.array(values).astype(numpy_dtype(dtype))

    def copy(self, array: Any) -> Any:
        return np.array(array, order="C")

    def values(self, array: Any) -> Any:
        return wide_copy(array)

    def bytes_at(self, array: Any, index: tuple[int, ...]) -> bytes:
        return bytes(np.asarray(array)[(*index, ...)].tobytes())

    def widen(self, values: Any, noise: Noise) -> Any:
        return np.array(values).view(Watched)

    @contextlib.contextmanager
    def widened(self, noise: Noise) -> Iterator[None]:
        Watched.noise = noise
        yield

    def call(self, function: Any, arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            leaves = super().call(function, arguments)
        watched = any(isinstance(each, Watched) for each in arguments)
        if watched and not all(isinstance(leaf, Watched) for _, leaf in leaves):
            Watched.noise.lose_sight()
        return leaves

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        switch, handler = allocator_switch()
        before = switch(handler)
        try:
            yield
        finally:
            switch(before)

    def source(self, values: str, dtype: str) -> str:
        name = FORMATS[dtype].name
        module = "" if dtype == "bool" else "np." if hasattr(np, name) else "ml_dtypes."
        return f"np.array({values}, {module}{name})"


LIBRARY = NumPy()
