"""Holds a kernel's results against the reference's. docs/python-checks.md has the method.

Each stage may only allow more, so it ends at the first at which every element passes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kerf.checking.dtypes import FLOATS
from kerf.checking.noise import ROUNDINGS, Noise
from kerf.checking.trial import Output, Trial

FACTOR = 2  # times the largest change that noise makes
MOST_DRAWS = 48
# An element that is this many times too far off is wrong after fewer draws. Where the reference
# has a step, one draw may miss it, so more are needed.
FAR, FEW_DRAWS, DRAWS_WITH_STEPS = 16, 6, 24
SHAKE = 0.01
HEADROOM = (
    16  # a factor that is applied last, such as 1 / sqrt(256), comes too late for an overflow
)
# What underflows in f32 may then be multiplied by two inputs of up to 2^16.
UNDERFLOW = FLOATS["f32"].tiny * 2.0**32
TIGHT = 16  # a tolerance of less than a value over this would refuse that value spoiled


@dataclass
class Wrong:
    output: int
    index: tuple[int, ...]
    got: Any
    expected: Any
    allowed: float
    unwritten: bool
    position: int = 0
    count: int = 0
    far_count: int = 0
    error: float = 0
    is_slight: bool = False  # beside the largest of all results


@dataclass
class Verdict:
    elements: int
    informative: int
    wrong: Wrong | None = None


def is_floating(values: Any) -> bool:
    return bool(values.dtype.kind in "fc")


def distance(a: Any, b: Any) -> Any:
    """0 between equal infinities and between NaNs, and infinite between those and anything else."""
    if not is_floating(a) and not is_floating(b):
        return np.maximum(np.abs(a.astype(float) - b.astype(float)), a != b)
    apart = np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf)
    return np.where((a == b) | ((a != a) & (b != b)), 0, apart)


class Comparison:
    """Of one output."""

    def __init__(self, trial: Trial, got: Output, expected: Output) -> None:
        self.output, self.got, self.own = got, got.values, expected.values
        self.stated = trial.check.atol is not None or trial.check.rtol is not None
        self.form = FLOATS.get(got.dtype or trial.dtype) if is_floating(self.own) else None
        self.absolute = trial.check.atol or 0.0
        self.relative = trial.check.rtol or 0.0
        if self.form and not self.stated:
            arithmetic = FLOATS["f64" if trial.dtype in ("f64", "c128") else "f32"].unit
            self.relative = max(FACTOR * ROUNDINGS * arithmetic, self.form.unit)
            self.absolute = self.form.tiny

    def is_near_reference(self) -> bool:
        """As it computes in the dtype under test. This is all that most cases need."""
        if not self.form:
            self.near = self.got == self.own
            if self.stated:
                self.near |= distance(self.got, self.own) <= self.absolute
        else:
            # Each has been rounded. The left side is NaN where the reference is infinite.
            relative = self.relative + (0 if self.stated else self.form.unit)
            self.size = np.abs(self.own)
            self.near = np.abs(self.got - self.own) - relative * self.size <= self.absolute
        return bool(np.count_nonzero(self.near) == self.own.size)

    def informative_if_near(self) -> int:
        if not self.form:
            return int(self.own.size)
        # No result in 8 bits could be closer than one step.
        least = TIGHT * self.absolute if TIGHT * self.relative < 1 or not self.stated else np.inf
        telling = int(np.count_nonzero(self.size > least))
        if telling in (0, self.own.size):
            return telling
        return telling + int(np.count_nonzero(self.size == 0))

    def start(self, value: Any) -> None:
        """`value` is the reference's in f64."""
        self.value = value
        self.error = distance(self.got, value)
        size = np.abs(value).astype(float)
        size = np.where(np.isfinite(size), size, 0)
        self.least = self.absolute + self.relative * size
        if not self.form:
            self.least = np.floor(self.least)
        self.spread = np.zeros(value.shape)
        self.headroom = 1
        self.open = np.zeros(value.shape, bool)  # any result is right
        if not self.stated:
            self.note(self.own)
        if self.form:
            self.near = self.near | (np.isinf(self.own) & (self.got == self.own))
            self.open |= np.isfinite(value) & ~np.isfinite(self.own)

    def note(self, value: Any) -> None:
        self.spread = np.maximum(self.spread, distance(value, self.value))

    def allowed(self) -> Any:
        if self.form:
            allowed = self.least + FACTOR * self.spread
            return np.where(self.open, np.inf, allowed)
        # An index that moves by more than 1 has a tie, and may be any of several.
        return np.where(self.open | (self.spread > 1), np.inf, self.least + self.spread)

    def excess(self) -> Any:
        """For each element, how many times too far off it is, or 0 if it is right."""
        allowed = self.allowed()
        right = self.near | (self.error <= allowed)
        if self.form:
            right |= allowed >= self.form.highest
            overflows = self.headroom * (np.abs(self.value) + allowed) >= self.form.highest
            right |= overflows & np.isinf(self.got) & ((self.got * self.value.conj()).real > 0)
        return np.where(right, 0, self.error / allowed)

    def informative(self) -> int:
        allowed = self.allowed()
        if not self.form:
            return int(np.count_nonzero(np.isfinite(allowed)))
        size = np.abs(self.value)
        telling = int(np.count_nonzero((size > TIGHT * allowed) & np.isfinite(size)))
        return telling and telling + int(np.count_nonzero((size == 0) & (self.spread == 0)))

    def poisoned(self, trial: Trial, poison: bytes) -> tuple[int, ...] | None:
        """An element that was never written, where the reference leaves any value open."""
        if self.output.dtype not in ("f32", "f64") or not self.open.any():
            return None
        suspects = np.argwhere(self.open & ~(np.abs(self.got) < 1e37))
        index = tuple(map(int, suspects[-1])) if len(suspects) else None
        return index if index is not None and self.holds(trial, index, poison) else None

    def holds(self, trial: Trial, index: tuple[int, ...], poison: bytes) -> bool:
        held = trial.library.bytes_at(self.output.array, index)
        return len(held) > 1 and held in poison


