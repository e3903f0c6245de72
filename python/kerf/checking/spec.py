"""A check as data: the arguments of `kerf.check`, validated."""

import contextlib
import dataclasses
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kerf.checking import sizes
from kerf.checking.arguments import Choice, Number, Size, Tensor
from kerf.checking.dtypes import FLOATS, one_of, read_dtype
from kerf.checking.errors import CheckError

if TYPE_CHECKING:
    from kerf.checking.library import Library

Function = Callable[..., Any]

MOST_TENSORS = 8
MOST_PARAMS = 22
LAYOUTS = ["contiguous", "rows", "step", "gapped", "permuted", "broadcast", "reversed"]
GRAD = "grad"  # the parameter that says what gradient comes in
AUTOTUNE = "autotune"  # the one that says which config of a Triton kernel runs
INCOMING = ["none", "ones", "dense", "permuted", "gapped", "scalar", "same_rows", "same_columns"]


@dataclass(frozen=True)
class Constant:
    value: Any


Argument = Tensor | Number | Choice | Size | Constant


@dataclass
class Check:
    kernel: Function
    reference: Function
    arguments: dict[str, Argument]  # in the order in which they are passed
    dims: dict[str, sizes.Values]  # of every name in a size
    dtypes: list[str]
    arrays: str  # those that the reference gets
    name: str = ""
    where: list[str] = field(default_factory=list)
    backward: bool = False
    incoming: Sequence[str] = tuple(INCOMING)  # the gradients that may come in
    inplace: list[str] = field(default_factory=list)
    overwrites_incoming: bool = False  # the gradient
    layouts: str | None = None  # None for all that the library has
    atol: float | None = None
    rtol: float | None = None
    precision: str | None = None
    exact: bool = False  # on its samples, the reference only compared and moved data
    align: int = 0  # bytes; 0 for one element
    far: bool = False  # its tensors may span more than 2 GiB
    device: str = "cpu"  # the kernel's; devices.choose_device may make it "cuda"
    # The sizes of `like`. A name whose change the reference refuses keeps this value.
    example: dict[str, int] = field(default_factory=dict)
    # For functions that depend on the case. From its parameters, it makes the two.
    build: Callable[[Mapping[str, Any]], tuple[Function, Function]] | None = None

    @property
    def tensors(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.arguments.items() if isinstance(each, Tensor)}

    def functions(self, params: Mapping[str, Any]) -> tuple[Function, Function]:
        return self.build(params) if self.build else (self.kernel, self.reference)

    @property
    def kernel_library(self) -> "Library":
        from kerf.checking.library import CUDA_ARRAYS, library_named

        return library_named(CUDA_ARRAYS if self.device == "cuda" else self.arrays)

    def callables(self, dtype: str, **params: Any) -> tuple[Function, Function]:
        """The kernel and the reference, with any weights that they have in that dtype."""
        from kerf.checking.library import library_named

        convert = library_named(self.arrays).convert
        kernel, reference = self.functions(params)
        return self.kernel_library.convert(kernel, dtype), convert(reference, dtype)


def labels_of(choice: Choice) -> list[str]:
    """Words for the values, which are the same in each process."""
    texts = [str(getattr(value, "__name__", value)) for value in choice.values]
    texts = [re.sub(r"[^\w.+-]+|\.\.+", "_", text, flags=re.A).strip("_") for text in texts]
    good = len(set(texts)) == len(texts) and all(0 < len(t) < 24 and "0x" not in t for t in texts)
    return texts if good else [f"choice{i}" for i in range(len(texts))]


@contextlib.contextmanager
def about(place: str) -> Iterator[None]:
    try:
        yield
    except CheckError as error:
        raise CheckError(f"{place}: {error}") from None


def words_of(text: Any) -> list[str]:
    return re.findall(r"[^\s,|]+", text) if isinstance(text, str) else list(text)


def read_layouts(layouts: Any) -> str | None:
    if layouts is None:
        return None
    return "|".join(one_of("layout", word, LAYOUTS) for word in words_of(layouts)) or "contiguous"


def read_end(end: Any) -> float | str | None:
    if isinstance(end, str):
        return sizes.read_size(end)
    if end is not None and not (hasattr(end, "__float__") and not math.isnan(end)):
        raise CheckError(f"{end!r} is no end of a range; give a number, or a size")
    return None if end is None else float(end)


