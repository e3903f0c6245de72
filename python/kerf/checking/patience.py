"""Tells a call that is slow, or is compiling, from one that hangs."""

import re
import signal
from types import FrameType

from kerf import faults

# A loop over elements in Python takes about this long for each unit of a case's work.
SECONDS_PER_WORK = 10e-6
MOST_SECONDS = 1.0  # that a case is expected to take
LITTLE_WORK = 1 << 16  # such a case is always tried
LOOK_INTERVAL = 0.25
COMPILER = re.compile(
    r"importlib\._bootstrap|/torch/(_dynamo|_inductor)/(convert_frame|compile_fx|\w*cache|async)"
    r"|/cpp_extension\.py|/triton/(compiler/|runtime/(build|autotuner)|testing)|/numba/core/compiler"
    r"|/cupy/cuda/compiler"
)


def look_for_compiler(number: int, frame: FrameType | None) -> None:
    while frame and not COMPILER.search(frame.f_code.co_filename):
        frame = frame.f_back
    if frame:
        faults.allow_seconds(10)


class Watch:
    def __enter__(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, LOOK_INTERVAL, LOOK_INTERVAL)

    def __exit__(self, *exception: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)


def prepare() -> None:
    signal.signal(signal.SIGALRM, look_for_compiler)
    signal.siginterrupt(signal.SIGALRM, False)


class Pace:
    """How long the cases of one kernel take in this process. A new process tries any case."""

    def __init__(self) -> None:
        self.cases = 0
        self.work = 0  # of the largest so far
        self.seconds_per_work = 0.0

    def is_too_slow(self, work: int) -> bool:
        is_large = work > max(2 * self.work, LITTLE_WORK)
        return is_large and work * self.seconds_per_work > MOST_SECONDS

    def is_telling(self, work: int) -> bool:
        """The first case may have compiled or imported."""
        return self.cases > 0 and 2 * work > self.work

    def note(self, work: int, seconds: float) -> None:
        self.work = max(self.work, work)
        self.seconds_per_work = seconds / max(work, 1)
