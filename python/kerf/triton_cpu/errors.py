"""What the runner raises besides a kernel's faults."""

from kerf.buffers import Postponed, Unsupported


class NoException(type):
    """Takes Exception out of a class's bases.

    A wrapper with `except Exception` would turn a limit of the runner into a wrong result or an
    error of its own. `except kerf.Unsupported` still catches these classes.
    """

    def mro(cls) -> list[type]:
        return [base for base in super().mro() if base is not Exception]


class NotEmulated(Unsupported, metaclass=NoException):
    def __str__(self) -> str:
        return f"without a GPU, kerf cannot run {self.args[0]}"


class TooSlow(Postponed, metaclass=NoException):
    """The launch would take too long on the CPU."""


class NeedsDevice(Unsupported, AssertionError, RuntimeError):
    """PyTorch probes for CUDA by catching the last two."""


class DeviceError(RuntimeError):
    """What a GPU would report too."""
