"""The names of dtypes, and what the floating ones can hold."""

import functools
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

from kerf.buffers import FORMATS
from kerf.checking.errors import CheckError
from kerf.target import CannotLoad, choose

SHORT_NAMES = {form.name: name for name, form in FORMATS.items()}
ALIASES = {"fp64": "f64", "fp32": "f32", "fp16": "f16", "half": "f16", "double": "f64"}


class Float(NamedTuple):
    unit: float  # the largest relative error of one rounding
    tiny: float  # what underflow may lose; GPUs flush the subnormals of f32 and bf16
    highest: float


FLOATS = {
    "f64": Float(2.0**-53, 2.0**-1022, 1.7976931348623157e308),
    "f32": Float(2.0**-24, 2.0**-126, 3.4028234663852886e38),
    "tf32": Float(2.0**-10, 2.0**-126, 3.4028234663852886e38),  # it is truncated
    "f16": Float(2.0**-11, 2.0**-24, 65504.0),
    "bf16": Float(2.0**-8, 2.0**-126, 3.3895313892515355e38),
    "f8e4m3fn": Float(2.0**-4, 2.0**-9, 448.0),
    "f8e5m2": Float(2.0**-3, 2.0**-16, 57344.0),
}
FLOATS |= {"c64": FLOATS["f32"], "c128": FLOATS["f64"]}


@functools.cache
def short_name(dtype: Any) -> str:
    """Of any library's dtype. One that kerf lacks keeps the library's name."""
    name = str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]
    return SHORT_NAMES.get(name, name)


def one_of(what: str, typed: str, known: list[str]) -> str:
    try:
        return choose(what, typed, known)
    except CannotLoad as error:
        raise CheckError(str(error)) from None


def read_dtype(dtype: Any) -> str:
    name = short_name(dtype if isinstance(dtype, Hashable) else str(dtype))
    name = SHORT_NAMES.get(name.lower(), name.lower())
    return one_of("dtype", ALIASES.get(name, name), list(FORMATS))


def read_dtypes(dtypes: Any) -> list[str]:
    """Takes "f32 bf16", a library's dtype, or a list of either."""
    if isinstance(dtypes, str):
        dtypes = re.findall(r"[^\s,]+", dtypes)
    listed = dtypes if isinstance(dtypes, list | tuple | set | frozenset) else [dtypes]
    if not listed:
        raise CheckError('dtypes is empty; name one, as in dtypes="f32"')
    return list(dict.fromkeys(map(read_dtype, listed)))
