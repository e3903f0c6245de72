"""The kinds of case: those like the problem's own, and those that differ from them in one way.

Their names are those of the kernels, and of the columns of the view `pairs`.
"""

import bisect
import math
from dataclasses import dataclass, field

from kerf.checking.arguments import Tensor
from kerf.checking.dtypes import FLOATS
from kerf.checking.sizes import LARGEST, LARGEST_STEP, names_in
from kerf.checking.spec import MOST_PARAMS, read_tensor
from kerf.kernelbench.draws import Draw
from kerf.kernelbench.measure import MOST_OPS, Meter
from kerf.kernelbench.shrink import Shrunk

OWN, VALUES, LAYOUTS = "own", "other_values", "other_layouts"
SHAPES, INIT = "other_shapes", "other_init"
STEPS = (1, 2, 4, 8, 16, 32, 64)
# What get_inputs transforms stays moderate, lest a softmax of it be all 0 and 1.
LEAST_REACH = 4.0
MOST_WORK, WORK_PER_OP = 1 << 23, 1 << 10


@dataclass
class Kind:
    name: str
    tensors: dict[str, Tensor]
    dims: dict[str, range]
    where: list[str] = field(default_factory=list)
    costs: list[str] = field(default_factory=list)


def tensor_of(draw: Draw, kind: str) -> Tensor:
    low: float | str | None = draw.low
    high: float | str | None = draw.high
    if kind == VALUES and draw.dtype in FLOATS:
        reach = max(LEAST_REACH, 2 * abs(float(draw.low)), 2 * abs(float(draw.high)))
        low, high = (None, None) if draw.is_input and reach < 1e4 else (-reach, reach)
    layouts = None if kind == LAYOUTS and draw.is_input else "contiguous"
    return read_tensor(Tensor(draw.shape, draw.dtype, min=low, max=high, layouts=layouts))


