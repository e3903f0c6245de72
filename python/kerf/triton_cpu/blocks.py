"""The operations on blocks that take more than one NumPy call.

Broadcasts are lazy: a block is a scalar, or an array of the block's rank that broadcasts to its
shape. `full` gives it that shape.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kerf.triton_cpu.formats import Array, unsigned

Shape = tuple[int, ...]
Region = Callable[..., Sequence[Array]]
MMA_DEPTH = 16  # products that a tensor core adds before it rounds to the accumulator's format


def full(x: Array, shape: Shape) -> Array:
    if x.shape == shape:
        return x
    spread = np.empty(shape, x.dtype)  # faster than np.broadcast_to at these sizes
    spread[...] = x
    return spread


def divide(a: Array, b: Array) -> Array:
    """C's division, which rounds toward zero."""
    return (a - np.fmod(a, b)) // b


def multiply_high(a: Array, b: Array) -> Array:
    product = unsigned(a).astype(object) * unsigned(b).astype(object)
    return np.array(product >> 8 * a.itemsize, unsigned(a).dtype).view(a.dtype)


def fma(a: Array, b: Array, c: Array) -> Array:
    wide = np.longdouble if a.dtype == np.float64 else np.float64
    return (a.astype(wide) * b.astype(wide) + c.astype(wide)).astype(a.dtype)


def dot(a: Array, b: Array, accumulator: Array) -> Array:
    if accumulator.dtype == np.int32:
        product = a.astype(np.float64) @ b.astype(np.float64)
        return product.astype(np.int64).astype(np.int32) + accumulator
    if a.dtype == np.float16 or b.dtype == np.float16:
        a, b = a.astype(np.float32), b.astype(np.float32)
    if accumulator.dtype != np.float16:
        return a @ b + accumulator
    for k in range(0, a.shape[-1], MMA_DEPTH):
        product = a[..., k : k + MMA_DEPTH] @ b[..., k : k + MMA_DEPTH, :]
        accumulator = (product + accumulator.astype(np.float32)).astype(np.float16)
    return accumulator


def each_lane(region: Region) -> Region:
    """Calls a region that branches once for each lane."""

    def call(*blocks: Array) -> list[Array]:
        lanes = [region(*lane) for lane in zip(*(block.flat for block in blocks), strict=True)]
        return [np.array(column).reshape(blocks[0].shape) for column in zip(*lanes, strict=True)]

    return call


def apply(region: Region, *blocks: Array) -> list[Array]:
    return [full(result, blocks[0].shape) for result in region(*blocks)]


def map_packed(region: Region, pack: int, *blocks: Array) -> list[Array]:
    results = apply(region, *(block.ravel()[i::pack] for block in blocks for i in range(pack)))
    groups = (results[i : i + pack] for i in range(0, len(results), pack))
    return [np.stack(group, -1).reshape(blocks[0].shape) for group in groups]


def reduce(combine: Region, axis: int, *blocks: Array) -> list[Array]:
    """Combines neighbours, as a tree."""
    rows = [np.moveaxis(block, axis, 0) for block in blocks]
    while len(rows[0]) > 1:
        rows = apply(combine, *(row[0::2] for row in rows), *(row[1::2] for row in rows))
    return [row[0] for row in rows]


def scan(combine: Region, axis: int, reverse: bool, *blocks: Array) -> list[Array]:
    """Doubles the span that each element holds, until that is all before it."""
    order = slice(None, None, -1 if reverse else 1)
    rows = [np.moveaxis(block, axis, 0)[order] for block in blocks]
    span = 1
    while span < len(rows[0]):
        tails = apply(combine, *(row[:-span] for row in rows), *(row[span:] for row in rows))
        rows = [np.concatenate([row[:span], tail]) for row, tail in zip(rows, tails, strict=True)]
        span *= 2
    return [np.moveaxis(row[order], 0, axis) for row in rows]


def histogram(x: Array, bins: int, mask: Any = True) -> Array:
    return np.bincount(x[mask & (x >= 0) & (x < bins)], minlength=bins).astype(np.int32)


def gather(source: Array, indices: Array, axis: int) -> Array:
    """An index out of range gives some element, as kernels discard those lanes afterwards."""
    return np.take_along_axis(source, indices.astype(np.int64) % source.shape[axis], axis)
