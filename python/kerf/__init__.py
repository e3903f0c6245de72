"""Offers Python functions to kerf, the fuzzer for tensor kernels. See docs/targets/python.md."""

from kerf.buffers import Buffer, Invalid, Postponed, Unsupported
from kerf.user import kernel

__all__ = ["Buffer", "Invalid", "Postponed", "Unsupported", "kernel"]
