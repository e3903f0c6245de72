"""The part of a repro script that places tensors beside guard pages and checks the results.

Repro scripts hold this file's text after that of buffers.py, without its imports of kerf.
"""

import ctypes
import faulthandler
import itertools
import math
import mmap
import struct
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from kerf.buffers import FORMATS, Buffer, Invalid, Unsupported, WrongResult, libc

GUARD = 1 << 24
MAP_NORESERVE = 0x4000
FLOAT_FIELDS = {"f8e4m3fn": (4, 3), "f8e5m2": (5, 2), "f16": (5, 10), "bf16": (8, 7)}


def value_of(dtype: str, bits: bytes) -> float:
    if dtype in ("f32", "f64", "c64", "c128"):
        return float(struct.unpack("f" if len(bits) == 4 else "d", bits)[0])
    number = int.from_bytes(bits, "little", signed=dtype.startswith("i"))
    if dtype not in FLOAT_FIELDS:
        return number
    width, digits = FLOAT_FIELDS[dtype]
    sign = -1.0 if number >> width + digits else 1.0
    exponent, fraction = number >> digits & (1 << width) - 1, number & (1 << digits) - 1
    if exponent == (1 << width) - 1 and (dtype != "f8e4m3fn" or fraction == 7):
        return math.nan if fraction else sign * math.inf
    scale = max(exponent, 1) - (1 << width - 1) + 1 - digits
    return sign * math.ldexp(fraction + (bool(exponent) << digits), scale)


@dataclass
class Tensor:
    """The lists are row-major, with two scalars for a complex element."""

    dtype: str
    shape: list[int]
    strides: list[int]
    canary: int = 0  # the bits of all other memory, and of an output beforehand
    bits: Sequence[int] = ()  # of an input
    accepted: Sequence[list[float]] = ()  # for an output: low, high, and any other right values
    exact: Sequence[int] = ()  # the only right bits
    wrong: Sequence[int] = ()  # a wrong answer, where several are right
    host: str = ""  # the input whose memory this output shares
    guard_before: bool = False  # and not after
    spare: int = 0  # bytes between the tensor and that guard

    def place(self, host: "Tensor | None") -> Buffer:
        size = FORMATS[self.dtype].size
        self.width = size // 2 if self.dtype.startswith("c") else size
        elements = [
            size * sum(i * stride for i, stride in zip(index, self.strides, strict=True))
            for index in itertools.product(*map(range, self.shape))
        ]
        offsets = [at + part for at in elements for part in range(0, size, self.width)]
        low, high = min(elements, default=0), max(elements, default=-size) + size
        room = -(-(high - low + self.spare + 64) // mmap.PAGESIZE) * mmap.PAGESIZE
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE
        self.memory: mmap.mmap = host.memory if host else mmap.mmap(-1, room + 2 * GUARD, flags)
        base = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        origin = GUARD + (self.spare - low if self.guard_before else room - self.spare - high)
        self.origin: int = host.origin if host else origin
        self.places = [self.origin + offset for offset in offsets]
        # Of a huge span, only the pages that hold elements are filled and checked.
        pages = range(GUARD, GUARD + room, mmap.PAGESIZE)
        used = {at - at % mmap.PAGESIZE for at in self.places}
        self.pages = [] if host else sorted(used) if room > GUARD else list(pages)
        for page in self.pages:
            self.write(page, [self.canary] * (mmap.PAGESIZE // self.width))
        for at, bits in zip(self.places, self.bits, strict=False):
            self.write(at, [bits])
        for guard in () if host else (base, base + GUARD + room):
            libc.mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(GUARD), 0)
        return Buffer(base + self.origin, self.dtype, self.shape, self.strides)

    def pack(self, scalars: Sequence[int]) -> bytes:
        return b"".join((bits % 256**self.width).to_bytes(self.width, "little") for bits in scalars)

    def write(self, at: int, scalars: Sequence[int]) -> None:
        self.memory[at : at + self.width * len(scalars)] = self.pack(scalars)

    def read(self) -> list[bytes]:
        return [self.memory[at : at + self.width] for at in self.places]

    def snapshot(self, but_elements: bool) -> list[bytes]:
        pages = {page: bytearray(self.memory[page : page + mmap.PAGESIZE]) for page in self.pages}
        for at in self.places if but_elements and pages else ():
            within = at % mmap.PAGESIZE
            pages[at - within][within : within + self.width] = bytes(self.width)
        return [bytes(page) for page in pages.values()]

    def faults(self, name: str) -> list[str]:
        found = []
        for i, (bits, right) in enumerate(zip(self.read(), self.accepted, strict=False)):
            value = value_of(self.dtype, bits)
            good = right[0] <= value <= right[1] or value in right[2:]
            good |= math.isnan(value) and any(map(math.isnan, right[2:]))
            if value == 0 and 0 in right[2:]:  # then its sign counts
                good = math.copysign(1, value) == math.copysign(1, right[-1])
            expected = " or ".join(
                [f"{right[0]} to {right[1]}"] * (right[0] <= right[1]) + [*map(str, right[2:])]
            )
            if self.exact:
                good, expected = bits == self.pack([self.exact[i]]), f"the bits {self.exact[i]:#x}"
            if not good:
                found.append(f"scalar {i} of {name} is {value}, expected {expected}")
        return found[:5]


@dataclass
class Step:
    call: Callable[[dict[str, Buffer]], None]
    tensors: dict[str, Tensor]
    invalid: bool = False  # the call must be refused

    def place(self) -> None:
        self.buffers = {
            name: tensor.place(self.tensors.get(tensor.host))
            for name, tensor in sorted(self.tensors.items(), key=lambda item: bool(item[1].host))
        }
        self.before = self.untouchable()

    def untouchable(self) -> dict[str, list[bytes]]:
        hosts = [tensor.host for tensor in self.tensors.values()]
        return {
            name: tensor.snapshot(not self.invalid and (bool(tensor.accepted) or name in hosts))
            for name, tensor in self.tensors.items()
        }

    def run(self) -> list[str]:
        try:
            self.call(self.buffers)
        except Unsupported:
            sys.exit(125)
        except (Invalid, WrongResult, RuntimeError, IndexError, ValueError):
            if not self.invalid:
                raise
        else:
            if self.invalid:
                return ["the invalid call was not refused"]
        after = self.untouchable()
        found = [f"memory in or around {n} changed" for n in after if after[n] != self.before[n]]
        wrong = [each for each in self.tensors.values() if each.wrong]
        if wrong and all(b"".join(each.read()) == each.pack(each.wrong) for each in wrong):
            found.append("the outputs are still those that kerf found to be wrong")
        for name, tensor in {} if self.invalid else self.tensors.items():
            found += tensor.faults(name)
        return found


def main(steps: list[Step], threads: int, seconds: int, repeats: bool) -> int:
    """With `repeats`, all steps must also give the same bits."""
    faulthandler.enable()
    faulthandler.dump_traceback_later(seconds, exit=True)
    for step in steps:
        step.place()
    with ThreadPoolExecutor(threads) as pool:
        found = [
            fault
            for faults in (pool.map if threads > 1 else map)(Step.run, steps)
            for fault in faults
        ]
    results = [[tensor.read() for tensor in step.tensors.values()] for step in steps]
    if repeats and results.count(results[0]) < len(results):
        found.append("the same call gave different results")
    print("\n".join(found) or "it passes")
    return 1 if found else 0
