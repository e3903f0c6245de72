"""Runs a problem's code with its random tensors replaced, and if need be without any memory.

The tensors that kerf generates are the results of torch.rand and its like within get_inputs. So
whatever that does to them, such as a softmax or a symmetric sum, holds in every case.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from kerf.checking.dtypes import short_name

BELOW_ONE = 1 - 2.0**-24
DEVIATIONS = 4.0  # that bound a normal distribution


def text_of(size: int) -> str:
    return size.text if isinstance(size, Traced) else str(int(size))


def traced(function: Callable[[int, int], int], form: str) -> Callable[["Traced", Any], Any]:
    def method(self: "Traced", other: Any) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        return Traced(function(int(self), int(other)), form.format(self.text, text_of(other)))

    return method


class Traced(int):
    """A size that knows how it follows from the named ones."""

    text: str

    def __new__(cls, value: int, text: str = "") -> "Traced":
        size = super().__new__(cls, value)
        size.text = text or str(value)
        return size

    __add__ = __radd__ = traced(operator.add, "({}+{})")
    __mul__ = __rmul__ = traced(operator.mul, "({}*{})")
    __sub__ = traced(operator.sub, "({}-{})")
    __floordiv__ = traced(operator.floordiv, "({}/{})")


@dataclass
class Draw:
    """One random tensor. The ends of an integer one are sizes."""

    shape: list[str]
    dtype: str
    low: float | str
    high: float | str
    name: str = ""
    is_input: bool = False  # it goes to the model as it is


class OnMeta(TorchFunctionMode):  # type: ignore[misc]
    """Within `torch.device("meta")`, it keeps code that names a device from leaving that."""

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name, options = getattr(function, "__name__", ""), dict(options or {})
        if options.get("device") is not None:
            options["device"] = "meta"
        if name in ("to", "cpu", "item", "tolist") and arguments[0].is_meta:
            tensor, given = arguments[0], [*arguments[1:], *options.values()]
            if name in ("item", "tolist"):
                return torch.zeros(tensor.shape, dtype=tensor.dtype, device="cpu").tolist()
            dtypes = [getattr(each, "dtype", each) for each in given]
            return tensor.to(next((x for x in dtypes if isinstance(x, torch.dtype)), tensor.dtype))
        return function(*arguments, **options)


def shape_asked(name: str, arguments: Sequence[Any], options: dict[str, Any]) -> list[int]:
    if "_" in name:  # it fills a tensor, or makes one like it
        return list(arguments[0].shape)
    last = options.get("size", arguments[-1] if arguments else ())
    return list(last if isinstance(last, Sequence) else arguments)


def ends_of(name: str, arguments: Sequence[Any], options: dict[str, Any]) -> tuple[Any, Any]:
    if name == "randint":
        ends = [each for each in arguments if isinstance(each, int)]
        low, high = [0, *ends, *(options[x] for x in ("low", "high") if x in options)][-2:]
        return (text_of(low) if isinstance(low, Traced) else float(low)), (
            text_of(high - 1) if isinstance(high, Traced) else float(high - 1)
        )
    keys = ("from", "to") if name == "uniform_" else ("mean", "std")
    given = dict(zip(keys, arguments[1:] if name.endswith("_") else (), strict=False)) | options
    first, second = float(given.get(keys[0], 0)), float(given.get(keys[1], 1))
    if name in ("rand", "rand_like"):
        return 0.0, BELOW_ONE
    if name == "uniform_":
        return first, second
    return first - DEVIATIONS * second, first + DEVIATIONS * second


RANDOM = ("rand", "randn", "randint", "rand_like", "randn_like", "uniform_", "normal_")


class Recording(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.draws: list[Draw] = []
        self.results: list[tuple[Any, int]] = []  # of each draw, with its version then

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name, options = getattr(function, "__name__", ""), options or {}
        result = function(*arguments, **options)
        if name in RANDOM:
            shape = list(map(text_of, shape_asked(name, arguments, options)))
            ends = ends_of(name, arguments, options)
            dtype = "i64" if name == "randint" and result.is_floating_point() else result.dtype
            self.draws.append(Draw(shape, short_name(dtype), *ends))
            self.results.append((result, -1 if name.endswith("_") else result._version))
        return result


class Supplying(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, draws: list[Draw], tensors: Sequence[Any]) -> None:
        super().__init__()
        self.waiting = list(zip(draws, tensors, strict=True))

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name, options = getattr(function, "__name__", ""), options or {}
        if name not in RANDOM:
            return function(*arguments, **options)
        if not self.waiting:
            raise ValueError("get_inputs makes more random tensors at these sizes")
        draw, tensor = self.waiting.pop(0)
        if shape_asked(name, arguments, options) != list(tensor.shape):
            raise ValueError(f"{draw.name} has a shape that kerf cannot work out from the sizes")
        if name.endswith("_"):
            return arguments[0].copy_(tensor)
        if name == "randint":
            tensor = tensor.to(options.get("dtype") or tensor.dtype)
        return tensor if draw.is_input else tensor.clone()