def measure(trial: Trial, comparisons: list[Comparison], seen: Noise) -> None:
    """Runs the reference with noise until every element passes, or some surely fails."""
    precision = trial.check.precision
    # Products may be regrouped, as (q * scale) @ k is, which rounds what the reference does not.
    step = seen.coarse if seen.products > 1 or precision else seen.fine
    if seen.blind:
        inputs = [trial.library.values(each) for each in trial.saved.values()]
        step = max(step, seen.step_of_sum(inputs, comparisons[0].value))
    enough = DRAWS_WITH_STEPS if seen.has_steps else FEW_DRAWS
    for each in comparisons if seen.products > 0 else []:
        each.least = each.least + UNDERFLOW * (each.form is not None and trial.dtype != "f64")
        each.headroom = HEADROOM if seen.products > 1 else 2  # before a bias is added
    made = 0
    for draw in range(MOST_DRAWS if seen.rounds else 0):
        worst = max((each.excess().max(initial=0) for each in comparisons), default=0)
        if worst == 0 or (made >= enough and worst > FAR):
            return
        try:
            values = trial.run_wide(Noise(trial.dtype, precision, draw), step)
        except Exception:  # the noise has taken it outside what it accepts
            continue
        made += 1
        for each, value in zip(comparisons, values, strict=False):
            if value.shape == each.value.shape:
                each.note(value)
                # Noise in an exponent changes it by factors, and the draws may miss the largest.
                each.open |= each.form is not None and FAR * np.abs(value) < np.abs(each.value)
            else:
                each.open[...] = True
    for each in comparisons if seen.rounds and made < enough else []:
        each.open[...] = True


def excuse_accidental_nans(trial: Trial, comparisons: list[Comparison]) -> None:
    """A NaN is required outside the function's domain, and not at a single point such as 0/0."""
    nans = [(each, np.isnan(each.value)) for each in comparisons if each.form]
    if not any((where & ~np.isnan(each.got)).any() for each, where in nans):
        return
    degenerate = any(trial.params[name] in (0, 1) for name in trial.check.dims)
    for draw in range(0, 2 * FEW_DRAWS, 2):
        try:
            values = trial.run_wide(Noise(trial.dtype, None, draw), SHAKE, SHAKE)
        except Exception:
            continue
        for each, value in zip(comparisons, values, strict=False):
            if each.form and value.shape == each.value.shape:
                # Beside an infinity, it is what is left of an overflow.
                accidental = degenerate | ~np.isnan(value) | np.isinf(each.got)
                each.open |= np.isnan(each.value) & accidental


