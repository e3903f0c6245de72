"""Loads, stores and atomics, each checked against the tensors from which its pointer derives."""

import ctypes
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from kerf.faults import StrayAccess
from kerf.triton_cpu.blocks import Shape, full
from kerf.triton_cpu.errors import DeviceError
from kerf.triton_cpu.formats import EMULATED, HELD, STORED, Array, convert, decode, encode, unsigned

Site = tuple[str, str, Shape]  # its place, the format of an element, and the shape of the block
PAGE = 4096
Everything = ctypes.c_char * 2**62
UPDATES: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "max": np.maximum,
    "min": np.minimum,
    "umax": lambda old, new: np.where(unsigned(old) > unsigned(new), old, new),
    "umin": lambda old, new: np.where(unsigned(old) < unsigned(new), old, new),
    "xchg": lambda old, new: new,
    "cas": lambda old, new, expected: np.where(unsigned(old) == unsigned(expected), new, old),
}


# All memory from its second page on, with an element starting at each byte.
CELLS: dict[str, Array] = {
    element: np.ndarray((2**58,), stored, Everything.from_address(PAGE), strides=(1,))
    for element, stored in STORED.items()
}


def is_whole(mask: Array) -> bool:
    return mask is None or bool(np.count_nonzero(mask) == mask.size)


class Extent:
    """The memory that a kernel may reach through one tensor.

    That is the tensor's whole storage, since a wrapper may pass a slice and mean its neighbours
    too. But where the storage was made to fit a strided tensor, as those of kerf's inputs are, the
    gaps between that tensor's elements are someone else's.
    """

    def __init__(self, name: str, tensor: Any) -> None:
        self.name = name
        self.address = tensor.data_ptr()
        storage = tensor.untyped_storage()
        self.start = storage.data_ptr()
        self.size = storage.nbytes()
        self.root = tensor if tensor._base is None else tensor._base
        self.has_gaps = False
        if not self.root.is_contiguous() and not storage.resizable():
            axes = [(n, s) for n, s in zip(self.root.shape, self.root.stride(), strict=True) if s]
            span = 1 + sum((n - 1) * s for n, s in axes)
            reach = 1
            for n, s in sorted(axes, key=lambda axis: axis[1]):
                self.has_gaps |= n > 1 and s > reach
                reach += (n - 1) * s
            self.has_gaps &= span * self.root.element_size() == self.size

    @cached_property
    def owned(self) -> Array:
        """Which of the storage's elements are the root tensor's."""
        owned = np.zeros(self.size // self.root.element_size(), bool)
        np.ndarray(tuple(self.root.shape), bool, owned, strides=self.root.stride())[...] = True
        return owned

    def in_gaps(self, offsets: Array, size: int) -> Array:
        width = self.root.element_size()
        owned = self.owned[offsets >> width.bit_length() - 1]
        for byte in range(width, size, width):
            owned = owned & self.owned[(offsets + byte) // width]
        return ~owned

    def holds(self, addresses: Array, size: int) -> bool:
        offsets = addresses - self.start
        unsigned_offsets = offsets.view(np.uint64).ravel()  # argmax has less overhead than max
        farthest = int(unsigned_offsets[unsigned_offsets.argmax()])
        return farthest + size <= self.size and not (
            self.has_gaps and np.count_nonzero(self.in_gaps(offsets, size))
        )

    def misses(self, addresses: Array, size: int) -> Array:
        offsets = addresses - self.start
        missed = (offsets < 0) | (offsets > self.size - size)
        if self.has_gaps:
            missed[~missed] = self.in_gaps(offsets[~missed], size)
        return missed

    def distance(self, addresses: Array) -> int:
        offsets = addresses - self.start
        return int(np.maximum(-offsets, offsets - self.size).min())

    def fault(self, addresses: Array, size: int, write: bool, place: str) -> StrayAccess:
        low, high = int(addresses.min()) - self.start, int(addresses.max()) - self.start
        if high + size > self.size:
            reach = high + size - self.size
            return StrayAccess(write, self.address, self.name, "after", reach, place)
        if low < 0:
            return StrayAccess(write, self.address, self.name, "before", -low, place)
        return StrayAccess(write, self.address, self.name, "gap", low, place)


class Space:
    """The memory of the pointers that have the same origins.

    `own` are the tensors of those origins, and `others` those that the kernel has the means to
    reach from there. An `unbounded` pointer may also point into memory that is no argument.
    """

    def __init__(self, own: list[Extent], others: list[Extent], unbounded: bool, note: str) -> None:
        self.own = own
        self.others = others
        self.unbounded = unbounded
        self.note = note

    def indices(self, site: Site, addresses: Array, write: bool) -> Array:
        size = CELLS[site[1]].itemsize
        if addresses.size and not (self.own and self.own[0].holds(addresses, size)):
            self.check(addresses.ravel(), size, write, site[0] + self.note)
        return addresses - PAGE

    def check(self, addresses: Array, size: int, write: bool, place: str) -> None:
        if any(extent.holds(addresses, size) for extent in self.others):
            return
        for extent in self.own:
            addresses = addresses[extent.misses(addresses, size)]
        if not addresses.size:
            return
        if not self.unbounded:
            nearest = min(self.own, key=lambda extent: extent.distance(addresses))
            raise nearest.fault(addresses, size, write, place)
        if addresses.min() < PAGE or addresses.max() >= 2**57:
            raise DeviceError(f"{place} uses a null or invalid pointer")

    def load(self, site: Site, pointers: Array, mask: Array = None, other: Array = None) -> Array:
        _, element, shape = site
        if is_whole(mask):
            return decode(CELLS[element][self.indices(site, pointers, False)], element)
        mask = full(mask, shape)
        indices = self.indices(site, full(pointers, shape)[mask], False)
        result = np.empty(shape, HELD[element])
        result[...] = 0 if other is None else other
        result[mask] = decode(CELLS[element][indices], element)
        return result if shape else result[()]

    def store(self, site: Site, pointers: Array, values: Array, mask: Array = None) -> None:
        _, element, shape = site
        pointers, values = full(pointers, shape), full(values, shape)
        if not is_whole(mask):
            mask = full(mask, shape)
            pointers, values = pointers[mask], values[mask]
        CELLS[element][self.indices(site, pointers, True)] = encode(values, element)

    def atomic(
        self, site: Site, kind: str, pointers: Array, values: Array, mask: Array = None, *more: Any
    ) -> Array:
        _, element, shape = site
        lanes = np.flatnonzero(full(np.True_ if mask is None else mask, shape))
        indices = self.indices(site, full(pointers, shape).ravel()[lanes], True)
        operands = [full(operand, shape).ravel() for operand in (values, *more)]
        result = np.zeros(operands[0].size, HELD[element])
        while lanes.size:  # lanes that have the same address take turns
            distinct, first = np.unique(indices, return_index=True)
            now = lanes[first]
            result[now] = old = decode(CELLS[element][distinct], element)
            new = UPDATES[kind](old, *(operand[now] for operand in operands))
            rounds = kind == "add" and element in EMULATED
            CELLS[element][distinct] = encode(convert(new, element) if rounds else new, element)
            if len(first) == len(lanes):
                break
            lanes, indices = np.delete(lanes, first), np.delete(indices, first)
        return result.reshape(shape)[()]
