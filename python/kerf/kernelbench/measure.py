"""Whether the Model takes some sizes, and what a case at those would cost."""

import contextlib
import functools
import math
import warnings
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from kerf.checking.library import leaves_of
from kerf.checking.torch_noise import describe
from kerf.kernelbench.problem import Problem, Sizes, on_meta

MOST_OPS = 3000
# A Model that cannot run on the meta device is tried only below these.
MOST_REAL_INPUT, MOST_REAL_WEIGHTS = 1 << 19, 1 << 25
TERMS_PER_ELEMENT = 32  # a product's terms are so much cheaper than an element of a result


@dataclass
class Cost:
    input: int = 0  # elements of the largest
    weights: int = 0
    largest: int = 0  # elements of any op's result
    elements: int = 0  # of all results
    terms: int = 0  # of products and convolutions
    ops: int = 0  # MOST_OPS if it did not run to its end

    @property
    def work(self) -> int:
        return self.elements + self.terms // TERMS_PER_ELEMENT


class TooManyOps(BaseException):
    pass


def terms_of(name: str, arguments: Any, result: Any) -> int:
    if name in ("mm", "bmm", "addmm", "baddbmm", "mv", "addmv"):
        return int(result.numel() * arguments[name.startswith(("add", "badd"))].shape[-1])
    if name == "convolution":
        transposed = arguments[6]
        return int((arguments[0] if transposed else result).numel() * arguments[1][0].numel())
    return 2 * int(result.numel() * arguments[1].shape[-2]) if "attention" in name else 0


class Counting(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, cost: Cost) -> None:
        super().__init__()
        self.cost = cost

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would import it, which takes seconds

    def __torch_dispatch__(
        self, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        result = function(*arguments, **options or {})
        op, cost = describe(function), self.cost
        first = result[0] if isinstance(result, tuple | list) and result else result
        if not op.is_view and torch.is_tensor(first):
            cost.largest = max(cost.largest, first.numel())
            cost.elements += first.numel()
            cost.terms += terms_of(op.name, arguments, first)
            cost.ops += 1
        if cost.ops >= MOST_OPS:
            raise TooManyOps
        return result


class Meter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.is_real = False  # some ops need values, and a recurrent layer is slow without
        self.error: Exception | None = None  # of the latest sizes that were refused
        self.known: dict[tuple[int, ...], Cost | None] = {}
        self.model = functools.lru_cache(4)(self.build)
        if not self.cost(problem.own):
            self.is_real = True
        self.known.clear()

    def cost(self, sizes: Sizes) -> Cost | None:
        """None if the Model refuses them."""
        key = tuple(sizes.values())
        if key not in self.known:
            try:
                with warnings.catch_warnings(action="ignore"), torch.no_grad():
                    self.known[key] = self.measure(sizes)
            except Exception as error:
                self.known[key], self.error = None, error
        return self.known[key]

    def build(self, items: tuple[tuple[str, int], ...], real: bool) -> Any:
        with contextlib.nullcontext() if real else on_meta():
            space = self.problem.run(self.problem.own | dict(items))
            return self.problem.build(space["Model"], space)

    def measure(self, sizes: Sizes) -> Cost | None:
        problem = self.problem
        items = tuple((name, sizes[name]) for name in problem.of_model)
        model = self.model(items, False)
        self.is_real |= any(isinstance(each, torch.nn.RNNBase) for each in model.modules())
        weights = [each.numel() for each in (*model.parameters(), *model.buffers())]
        inputs = list(map(math.prod, problem.shapes(sizes)))
        if min(weights + inputs) <= 0:
            return None
        cost = Cost(max(inputs), sum(weights))
        if self.is_real and (cost.input > MOST_REAL_INPUT or cost.weights > MOST_REAL_WEIGHTS):
            return Cost(cost.input, cost.weights, ops=MOST_OPS)
        model = self.model(items, self.is_real)
        # Without oneDNN, each step of a recurrent layer shows, as it does when it runs in f64.
        with torch.backends.mkldnn.flags(enabled=False) if self.is_real else on_meta():
            space, tensors = problem.run(sizes), problem.sample(sizes)
            try:
                with Counting(cost):
                    result = model(*problem.inputs(space, tensors))
            except TooManyOps:
                return cost
        outputs = [leaf for _, leaf in leaves_of(result) if torch.is_tensor(leaf)]
        return None if any(each.numel() == 0 for each in outputs) else cost