def find_wrong(trial: Trial, comparisons: list[Comparison], poison: bytes) -> Wrong | None:
    """The worst element of the first output that is far off, or else of the worst output."""
    excesses = [each.excess() for each in comparisons]
    worst = [min(float(each.max(initial=0)), FAR + 1) for each in excesses]
    place = worst.index(max(worst))
    each, excess = comparisons[place], excesses[place]
    if worst[place] == 0:
        for place, each in enumerate(comparisons):
            if (index := each.poisoned(trial, poison)) is not None:
                return Wrong(place, index, each.got[index], each.value[index], 0, True, 0, 1, 1)
        return None
    position = int(np.argmax(np.minimum(excess, FAR + 1)))
    index = tuple(map(int, np.unravel_index(position, excess.shape)))
    errors = [np.where(x > 0, c.error, 0) for c, x in zip(comparisons, excesses, strict=True)]
    error = max(float(x.max(initial=0)) for x in errors)
    sizes = [np.abs(c.value[np.isfinite(c.value)]) for c in comparisons if c.form]
    largest = max((float(size.max(initial=0)) for size in sizes), default=0)
    return Wrong(
        place,
        index,
        each.got[index],
        each.value[index],
        float(each.allowed()[index]),
        each.holds(trial, index, poison),
        position + sum(other.own.size for other in comparisons[:place]),
        sum(int(np.count_nonzero(x)) for x in excesses),
        sum(int(np.count_nonzero(x > 4)) for x in excesses),
        error,
        error <= FACTOR * Noise(trial.dtype, trial.check.precision).coarse * largest,
    )


def find_inexact(trial: Trial, outputs: list[Output], poison: Any) -> Wrong | None:
    """Where nothing rounds, as in a copy, nothing but a flushed subnormal may differ."""
    pairs = zip(outputs, trial.expected, strict=False)
    comparisons = [Comparison(trial, *pair) for pair in pairs]
    for each, expected in zip(comparisons, trial.expected, strict=False):
        if each.form and not each.stated and each.output.dtype == expected.dtype:
            each.stated, each.relative = True, 0.0
    if all([each.is_near_reference() for each in comparisons]):
        return None
    seen = Noise(trial.dtype, None)
    values = trial.run_wide(seen)
    fits = all(x.shape == each.own.shape for each, x in zip(comparisons, values, strict=False))
    if seen.rounds or not fits:  # as it may with another choice
        return None
    for each in comparisons:
        each.start(each.own)
    return find_wrong(trial, comparisons, poison())


def judge(trial: Trial, outputs: list[Output], poison: Any) -> Verdict:
    """`poison` gives the bytes that new memory is filled with."""
    with np.errstate(all="ignore"):
        comparisons = [
            Comparison(trial, *pair) for pair in zip(outputs, trial.expected, strict=False)
        ]
        elements = sum(each.own.size for each in comparisons)
        if trial.check.exact and (wrong := find_inexact(trial, outputs, poison)):
            return Verdict(elements, elements, wrong)
        if all([each.is_near_reference() for each in comparisons]):
            return Verdict(elements, sum(each.informative_if_near() for each in comparisons))
        seen = Noise(trial.dtype, trial.check.precision)
        values = trial.run_wide(seen)
        for each, value in zip(comparisons, values, strict=False):
            if value.shape != each.own.shape:  # it depends on a comparison that is a near thing
                return Verdict(elements, 0)
            each.start(value)
        if not seen.rounds and any(each.spread.any() for each in comparisons):
            seen.lose_sight()  # it rounds in code that noise cannot reach
        if not any(each.special for each in trial.check.tensors.values()):
            excuse_accidental_nans(trial, comparisons)
        if not comparisons[0].stated:
            measure(trial, comparisons, seen)
        informative = sum(each.informative() for each in comparisons)
        return Verdict(elements, informative, find_wrong(trial, comparisons, poison()))
