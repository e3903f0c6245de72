"""A KernelBench problem, at any sizes."""

import contextlib
import functools
import inspect
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import torch

from kerf.checking import sizes as expressions
from kerf.checking.dtypes import FLOATS, short_name
from kerf.checking.library import leaves_of
from kerf.checking.on_torch import torch_dtype
from kerf.checking.probe import words_for
from kerf.checking.spec import MOST_TENSORS
from kerf.kernelbench import source
from kerf.kernelbench.draws import Draw, OnMeta, Recording, Supplying, Traced
from kerf.target import CannotLoad

Sizes = Mapping[str, int]
SEED = 42  # KernelBench's own


def seed() -> None:
    torch.default_generator.manual_seed(SEED)


@contextlib.contextmanager
def on_meta() -> Iterator[None]:
    with torch.device("meta"), OnMeta():
        yield


def is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_plain, value))
    return isinstance(value, int | float)


def outline(value: Any) -> list[Any]:
    """All of it that sizes can change."""
    leaves = [leaf for _, leaf in leaves_of(value)]
    return [x.shape if torch.is_tensor(x) else x if is_plain(x) else None for x in leaves]


class Effects(NamedTuple):
    """What some sizes lead to."""

    model: Any
    inputs: Any
    shapes: list[list[int]]  # of the draws


