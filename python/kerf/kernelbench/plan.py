"""Works out how a pair is to be checked. It runs the user's code, so it belongs in a child."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import torch

from kerf.buffers import Unsupported
from kerf.checking.description import Description, describe
from kerf.checking.loading import in_child
from kerf.checking.probe import can_widen, words_for
from kerf.checking.sizes import names_in
from kerf.checking.spec import Check
from kerf.checking.trial import Trial
from kerf.kernelbench.kinds import INIT, LAYOUTS, OWN, SHAPES, VALUES, Designer, Kind
from kerf.kernelbench.measure import Meter
from kerf.kernelbench.models import (
    Handling,
    Pair,
    are_close,
    constant_weights,
    handling_for,
    matching_weights,
    results_of,
)
from kerf.kernelbench.problem import Problem
from kerf.kernelbench.shrink import Shrunk, excess, find_ties, shrink
from kerf.kernelbench.solution import Solution
from kerf.target import CannotLoad, NoDevice

# Measuring a tolerance would take minutes with more weights. It is then KernelBench's own.
MOST_MEASURED_WEIGHTS = 1 << 24
TOLERANCES = {"f32": 1e-4, "f64": 1e-4, "f16": 1e-2, "bf16": 1e-2}
ROUGHLY = 0.02
ALIGNMENT = 16  # bytes; that of any new tensor
MORE_ROOM = 16  # which makes inputs as large as kerf allows
MOST_EXCESS = 12  # halvings that are forgone to keep a size that the solution states


@dataclass
class Plan:
    ties: dict[str, str]
    sizes: dict[str, int]
    handling: Handling
    tolerance: float | None = None
    constants: tuple[str, ...] = ()  # the weights that `other_values` varies
    kinds: list[Kind] = field(default_factory=list)
    descriptions: list[Description] = field(default_factory=list)
    obstacle: str = ""  # to cases of the problem's own kind
    notes: list[str] = field(default_factory=list)

    def check(self, pair: Pair, kind: Kind) -> Check:
        if kind.name == VALUES and self.constants:
            handling = dataclasses.replace(self.handling, constants=self.constants)
            pair = Pair(pair.problem, pair.solution, self.sizes, handling)
        return Check(
            pair.kernel,
            pair.kernel,  # `build` gives the two for each case
            arguments=dict(kind.tensors),
            dims=dict(kind.dims),
            dtypes=[pair.problem.dtype],
            arrays="torch",
            name=kind.name,
            where=kind.where,
            atol=self.tolerance,
            rtol=self.tolerance,
            align=0 if kind.name == LAYOUTS else ALIGNMENT,
            build=pair.functions,
        )


class Planner:
    def __init__(self, solution: Path, problem: Path) -> None:
        self.problem = Problem(problem, {})
        self.solution = Solution(solution, self.problem)
        self.meter = Meter(self.problem)
        if ties := find_ties(self.meter):
            self.problem = Problem(problem, ties)
            self.meter = Meter(self.problem)
        self.shrunk = shrink(self.meter)
        try:
            self.handling = handling_for(self.problem, self.shrunk.sizes)
        except Exception as error:
            raise CannotLoad(f"the problem raises {words_for(error)}") from None

    def ask(self, shrunk: Shrunk, copies: bool, question: Callable[[Pair], bool]) -> bool | None:
        """The solution may do anything. That counts as no, and its cases will show it."""

        def answer() -> bool | None:
            handling = dataclasses.replace(self.handling, copies=copies)
            try:
                return question(Pair(self.problem, self.solution, shrunk.sizes, handling))
            except Unsupported:  # it cannot run here, or is too slow
                return None

        try:
            return in_child(answer, self.problem.path)
        except NoDevice:
            raise
        except CannotLoad:
            return False

    def agrees(self, pair: Pair) -> bool:
        tensors = self.problem.sample(pair.usual)
        ours, theirs = (results_of(each, tensors) for each in pair.functions({}))
        return are_close(ours, theirs, ROUGHLY)

    def has_other_weights(self, pair: Pair) -> bool:
        reference = pair.functions({})[1]
        self.solution.follow(pair.space)
        pairs = matching_weights(pair.kernel_for(pair.key).model, reference.model)
        return not all(torch.equal(ours, theirs.to(ours.dtype)) for ours, theirs in pairs)

    def shared_constants(self) -> tuple[str, ...]:
        """A solution that names them otherwise may have folded them into its other weights."""

        def answer() -> tuple[str, ...]:
            pair = Pair(self.problem, self.solution, self.shrunk.sizes, self.handling)
            theirs = constant_weights(pair.functions({})[1].model)
            self.solution.follow(pair.space)
            ours = constant_weights(pair.kernel_for(pair.key).model)
            same = all(x in ours and torch.equal(ours[x].to(w), w) for x, w in theirs.items())
            return tuple(theirs) if same else ()

        try:
            return in_child(answer, self.problem.path)
        except NoDevice:
            raise
        except CannotLoad:
            return ()

    def needs_copies(self, shrunk: Shrunk) -> bool:
        """A solution may also have changed its weights on purpose, as by folding a scale in."""
        differs = self.ask(shrunk, False, self.has_other_weights)
        return bool(differs and self.ask(shrunk, False, self.agrees) is not True)

    def works_at(self, shrunk: Shrunk) -> bool | None:
        plain = self.ask(shrunk, False, self.agrees)
        if plain is False and self.ask(shrunk, False, self.has_other_weights):
            return self.ask(shrunk, True, self.agrees)
        return plain

    def larger(self, kept: list[str], room: int) -> Shrunk | None:
        try:
            shrunk = shrink(self.meter, kept, room)
        except CannotLoad:
            return None
        return shrunk if excess(shrunk.cost) <= MOST_EXCESS else None

    def stated_sizes(self) -> list[str]:
        """Those that the solution has as numbers, alone or as the elements of an input."""
        problem, numbers = self.problem, self.solution.numbers
        shapes = zip(problem.draws, problem.shapes(problem.own), strict=True)
        whole = [
            size for draw, shape in shapes if math.prod(shape) in numbers for size in draw.shape
        ]
        counted = names_in(" ".join(whole))
        return [name for name, size in problem.own.items() if size in numbers or name in counted]

    def undo_shrinking(self) -> str:
        """A solution that fails may do so only because the sizes were shrunk: its blocks may be
        larger, or it may state the problem's sizes. Returns why those cannot be kept."""
        own, sizes = self.problem.own, self.shrunk.sizes
        if sizes == own or self.works_at(self.shrunk) is not False:
            return ""
        stated = [name for name in self.stated_sizes() if sizes[name] != own[name]]
        kept = self.larger(stated, 1) if stated else self.shrunk
        roomy = self.larger(stated if kept else [], MORE_ROOM)
        for shrunk in (kept, roomy):
            if shrunk and shrunk.sizes != sizes and self.works_at(shrunk) is not False:
                self.shrunk = shrunk
                return ""
        if kept:
            self.shrunk = kept
            return ""
        listed = ", ".join(f"{name} = {own[name]}" for name in stated)
        return f"the solution fails at smaller sizes and seems to need {listed}, which is too large"

    def describe_kinds(self, plan: Plan) -> None:
        pair = Pair(self.problem, self.solution, plan.sizes, plan.handling)
        first = plan.check(pair, plan.kinds[0])
        given = dict(zip(first.tensors, self.problem.sample(plan.sizes), strict=True))
        trial = Trial(first, self.problem.dtype, plan.sizes, given, [], True)
        trial.run_reference()
        if not trial.expected:
            raise CannotLoad("the Model returns nothing")
        # A write need not change the problem's own values, as relu_ does not.
        mutated = [name for name, each in trial.after.items() if each._version]
        widens = plan.tolerance is None and can_widen(trial)
        for kind in plan.kinds:
            check = plan.check(pair, kind)
            plan.descriptions.append(describe(check, plan.sizes, mutated, widens, kind.costs))

    def plan(self) -> Plan:
        problem = self.problem
        obstacle = self.undo_shrinking()
        self.handling.copies = self.needs_copies(self.shrunk)
        plan = Plan(problem.ties, self.shrunk.sizes, self.handling, obstacle=obstacle)
        plan.constants = self.shared_constants()
        plan.kinds = Designer(self.meter, self.shrunk).kinds()
        if obstacle:
            plan.kinds = [each for each in plan.kinds if each.name in (OWN, SHAPES, INIT)]
        if self.shrunk.cost.weights > MOST_MEASURED_WEIGHTS:
            plan.tolerance = TOLERANCES.get(problem.dtype, ROUGHLY)
        self.describe_kinds(plan)
        changed = [f"{x}={size}" for x, size in plan.sizes.items() if size != problem.own[x]]
        notes = {
            f"shrunk to {' '.join(changed)}": changed,
            "in eval mode": self.handling.evaluates,
            "weights copied": self.handling.copies,
            f"atol=rtol={plan.tolerance}": plan.tolerance,
        }
        plan.notes = [text for text, holds in notes.items() if holds]
        return plan
