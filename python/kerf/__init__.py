"""Checks Python functions with kerf, the fuzzer for tensor kernels. See docs/python-checks.md."""

from kerf.buffers import Buffer, Invalid, Postponed, Unsupported
from kerf.checking.arguments import Choice, Index, Number, Size, Tensor
from kerf.checking.errors import CheckError, Failure, Passed
from kerf.checking.front import check, load, replay
from kerf.user import kernel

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
