"""What may stand for an argument in `shapes`, besides a shape and a constant."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

Shape = str | Sequence[str | int]


@dataclass(frozen=True)
class Tensor:
    """`min` and `max` are numbers, or sizes such as "V - 1"."""

    shape: Shape
    dtype: Any = None  # by default the one under test
    _: KW_ONLY
    min: float | str | None = None
    max: float | str | None = None
    special: bool = False  # it may hold NaN, infinities and the extremes of its dtype
    layouts: str | None = None  # in place of the check's
    grad: bool = True  # its gradient is checked, if it is floating


def Index(shape: Shape, below: str | int, dtype: Any = "i64") -> Tensor:
    """A tensor of indices into an axis of the size `below`."""
    return Tensor(shape, dtype, min=0, max=f"({below}) - 1")


@dataclass(frozen=True)
class Number:
    """A float."""

    min: float
    max: float


class Choice:
    """One of some values of any type. Shrinking moves towards the first."""

    def __init__(self, *values: Any) -> None:
        self.values = values


@dataclass(frozen=True)
class Size:
    """An int that follows from the sizes, such as "H" or "2 * D"."""

    expression: str
