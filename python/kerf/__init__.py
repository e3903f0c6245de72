"""Checks Python functions with kerf, the fuzzer for tensor kernels. See docs/python-checks.md."""

from typing import TYPE_CHECKING, Any

from kerf.buffers import Buffer, Invalid, Postponed, Unsupported
from kerf.checking.arguments import Choice, Index, Number, Size, Tensor
from kerf.checking.errors import CheckError, Failure, Passed
from kerf.checking.preparation import prepare_for_script
from kerf.user import kernel

if TYPE_CHECKING:
    from kerf.checking.front import check, load, replay
else:

    def __getattr__(name: str) -> Any:
        """Each worker imports this package, and most need none of these."""
        if name not in ("check", "load", "replay"):
            raise AttributeError(f"module 'kerf' has no attribute {name!r}")
        from kerf.checking import front

        return getattr(front, name)


__all__ = [
    "Buffer",
    "CheckError",
    "Choice",
    "Failure",
    "Index",
    "Invalid",
    "Number",
    "Passed",
    "Postponed",
    "Size",
    "Tensor",
    "Unsupported",
    "check",
    "kernel",
    "load",
    "replay",
]

prepare_for_script()
