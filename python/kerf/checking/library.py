"""What a check needs of a library of arrays. Adding one takes a module and a line in MODULES."""

import functools
import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from types import CodeType
from typing import TYPE_CHECKING, Any

from kerf.buffers import Buffer
from kerf.checking.dtypes import one_of
from kerf.checking.spec import Function

if TYPE_CHECKING:
    from kerf.checking.noise import Noise

MODULES = {"torch": "on_torch", "jax": "on_jax", "numpy": "on_numpy"}
CUDA_ARRAYS = "torch.cuda"  # which no user names; devices.py chooses them

# A name for each part of a result, and that part.
Leaves = list[tuple[str, Any]]
# From a gradient for some of those, by position, it gives the gradients of the arguments.
Pullback = Callable[[dict[int, Any]], Leaves]


def leaves_of(result: Any, name: str = "result") -> Leaves:
    if isinstance(result, dict):
        parts = sorted(result.items(), key=lambda item: str(item[0]))
    elif isinstance(result, tuple | list):
        parts = list(enumerate(result))
    else:
        return [] if result is None else [(name, result)]
    return [leaf for key, part in parts for leaf in leaves_of(part, f"{name}[{key!r}]")]


class Library(ABC):
    layouts: str  # those that its arrays can have
    allocator = b"\n"  # a part of the path of the shared library that allocates them, if one does
    seconds_to_start = 0.0  # that a call may take to compile
    forks = True  # whether it still works in a child of a process that has used it

    @abstractmethod
    def adopt(self, buffer: Buffer) -> Any:
        """For the kernel: the same memory, if the library allows."""

    @abstractmethod
    def make(self, values: Any, dtype: str) -> Any:
        """From a NumPy array."""

    @abstractmethod
    def copy(self, array: Any) -> Any:
        """Contiguous."""

    @abstractmethod
    def values(self, array: Any) -> Any:
        """A NumPy copy, in f64 or c128 if it is floating."""

    @abstractmethod
    def bytes_at(self, array: Any, index: tuple[int, ...]) -> bytes:
        """Of one element."""

    @abstractmethod
    def widened(self, noise: "Noise") -> AbstractContextManager[Any]:
        """While it lasts, functions from `convert` compute in f64 and show `noise` their ops."""

    def widen(self, values: Any, noise: "Noise") -> Any:
        """An argument for such a function, from `values`."""
        return self.make(values, "c128" if values.dtype.kind == "c" else "f64")

    def convert(self, function: Function, dtype: str, wide: bool = False) -> Function:
        """With any weights that it has in that dtype, and if `wide` then in f64."""
        return function

    def guarded(self) -> AbstractContextManager[Any]:
        """While it lasts, new arrays are in guarded memory, if `allocator` does not see to that."""
        return nullcontext()

    def call(self, function: Function, arguments: Sequence[Any]) -> Leaves:
        return leaves_of(function(*arguments))

    def record(
        self, function: Function, arguments: list[Any], wanted: dict[int, str], changed: set[int]
    ) -> tuple[Leaves, Pullback]:
        """As `call`, with gradients for the `wanted` arguments. It may write to `changed` ones."""
        raise NotImplementedError

    def has_gradient(self, array: Any) -> bool:
        raise NotImplementedError

    def strided(self, storage: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
        """A view of a flat array, or a copy of that if the library has no views."""
        raise NotImplementedError

    @abstractmethod
    def source(self, values: str, dtype: str) -> str:
        """Python source for an array, from that of a list or of a NumPy array."""


@functools.cache
def library_named(arrays: str) -> Library:
    name = "on_cuda" if arrays == CUDA_ARRAYS else MODULES[arrays]
    module = importlib.import_module(f"kerf.checking.{name}")
    library: Library = module.LIBRARY
    return library


def names_used(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_used(constant)


def packages_of(thing: Any) -> set[str]:
    """Those that an object comes from, or whose globals a function names."""
    thing = getattr(thing, "func", thing)  # of a partial
    things = [thing, *type(thing).__mro__]
    if hasattr(thing, "__code__") and hasattr(thing, "__globals__"):
        things += [thing.__globals__.get(name) for name in names_used(thing.__code__)]
    names = [getattr(each, "__module__", None) or getattr(each, "__name__", "") for each in things]
    return {str(name).partition(".")[0].replace("jaxlib", "jax") for name in names}


def choose_library(arrays: str | None, clues: Sequence[Any]) -> str:
    """By default, that of the first clue that shows one, or else the first that is imported."""
    if arrays is not None:
        return one_of("kind of array", arrays, list(MODULES))
    found = [name for clue in clues for name in MODULES if name in packages_of(clue)]
    return [*found, *(name for name in MODULES if name in sys.modules), "numpy"][0]
