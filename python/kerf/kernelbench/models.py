"""The two models at a case's sizes, as functions of the tensors that kerf generates."""

import functools
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from kerf.buffers import Unsupported
from kerf.checking.library import leaves_of
from kerf.checking.probe import words_for
from kerf.kernelbench.problem import Problem, Sizes, seed
from kerf.kernelbench.solution import DeviceCode, Solution


@dataclass
class Handling:
    """Where kerf must depart from KernelBench, which only seeds each model as it builds it."""

    evaluates: bool = False  # in training mode the Model is random, as with dropout
    resets: bool = False  # the Model keeps state from one call to the next
    copies: bool = False  # the solution makes its weights in another order, or not at all
    # Weights that start as one number throughout, as a norm's do, and that both models have.
    constants: tuple[str, ...] = ()


def state_of(model: Any) -> list[tuple[str, str, Any]]:
    """Its tensors that are no parameters."""
    return [
        (place, name, value.clone())
        for place, module in model.named_modules()
        for name, value in (vars(module) | module._buffers).items()
        if torch.is_tensor(value)
    ]


def matching_weights(ours: Any, theirs: Any) -> list[tuple[Any, Any]]:
    """By name, or else those that alone have their shape on both sides."""
    left, right = ours.state_dict(), theirs.state_dict()
    named = [x for x in left if x in right and left[x].shape == right[x].shape]
    pairs = [(left.pop(name), right.pop(name)) for name in named]
    for shape in {each.shape for each in left.values()}:
        found = [[x for x in side.values() if x.shape == shape] for side in (left, right)]
        if len(found[0]) == len(found[1]) == 1:
            pairs.append((found[0][0], found[1][0]))
    return pairs


def constant_weights(model: Any) -> dict[str, Any]:
    weights = dict(model.named_parameters())
    return {name: x for name, x in weights.items() if x.numel() and (x == x.flatten()[0]).all()}


def vary_weights(model: Any, names: tuple[str, ...]) -> None:
    """By up to a half each, and alike in both models."""
    for name, weight in model.named_parameters():
        if name in names:
            source = torch.Generator().manual_seed(names.index(name))
            weight.data += (torch.rand(weight.shape, generator=source) - 0.5).to(weight.dtype)


class Built(torch.nn.Module):  # type: ignore[misc]
    """Either model. `prepare` gives its arguments for the case at hand."""

    def __init__(self, model: Any, handling: Handling, prepare: Any) -> None:
        super().__init__()
        self.model = model.eval() if handling.evaluates else model
        self.state = state_of(model) if handling.resets else []
        self.prepare = prepare

    def forward(self, *tensors: Any) -> Any:
        inputs = self.prepare(tensors)
        for place, name, value in self.state:
            setattr(self.model.get_submodule(place), name, value.clone())
        seed()
        return self.model(*inputs)


class Reference(Built):
    def forward(self, *tensors: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return super().forward(*tensors)
        except MemoryError:
            raise
        except Exception as error:
            raise Unsupported(f"the Model raises {words_for(error)}") from error


class Pair:
    """It builds each model when first asked, and keeps a few. The latest sizes are in force."""

    def __init__(
        self, problem: Problem, solution: Solution, sizes: Sizes, handling: Handling
    ) -> None:
        self.problem, self.solution, self.handling = problem, solution, handling
        self.usual = dict(sizes)
        self.space = problem.globals_at(sizes)
        self.key: tuple[int, ...] = ()
        self.reference_for = functools.lru_cache(4)(self.build_reference)
        self.kernel_for = functools.lru_cache(4)(self.build_kernel)

    def functions(self, params: Mapping[str, Any]) -> tuple[Any, Any]:
        sizes = {name: params.get(name, size) for name, size in self.usual.items()}
        self.key = tuple(sizes[name] for name in self.problem.of_model)
        try:
            self.space = self.problem.globals_at(sizes)
            return self.kernel, self.reference_for(self.key)
        except MemoryError:
            raise
        except Exception as error:
            raise Unsupported(f"the Model raises {words_for(error)}") from error

    def preparer(self) -> Any:
        """A function, since a copy of a module would copy the owner of a method too."""
        return lambda tensors: self.problem.inputs(self.space, tensors)

    def build_reference(self, key: tuple[int, ...]) -> Reference:
        model = self.problem.build(self.space["Model"], self.space)
        vary_weights(model, self.handling.constants)
        return Reference(model, self.handling, self.preparer())

    def build_kernel(self, key: tuple[int, ...]) -> Built:
        model = self.problem.build(self.solution.space["ModelNew"], self.space)
        vary_weights(model, self.handling.constants)
        if self.handling.copies:
            # The reference may have run, and changed its buffers.
            for ours, theirs in matching_weights(model, self.build_reference(key).model):
                ours.copy_(theirs)
        return Built(model, self.handling, self.preparer())

    def kernel(self, *tensors: Any) -> Any:
        """Building the solution is a part of its call, so that a fault in that is a finding."""
        try:
            self.solution.follow(self.space)
            return self.kernel_for(self.key)(*tensors)
        finally:
            DeviceCode.refuse()


def results_of(function: Any, tensors: list[Any]) -> list[Any]:
    with torch.no_grad():
        leaves = leaves_of(function(*(each.clone() for each in tensors)))
    return [torch.as_tensor(leaf).double().clone() for _, leaf in leaves]


def are_close(ours: list[Any], theirs: list[Any], share: float) -> bool:
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return False
    pairs = [
        (a.nan_to_num(0, 0, 0), b.nan_to_num(0, 0, 0)) for a, b in zip(ours, theirs, strict=True)
    ]
    return all((a - b).norm() <= share * b.norm() for a, b in pairs)


def handling_for(problem: Problem, sizes: Sizes) -> Handling:
    """What the Model alone shows."""
    space, tensors, handling = problem.globals_at(sizes), problem.sample(sizes), Handling()
    model = problem.build(space["Model"], space)
    built = Built(model, handling, lambda given: problem.inputs(space, given))
    seed()
    untouched = torch.get_rng_state()
    before = [
        each
        for each in state_of(model)
        if "running_" not in each[1] and "num_batches" not in each[1]
    ]
    first = results_of(built, tensors)
    if not torch.equal(torch.get_rng_state(), untouched):
        model.eval()
        first = results_of(built, tensors)
        handling.evaluates = torch.equal(torch.get_rng_state(), untouched)
        if not handling.evaluates:
            model.train()
            first = results_of(built, tensors)
    handling.resets = bool(before) and not are_close(results_of(built, tensors), first, 0)
    return handling
