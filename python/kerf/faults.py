"""How code that watches a kernel from inside its call, as an interpreter does, reports to kerf.

The exceptions are no `Exception`, so that the code under test does not swallow them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass
class StrayAccess(BaseException):
    write: bool
    tensor: int  # the address of an element of the tensor that it missed
    argument: str  # what the device code calls that tensor
    side: Literal["before", "after", "gap"]
    distance: int  # bytes by which it reaches outside; for a gap, from the lowest element
    place: str  # as in "tl.load at softmax.py:12"
    owner: str = ""  # what the case calls that tensor, if it is not one of the call's

    def __str__(self) -> str:
        verb = "writes" if self.write else "reads"
        if self.side == "gap":
            return f"{self.place} {verb} between the elements of {self.argument}"
        end = "past the end" if self.side == "after" else "before the start"
        return f"{self.place} {verb} {self.distance} bytes {end} of {self.argument}"


class EndlessLoop(BaseException):
    """Its text says where, as in "in the loop at softmax.py:20"."""


def ignore(seconds: float) -> None:
    """Outside a worker, nothing counts as a hang."""


# Gives the running call so much more time before it counts as a hang. kerf sets it for each call.
allow_seconds: Callable[[float], object] = ignore