class Designer:
    def __init__(self, meter: Meter, shrunk: Shrunk) -> None:
        self.meter, self.problem, self.shrunk = meter, meter.problem, shrunk
        self.sizes = shrunk.sizes

    def takes(self, name: str, size: int) -> bool:
        return size >= 0 and self.meter.cost(self.sizes | {name: size}) is not None

    def farthest(self, name: str, sizes: range) -> int:
        """The last of those that the Model takes. It takes the first."""
        if self.takes(name, sizes[-1]):
            return sizes[-1]
        return sizes[bisect.bisect(sizes, False, key=lambda x: not self.takes(name, x)) - 1]

    def extent(self, name: str, least: int, most: int) -> range:
        """The sizes around its own that the Model takes, so that few cases are declined."""
        size = self.sizes[name]
        for step in STEPS:
            near = [each for each in (size + step, size - step) if least <= each <= most]
            if any(self.takes(name, each) for each in near):
                low = self.farthest(name, range(size, least - 1, -step))
                return range(low, self.farthest(name, range(size, most + 1, step)) + 1, step)
        return range(size, size + 1)

    def own_extent(self, name: str) -> range:
        """One step more at most, so that a power of two stays one."""
        size, step = self.sizes[name], self.shrunk.steps[name]
        grows = step <= LARGEST_STEP and size + step <= min(self.problem.own[name], LARGEST)
        return range(size, size + step + 1, step) if grows else range(size, size + 1)

    def divisor_of(self, name: str) -> str | None:
        """As `groups` is of `channels`."""
        size = self.sizes[name]
        for other in sorted(self.problem.of_model, key=self.sizes.__getitem__):
            part = self.sizes[other]
            if other == name or part < 2 or size % part or self.takes(name, size + 1):
                continue
            spoiled = next(each for each in range(part + 1, 2 * size + 2) if size % each)
            if self.takes(name, size + part) and not self.takes(other, spoiled):
                return other
        return None

    def init_extents(self) -> tuple[dict[str, range], list[str]]:
        names = sorted(self.problem.of_model, key=self.sizes.__getitem__)
        names = [name for name in names if self.sizes[name] < LARGEST // 2]
        divisors = {name: other for name in names if (other := self.divisor_of(name)) in names}
        divisors = {x: other for x, other in divisors.items() if x not in divisors.values()}
        dims = {}
        for name in names:
            size = self.sizes[name]
            if name in divisors or name in divisors.values():
                dims[name] = range(1, max(size, 1) + 1)
            else:
                dims[name] = self.extent(name, int(size > 1), size + max(2, size // 4))
        return dims, [f"{name} % {other} == 0" for name, other in divisors.items()]

    def costs(self, varied: list[str]) -> list[str]:
        """Of the ops, of calling them, and of the weights, each as a product of sizes."""

        def parts(sizes: dict[str, int]) -> list[int] | None:
            cost = self.meter.cost(sizes)
            known = cost and cost.ops < MOST_OPS
            return [cost.work, WORK_PER_OP * cost.ops, cost.weights] if cost and known else None

        cost = self.shrunk.cost
        base = parts(self.sizes) or [MOST_WORK, WORK_PER_OP * MOST_OPS, cost.weights]
        factors: list[list[str]] = [[] for _ in base]
        for name in varied:
            size = self.sizes[name]
            others = (x for x in (2 * size, size // 2) if x and parts(self.sizes | {name: x}))
            other = next(others, 0)
            changed = other and parts(self.sizes | {name: other})
            for i, names in enumerate(factors):
                if changed and base[i] and changed[i]:
                    names += [name] * round(math.log(changed[i] / base[i], other / size))
                elif i == 0 and size > 1:
                    names.append(name)
        return [
            self.product(min(value, MOST_WORK), names[:10])
            for value, names in zip(base, factors, strict=True)
            if value
        ]

    def product(self, value: int, names: list[str]) -> str:
        """One that has that value at the shrunk sizes."""
        factor = value / math.prod(self.sizes[name] for name in names)
        if factor < 1:
            return f"{'*'.join(names)}/{min(round(1 / factor), LARGEST)}"
        root = math.isqrt(round(factor))
        return "*".join([*names, str(root), str(round(factor / root))])

    def kind(self, name: str, varied: dict[str, range], where: list[str]) -> Kind:
        tensors = {draw.name: tensor_of(draw, name) for draw in self.problem.draws}
        texts = [f"{draw.shape} {draw.low!r} {draw.high!r}" for draw in self.problem.draws]
        needed = [each for each in self.sizes if each in names_in(" ".join(texts))]
        dims = {x: range(self.sizes[x], self.sizes[x] + 1) for x in needed if x not in varied}
        dims |= {x: each for x, each in varied.items() if x in needed or len(each) > 1}
        for spare in [x for x in dims if x not in needed][MOST_PARAMS - len(needed) :]:
            del dims[spare]
        where = [clause for clause in where if set(names_in(clause)) <= dims.keys()]
        return Kind(name, tensors, dims, where, self.costs([x for x in dims if len(dims[x]) > 1]))

    def kinds(self) -> list[Kind]:
        """It leaves out those that would not differ from the first."""
        problem = self.problem
        own = {name: self.own_extent(name) for name in problem.of_inputs}
        shapes = {
            name: self.extent(name, 1, min(2 * max(problem.own[name], 32), LARGEST))
            for name in problem.of_inputs
        }
        init, where = self.init_extents()
        firsts = {name: problem.equals(name, self.sizes, own)[0] for name in own}
        equal = [f"{name} == {first}" for name, first in firsts.items() if name != first]
        made = [self.kind(OWN, own, equal)]
        if any(draw.dtype in FLOATS for draw in problem.draws):
            made.append(self.kind(VALUES, own, equal))
        if any(draw.is_input and draw.shape for draw in problem.draws):
            made.append(self.kind(LAYOUTS, own, equal))
        if any(len(each) > 1 for each in shapes.values()):
            made.append(self.kind(SHAPES, shapes, []))
        if any(len(each) > 1 for each in init.values()):
            made.append(self.kind(INIT, init, where))
        return made
