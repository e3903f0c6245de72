"""Shrinks a problem's sizes until a case is quick, and keeps them of the problem's own kind.

A size is of that kind if it leaves the same remainder as the problem's by a large power of two, its
step. So 4096 may become 256, and 4095 may become 255.
"""

import itertools
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from kerf.checking.probe import MOST_ELEMENTS, words_for
from kerf.checking.sizes import names_in
from kerf.kernelbench.measure import MOST_OPS, Cost, Meter
from kerf.target import CannotLoad

# What a case should stay within.
INPUT, RESULT, TERMS = 1 << 16, 1 << 17, 1 << 27
# Weights are kept up to the first, and otherwise shrunk to the second. The third is a limit.
KEPT_WEIGHTS, WEIGHTS, MOST_WEIGHTS = 1 << 22, 1 << 20, 1 << 28
LEAST_WIDTH = 16  # a smaller argument of the Model is a window, a count of heads, or the like
# A size that is this many times another is as ready to be halved.
LAST_AXIS = {2: 16.0, 3: 8.0}  # by rank
BATCH_AXIS, OF_MODEL = 1 / 4, 256


@dataclass
class Shrunk:
    sizes: dict[str, int]
    steps: dict[str, int]
    cost: Cost

    def halved(self, name: str, own: int) -> tuple[int, int]:
        """The next smaller size and its step. It is the same size if there is none."""
        step = self.steps[name]
        while (step := step // 2) >= 1:
            size = own % step + step * (2 * (own % step) < step or own % step == 0)
            if size < self.sizes[name]:
                return size, step
        return self.sizes[name], 1


def find_ties(meter: Meter) -> dict[str, str]:
    """Equal sizes that the Model lets change only together, as with a matrix and its labels."""
    problem, own = meter.problem, meter.problem.own
    ties: dict[str, str] = {}
    for first, second in itertools.combinations(problem.of_inputs + problem.of_model, 2):
        if own[first] != own[second] or own[first] < 4 or {first, second} & ties.keys():
            continue
        ours, theirs = ({name: own[name] // 2} for name in (first, second))
        alone = meter.cost(own | ours) or meter.cost(own | theirs)
        if not alone and meter.cost(own | ours | theirs):
            ties[second] = first
    return ties


def excess(cost: Cost, room: int = 1) -> float:
    """How many halvings it is from being quick, or `room` times that."""
    scale = max(cost.weights / (4 * RESULT), 1)  # beside such weights, less would save no time
    shares = (cost.input / INPUT / scale, cost.largest / RESULT / scale, cost.terms / TERMS)
    return sum(math.log2(max(share / room, 1)) for share in shares)


class Shrinker:
    def __init__(self, meter: Meter, kept: Collection[str], room: int) -> None:
        self.meter, self.problem, self.room = meter, meter.problem, room
        own = self.problem.own
        cost = meter.cost(own)
        if not cost:
            why = f"raises {words_for(meter.error)}" if meter.error else "has an empty tensor"
            raise CannotLoad(f"at its own sizes, the problem {why}")
        steps = {name: 1 << max(size - 1, 0).bit_length() for name, size in own.items()}
        self.now = Shrunk(dict(own), steps, cost)
        self.names = [x for x in self.problem.of_inputs + self.problem.of_model if x not in kept]

    def readiness(self, name: str) -> float:
        """Kernels mostly take the last axis in their largest blocks, and a batch one by one."""
        shapes = [draw.shape for draw in self.problem.draws if draw.shape]
        weights = [LAST_AXIS.get(len(x), 1) for x in shapes if name in names_in(x[-1])]
        weights = weights or [BATCH_AXIS for x in shapes if len(x) > 2 and name in names_in(x[0])]
        weight = OF_MODEL if name in self.problem.of_model else max(weights, default=1)
        return self.now.sizes[name] / weight

    def halve_one(self, names: list[str], least: int, helps: Callable[[Cost], bool]) -> bool:
        """Sizes that are equal stay so if they can, since a solution may rely on a square."""
        now, ranked = self.now, sorted(names, key=self.readiness, reverse=True)
        groups = [self.problem.equals(name, now.sizes, names) for name in ranked]
        for group in [*groups, *([name] for name in ranked)]:
            name = group[0]
            size, step = now.halved(name, self.problem.own[name])
            sizes, steps = (dict.fromkeys(group, each) for each in (size, step))
            floor = LEAST_WIDTH if name in self.problem.of_model else least
            cost = floor <= size < now.sizes[name] and self.meter.cost(now.sizes | sizes)
            if cost and helps(cost):
                self.now = Shrunk(now.sizes | sizes, now.steps | steps, cost)
                return True
        return False

    def is_lighter(self, cost: Cost) -> bool:
        return cost.weights < 0.9 * self.now.cost.weights

    def is_quicker(self, cost: Cost) -> bool:
        before = self.now.cost
        return excess(cost, self.room) < excess(before, self.room) - 0.05 or before.ops >= MOST_OPS

    def step(self, most_weights: int) -> bool:
        cost, over = self.now.cost, excess(self.now.cost, self.room)
        of_model = [name for name in self.names if name in self.problem.of_model]
        of_inputs = [name for name in self.names if name not in of_model]
        if cost.weights > most_weights and self.halve_one(of_model, 1, self.is_lighter):
            return True
        if over == 0 and cost.ops < MOST_OPS:
            return False
        # The Model's own arguments change only for a large gain, and a batch of 1 is special.
        far = over > 3 or cost.input > MOST_ELEMENTS
        return self.halve_one(self.names if far else of_inputs, 2, self.is_quicker) or (
            (cost.input > MOST_ELEMENTS or over > 6)
            and self.halve_one(of_inputs, 1, self.is_quicker)
        )


def shrink(meter: Meter, kept: Collection[str] = (), room: int = 1) -> Shrunk:
    """Raises CannotLoad if the problem cannot be made to fit."""
    shrinker = Shrinker(meter, kept, room)
    most_weights = WEIGHTS if shrinker.now.cost.weights > KEPT_WEIGHTS else KEPT_WEIGHTS
    while shrinker.step(most_weights):
        pass
    shrunk, problem = shrinker.now, meter.problem
    for draw, shape in zip(problem.draws, problem.shapes(shrunk.sizes), strict=True):
        if math.prod(shape) > MOST_ELEMENTS:
            raise CannotLoad(
                f"the problem does not fit: {draw.name} cannot be made smaller than {shape}, "
                f"and a tensor may have {MOST_ELEMENTS:,} elements"
            )
    if shrunk.cost.weights > MOST_WEIGHTS:
        raise CannotLoad(
            f"the problem does not fit: its Model has {shrunk.cost.weights:,} weights at any "
            f"sizes, and may have {MOST_WEIGHTS:,}"
        )
    return shrunk
