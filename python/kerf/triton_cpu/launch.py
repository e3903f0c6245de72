"""Runs the programs of a launch one after another, and keeps count of their steps and time."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from types import GeneratorType
from typing import Any

import numpy as np

from kerf import faults
from kerf.triton_cpu.errors import DeviceError, NotEmulated, TooSlow
from kerf.triton_cpu.formats import HELD, Array, convert
from kerf.triton_cpu.memory import Extent, Space
from kerf.triton_cpu.origins import ANYWHERE
from kerf.triton_cpu.translate import Program

SECONDS = 2.0  # of CPU time that a launch may take in a worker
SECONDS_IN_WHILE = 10.0  # longer, so that an endless loop comes to its last step
TICK = 0.05
SPARE_ROUNDS = 2**13  # of a while loop, beyond what its bounds and the tensors' sizes explain
LARGEST_GRID = (2**31 - 1, 65535, 65535)
Bounds = Callable[[], tuple[Array, ...]]  # of a while loop, once it has gone round


def scalar(value: Any, element: str) -> Array:
    if element == "ptr" and not isinstance(value, int):
        return np.int64(0 if value is None else value.data_ptr())
    if element.startswith(("i", "ptr")):
        return np.uint64(value % 2**64).astype(HELD[element])
    return convert(np.float64(value), element)[()]


def tensor_of(value: Any) -> Any:
    """A PyTorch tensor, also from inside triton.reinterpret's wrapper, or None."""
    value = getattr(value, "base", value)
    return value if hasattr(value, "untyped_storage") else None


class Overtime:
    """kerf grants whole seconds. A second for each launch would hide a wrapper's endless loop."""

    owed = 0.0

    @classmethod
    def claim(cls, seconds: float) -> None:
        cls.owed += seconds
        if cls.owed > 0:
            faults.allow_seconds(math.ceil(cls.owed))
            cls.owed -= math.ceil(cls.owed)


class Launch:
    note = ""  # follows each place. The autotuner names its config here.

    def __init__(self, program: Program, grid: list[int], arguments: list[tuple[str, Any]]) -> None:
        self.program = program
        self.grid = grid
        self.arguments = arguments
        self.extents = {
            i: Extent(name, tensor)
            for i, (name, value) in enumerate(arguments)
            if (tensor := tensor_of(value)) is not None
        }
        self.began = time.thread_time()
        self.ticked = time.monotonic()
        self.waited = 0  # rounds of polling, in all programs, since one of them got further
        self.stuck = False  # whether a program has polled where it cannot give way to another

    def space(self, origins: tuple[int, ...]) -> Space:
        own = [self.extents[i] for i in origins if i in self.extents]
        others = list(self.extents.values())
        if own and not self.program.computes_addresses:
            # An overrun that lands in another tensor is still one, unless it was given the way.
            given = {value for _, value in self.arguments if isinstance(value, int)}
            start, width = own[0].address, own[0].root.element_size()
            others = [
                other
                for other in others
                if {other.address - start, (other.address - start) // width} & given
            ]
        return Space(own, others, len(own) < len(origins) or ANYWHERE in origins, self.note)

    def tick(self, done: float = 1.0, limit: float = SECONDS) -> None:
        """`done` is at least the part of the launch that has been done."""
        now = time.monotonic()
        if now - self.ticked > TICK:
            Overtime.claim(now - self.ticked)
            self.ticked = now
            spent = time.thread_time() - self.began
            if spent > max(TICK, limit * done) and faults.allow_seconds is not faults.ignore:
                raise TooSlow(f"the launch would take {spent / done:.0f} s on the CPU")

    def steps(self, place: str, integer: Any, start: Array, stop: Array, step: Array) -> Any:
        if step <= 0:  # the compiler has turned round any loop whose step is a negative constant
            if start < stop:
                raise faults.EndlessLoop(f"in the loop at {place}, whose step is {step}{self.note}")
            return ()
        indices = range(start, stop, step)
        return map(integer, indices if len(indices) < 16 else self.timed(indices))

    def timed(self, indices: range) -> Iterator[int]:
        began = time.monotonic()
        for done, index in enumerate(indices, 1):
            yield index
            self.tick(done / len(indices) if self.ticked - began > TICK else 1.0)

    def most_rounds(self, bounds: Bounds) -> float:
        sizes = [extent.root.numel() for extent in self.extents.values()]
        reaches = [np.abs(bound.astype(np.float64)) for bound in bounds()]
        sizes += [np.max(reach, initial=0, where=np.isfinite(reach)) for reach in reaches]
        return SPARE_ROUNDS + 2 * float(max(sizes, default=0))

    def rounds(self, place: str, bounds: Bounds) -> Iterator[None]:
        for count in itertools.count():
            if count % SPARE_ROUNDS == SPARE_ROUNDS - 1 and count > self.most_rounds(bounds):
                raise faults.EndlessLoop(f"in the loop at {place}{self.note}")
            yield
            self.tick(limit=SECONDS_IN_WHILE)

    def polls(self, place: str, bounds: Bounds) -> Iterator[None]:
        """The rounds of a while loop that may wait for another program."""
        yield
        most = self.most_rounds(bounds) + 2 * math.prod(self.grid)
        while self.waited < most:
            self.waited += 1
            self.tick(limit=SECONDS_IN_WHILE)
            yield
        if self.stuck:
            raise NotEmulated(f"a wait for another program in a function not inlined, at {place}")
        raise faults.EndlessLoop(f"in the loop at {place}{self.note}")

    def require(self, condition: Array, place: str, message: str) -> None:
        if not condition.all():
            raise DeviceError(f"tl.device_assert at {place}{self.note} failed: {message}")

    def run_programs(self) -> None:
        entry = self.program.entry
        spaces = [self.space(origins) for origins in self.program.spaces]
        pairs = zip(self.arguments, self.program.parameters, strict=True)
        values = [scalar(value, element) for (_, value), element in pairs]
        width, height, _ = self.grid
        count = math.prod(self.grid)
        waiting: deque[Iterator[None]] = deque()
        for i in range(count):
            ids = np.int32(i % width), np.int32(i // width % height), np.int32(i // width // height)
            running = entry(self, spaces, ids, *values)
            # A program that polls is a generator, which gives way to the others at each round.
            if isinstance(running, GeneratorType) and next(running, True) is None:
                waiting.append(running)
            self.tick((i + 1) / count if i else 1.0)
        while waiting:
            running = waiting.popleft()
            if next(running, True) is None:
                waiting.append(running)

    def run(self) -> None:
        if any(not 0 <= n <= most for n, most in zip(self.grid, LARGEST_GRID, strict=True)):
            raise DeviceError(f"CUDA cannot launch a grid of {tuple(self.grid)}")
        try:
            with np.errstate(all="ignore"):
                self.run_programs()
        except DeviceError:
            raise
        except Exception as error:
            raise NotEmulated(f"this kernel, for an error of its own: {error!r}") from error
        finally:
            Overtime.claim(time.monotonic() - self.ticked)