class Problem:
    def __init__(self, path: Path, ties: Mapping[str, str]) -> None:
        """Each size in `ties` always equals the one that it names."""
        tree = source.parse(path)
        self.path, self.ties = path, dict(ties)
        self.stated = source.Sizes(tree).values
        self.own = {name: size for name, size in self.stated.items() if name not in ties}
        self.code = compile(tree, path, "exec")
        self.cached = functools.lru_cache(64)(lambda items: self.run(dict(items)))
        try:
            with on_meta():
                self.trace()
        except CannotLoad:
            raise
        except Exception as error:
            raise CannotLoad(f"the problem raises {words_for(error)}") from None

    def run(self, sizes: Sizes) -> dict[str, Any]:
        """Returns its globals."""
        space: dict[str, Any] = {"__name__": "kernelbench_problem", "__file__": str(self.path)}
        space[source.SIZE_FUNCTION] = lambda name: sizes[self.ties.get(name) or name]
        seed()
        exec(self.code, space)
        return space

    def globals_at(self, sizes: Sizes) -> dict[str, Any]:
        return self.cached(tuple(sizes.items()))

    def trace(self) -> None:
        space = self.run({name: Traced(size, name) for name, size in self.own.items()})
        for name in ("Model", *source.INPUT_FUNCTIONS):
            if not callable(space.get(name)):
                raise CannotLoad(f"{self.path} defines no {name}, as a KernelBench problem must")
        self.constants = {name: each for name, each in space.items() if is_plain(each)}
        with Recording() as seen:
            inputs = list(space["get_inputs"]())
        self.draws: list[Draw] = seen.draws
        if not 1 <= len(self.draws) <= MOST_TENSORS:
            raise CannotLoad(
                f"get_inputs makes {len(self.draws)} tensors with torch.rand, randn or randint, "
                f"and kerf takes 1 to {MOST_TENSORS}"
            )
        self.name_draws(seen, inputs, space["Model"])
        floating = [short_name(x.dtype) for x in inputs if torch.is_tensor(x)]
        self.dtype = next((each for each in floating if each in FLOATS), "f32")
        # The sizes that the Model is built from, and those that only shape its inputs.
        self.of_model: list[str] = []
        self.of_inputs: list[str] = []
        usual, doubled = self.effects(self.own), {}
        for name, size in self.own.items():
            try:
                changed = doubled[name] = self.effects(self.own | {name: 2 * size or 1})
            except Exception:  # an assertion ties it to others
                changed = Effects(None, None, [])
            if changed != usual:
                (self.of_model if changed.model != usual.model else self.of_inputs).append(name)
        ranks = [len(draw.shape) for draw in self.draws]
        alike = {x: each for x, each in doubled.items() if list(map(len, each.shapes)) == ranks}
        for i, draw in enumerate(self.draws):
            for axis, text in enumerate(draw.shape):
                lengths = {name: each.shapes[i][axis] for name, each in alike.items()}
                draw.shape[axis] = self.mended(text, usual.shapes[i][axis], lengths)

    def mended(self, text: str, length: int, doubled: dict[str, int]) -> str:
        """Tracing loses an axis that passes through x.shape or a power. It is then taken for a
        product of sizes, from its length when each of those is doubled."""
        traced = {x: expressions.evaluate(text, self.own | {x: 2 * self.own[x]}) for x in doubled}
        if traced == doubled or min(length, *doubled.values()) < 1:
            return text
        names = [x for x, each in doubled.items() for _ in range((each // length).bit_length() - 1)]
        factor = Fraction(length, math.prod(self.own[name] for name in names) or 1)
        parts = names + [str(factor.numerator)] * (factor.numerator > 1 or not names)
        return "*".join(parts) + (f"/{factor.denominator}" if factor.denominator > 1 else "")

    def name_draws(self, seen: Recording, inputs: list[Any], model: Any) -> None:
        """After the arguments of forward that they become, where that is clear."""
        names = list(inspect.signature(model.forward).parameters)[1:]
        names = [name if expressions.NAME.fullmatch(name) else "" for name in names]
        named = [(n, x) for n, x in zip(names, inputs, strict=False) if torch.is_tensor(x) and n]
        for i, (draw, (result, version)) in enumerate(zip(self.draws, seen.results, strict=True)):
            draw.is_input = version == result._version and any(x is result for x in inputs)
            draw.name = next((name for name, x in named if x is result), "")
            if not draw.name and len(named) == len(self.draws):
                draw.name = f"{named[i][0][:40]}_source"
            draw.name = draw.name or f"random{i}"

    def effects(self, sizes: Sizes) -> Effects:
        space = self.run(sizes)
        read = [space.get(name) for name in source.globals_of_model(self.code)]
        with Recording() as seen:
            inputs = [outline(space["get_inputs"]()), self.ends(sizes)]
        shapes = [list(result.shape) for result, _ in seen.results]
        return Effects(outline([space["get_init_inputs"](), read]), inputs, shapes)

    def equals(self, name: str, sizes: Sizes, among: Iterable[str]) -> list[str]:
        """Those of the same role that are equal to it, in the problem too. It is among them."""

        def traits(each: str) -> tuple[int, int, bool]:
            return self.own[each], sizes[each], each in self.of_model

        return [each for each in among if traits(each) == traits(name)]

    def shapes(self, sizes: Sizes) -> list[list[int]]:
        return [[expressions.evaluate(size, sizes) for size in draw.shape] for draw in self.draws]

    def ends(self, sizes: Sizes) -> list[list[float]]:
        return [
            [expressions.evaluate(x, sizes) if isinstance(x, str) else x for x in (d.low, d.high)]
            for d in self.draws
        ]

    def sample(self, sizes: Sizes) -> list[Any]:
        """A tensor for each draw."""
        seed()
        made = []
        for draw, shape, ends in zip(self.draws, self.shapes(sizes), self.ends(sizes), strict=True):
            values = torch.empty(shape, dtype=torch_dtype(draw.dtype))
            if values.is_meta:
                made.append(values)
            elif draw.dtype in FLOATS:
                made.append(values.uniform_(*ends))
            else:
                made.append(values.random_(int(ends[0]), int(ends[1]) + 1))
        return made

    def inputs(self, space: Mapping[str, Any], tensors: Sequence[Any]) -> list[Any]:
        seed()
        with Supplying(self.draws, tensors):
            return list(space["get_inputs"]())

    def build(self, model: Any, space: Mapping[str, Any]) -> Any:
        """As KernelBench does it. `model` is either class."""
        seed()
        arguments = space["get_init_inputs"]()
        seed()
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            built = model(*arguments)
        return built if self.dtype == "f32" else built.to(torch_dtype(self.dtype))
