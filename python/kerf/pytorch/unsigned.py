"""PyTorch has had u16 and u32 since version 2.3, and only for a few ops."""

import functools
import re

from kerf.pytorch.common import version_of

OPS = {
    *("all", "any", "bitwise_and", "bitwise_or", "bitwise_xor", "cast", "cat", "embedding", "eq"),
    *("mul", "ne", "repeat", "roll", "signbit", "slice", "sort", "transpose", "where"),
}


@functools.cache
def has_dtypes() -> bool:
    return [int(part) for part in re.findall(r"\d+", version_of("torch"))[:2]] >= [2, 3]


def has_kernel(name: str, dtypes: tuple[str, str]) -> bool:
    return {"u16", "u32"}.isdisjoint(dtypes) or (name in OPS and has_dtypes())
