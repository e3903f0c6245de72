"""How a check ends."""

from dataclasses import dataclass

SLIGHT = "by no more than rounding of the largest result"  # ends the summary of such a finding


class CheckError(ValueError):
    """The check is at fault, or could not be run. It says nothing about the kernel."""


class Failure(AssertionError):
    """A finding. `repro` is the source of a script that fails while the fault is there."""

    def __init__(self, message: str, kind: str, id: str, repro: str) -> None:
        super().__init__(message, kind, id, repro)
        self.kind, self.id, self.repro = kind, id, repro

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Passed:
    cases: int  # in which a spoiled result would have been refused
    seed: int
    declined: int = 0  # or postponed: by either function, or by the runner of Triton