def read_tensor(tensor: Tensor) -> Tensor:
    low, high = read_end(tensor.min), read_end(tensor.max)
    if isinstance(low, float) and isinstance(high, float) and low > high:
        raise CheckError(f"min is {low:g}, which is above max, {high:g}")
    return dataclasses.replace(
        tensor,
        shape=sizes.read_shape(tensor.shape),
        dtype=None if tensor.dtype is None else read_dtype(tensor.dtype),
        min=low,
        max=high,
        layouts=read_layouts(tensor.layouts),
    )


def read_argument(name: str, given: Any, dims: dict[str, sizes.Values]) -> Argument:
    if isinstance(given, str | tuple | list):
        given = Tensor(given)
    if isinstance(given, Tensor):
        return read_tensor(given)
    if isinstance(given, range):
        dims[name] = sizes.read_values(given, -sizes.LARGEST)
        return Size(name)
    if isinstance(given, Size):
        return Size(sizes.read_size(given.expression))
    if isinstance(given, Number) and not -math.inf < given.min <= given.max < math.inf:
        raise CheckError("a Number needs a finite min and max, in that order")
    if isinstance(given, Choice) and not 1 <= len(given.values) <= sizes.MOST_CHOICES:
        raise CheckError(f"a Choice needs 1 to {sizes.MOST_CHOICES} values")
    return given if isinstance(given, Number | Choice | Constant) else Constant(given)


def sizes_of(argument: Argument) -> list[str]:
    if isinstance(argument, Tensor):
        ends = [end for end in (argument.min, argument.max) if isinstance(end, str)]
        return [*map(str, argument.shape), *ends]
    return [argument.expression] if isinstance(argument, Size) else []


def read_arguments(
    shapes: Mapping[str, Any], dims: Mapping[str, Any]
) -> tuple[dict[str, Argument], dict[str, sizes.Values]]:
    if not isinstance(shapes, Mapping) or not isinstance(dims, Mapping):
        raise CheckError('shapes and dims are dicts, as in shapes={"x": "B H"}, dims={"H": 64}')
    arguments: dict[str, Argument] = {}
    own: dict[str, sizes.Values] = {}
    for name, given in shapes.items():
        with about(f"shapes[{name!r}]"):
            if not isinstance(name, str) or not sizes.NAME.fullmatch(name):
                raise CheckError("a name is a letter, then at most 47 letters, digits or '_'")
            arguments[name] = read_argument(name, given, own)
    names = sizes.names_in(" ".join(size for each in arguments.values() for size in sizes_of(each)))
    values = {name: own.get(name, sizes.USUAL) for name in names}
    for name, given in dims.items():
        with about(f"dims[{name!r}]"):
            if not values:
                raise CheckError("no shape has a size with a name")
            values[one_of("size", str(name), list(values))] = sizes.read_values(given)
    return arguments, values


def validate(check: Check) -> None:
    """What no single argument shows."""
    for role in ("kernel", "reference"):
        if not callable(getattr(check, role)):
            raise TypeError(f"the {role} is {getattr(check, role)!r:.60}, which is not callable")
    if not 1 <= len(check.tensors) <= MOST_TENSORS:
        raise CheckError(f"shapes has {len(check.tensors)} tensors, and needs 1 to {MOST_TENSORS}")
    drawn = [name for name, each in check.arguments.items() if isinstance(each, Number | Choice)]
    if len(check.dims) + len(drawn) > MOST_PARAMS:
        raise CheckError(f"a check may have {MOST_PARAMS} sizes, numbers and choices")
    names = [*check.dims, *drawn, *[GRAD] * check.backward, AUTOTUNE]
    for name in names:
        if names.count(name) > 1:
            raise CheckError(f"{name!r} names two things that kerf varies; rename one")
    with about("inplace"):
        for name in check.inplace:
            one_of("tensor", name, list(check.tensors))
    with about("where"):
        for name in sizes.names_in(" ".join(check.where)):
            if not isinstance(check.dims[one_of("size", name, list(check.dims))], range):
                raise CheckError(f"{name} is a list in dims; give it a range or one value")
    for word in ("atol", "rtol"):
        value = getattr(check, word)
        if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
            raise CheckError(f"{word} is {value!r}; give a finite number of at least 0")
    if check.align not in [0, *(1 << power for power in range(13))]:
        raise CheckError(f"align is {check.align!r}; give a power of two of up to 4096 bytes")
    if check.backward and check.arrays == "numpy":
        raise CheckError('backward needs autograd; pass arrays="torch" or arrays="jax"')
    if check.backward and not any(
        (each.dtype or dtype) in FLOATS and each.grad
        for each in check.tensors.values()
        for dtype in check.dtypes
    ):
        raise CheckError("backward needs a floating tensor among the arguments")
