"""Moves each result of a reference that runs in f64, as rounding in a right kernel might.

Each library shows it the reference's ops by name. docs/python-checks.md has the method.
"""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kerf.checking.dtypes import FLOATS

# A result may be off by twice the largest change that is seen. So these allow 32 roundings of the
# arithmetic's own format, and 3 of a narrower one in which intermediate results are kept.
ROUNDINGS = 16
NARROW_ROUNDINGS = 1.5

MOVES = (
    "alias|as_strided|broadcast.*|cat|clone|concatenate|constant_pad_nd|convert_element_type|copy"
    "|.*to_copy|copyto|detach|diag.*|dynamic_(update_)?slice|embedding|(new_)?(empty|full|ones|zero"
    "s?).*|expand.*|eye|fill|flip|gather|index|index_select|iota|arange|lift_fresh.*|masked_fill"
    "|.*local_scalar_dense|moveaxis|neg|negative|pad|permute|ravel|reflection_pad.d|repeat|replicat"
    "ion_pad.d|reshape.*|rev|roll|scalar_tensor|select.*|slice.*|split.*|squeeze|stack|stop_gradien"
    "t|swapaxes|t|take.*|tile|transpose|tri[lu]|unbind|unfold|unsafe_(view|split)|unsqueeze|view.*"
    "|where"
)
EXACT_STEPS = (
    "abs|absolute|all|and|any|bitwise.*|ceil|clamp.*|clip|eq|equal|floor|[gl][et]|greater.*"
    "|hardtanh.*|is.*|less.*|logical.*|maximum|minimum|ne|not|not_equal|or|relu|rint|round|sgn"
    "|sign|threshold.*|trunc"
)
OTHER_STEPS = "max|min|sort|top_?k|median|kthvalue|mod|remainder|rem$|floor|frac|leaky|prelu|elu"
# These have steps only in their gradients, whose ops have other names.
KINKS = re.compile(
    "abs|absolute|a(max|min)|clamp(_m..)?|clip|elu|hardtanh|(leaky_)?relu|(max|min)imum(_reduce)?"
    "|(adaptive_)?max_pool.d(_with_indices)?|reduce_(max|min)"
)
PRODUCTS = "mm$|mul$|multiply|div|dot|conv|einsum|mv$|outer|attention|linear$|rnn"
SUMS = "mm$|matmul|dot|conv(?!e)|einsum|mv$|sum|mean|norm|softmax|var|std|prod|pool|loss|reduce|cum"
SUMS += "|accumulate|index_add|index_put|scatter.add|embedding|fft|attention|rnn|dist|trace"
# Fast versions of these have an absolute error, as tanh(x) = 2 * sigmoid(2 * x) - 1 does.
NEAR_ONE = "tanh|log|log2|log10|log1p|expm1|sin|cos|erf|erfc"


class Traits(NamedTuple):
    rounds: bool
    has_steps: bool  # a small change of its input may be a large one of its result or gradient
    multiplies: bool
    sums: bool
    near_one: bool


@functools.cache
def traits_of(name: str) -> Traits:
    name = name.strip("_")
    exact_steps = bool(re.fullmatch(EXACT_STEPS, name))
    if exact_steps or re.fullmatch(MOVES, name):
        return Traits(False, exact_steps and not KINKS.fullmatch(name), False, False, False)
    steps = bool(re.search(OTHER_STEPS, name)) and not re.search("softmax|gelu", name)
    steps = steps and not KINKS.fullmatch(name)
    return Traits(
        True,
        steps,
        bool(re.search(PRODUCTS, name)),
        bool(re.search(SUMS, name)),
        bool(re.fullmatch(NEAR_ONE, name)),
    )


class Noise:
    """For one run of the reference. With no seed it moves nothing, and only takes note."""

    def __init__(self, dtype: str, precision: str | None, seed: int | None = None) -> None:
        self.dtype = dtype
        self.unit = FLOATS["f64" if dtype in ("f64", "c128") else "f32"].unit
        kept = FLOATS.get(precision or dtype, FLOATS["f32"])
        self.fine = ROUNDINGS * self.unit
        self.coarse = max(self.fine, NARROW_ROUNDINGS * kept.unit)
        self.tiny = kept.tiny
        self.random = None if seed is None else np.random.default_rng(seed)
        # Rounding moves equal numbers alike, so that their errors add up.
        self.by_value = seed is not None and seed % 2 == 1
        self.rounds = self.has_steps = self.blind = False
        self.products = 0
        self.sizes: list[int] = []  # of each result
        # By its size, what the latest matrix product would be if its largest terms did not cancel.
        self.terms: dict[int, float] = {}

    def note(self, name: str) -> Traits:
        traits = traits_of(name)
        self.rounds |= traits.rounds
        self.has_steps |= traits.has_steps
        self.products += traits.multiplies
        return traits

    def lose_sight(self) -> None:
        """Some of the reference's ops were not shown."""
        self.rounds = self.has_steps = self.blind = True
        self.products += 2

    def shares(self, values: Any) -> Any:
        """For each element, a number of either sign whose size is from 0.5 to 1."""
        assert self.random
        if self.by_value and values.dtype == np.float64:
            bits = np.array(values).view(np.uint64) >> np.uint64(24)
            mixed = bits * np.uint64(self.random.integers(1 << 62) * 2 + 1)
            share = np.asarray(mixed).view(np.int64) * 2.0**-64
        else:
            share = self.random.random(values.shape) - 0.5
        return share + np.copysign(0.5, share)

    def moved(self, values: Any, step: Any, absolute: Any = 0.0) -> Any:
        """An exact zero stays, unless the error is absolute. So does an infinity."""
        with np.errstate(all="ignore"):
            size = np.abs(values)
            change = size * step + np.minimum(size, self.tiny) + absolute
            return np.where(np.isfinite(change), values + self.shares(values) * change, values)

    def step_of_sum(self, operands: Sequence[Any], result: Any) -> float:
        """A sum in any order is the exact sum of terms that are each off by a rounding per term.

        Half of that bound is allowed, since the errors fill only half of their range.
        """
        longest = max((size for each in operands for size in each.shape), default=1)
        largest = max((each.size for each in operands), default=1)
        terms = int(max(longest, largest // max(result.size, 1)))
        return self.fine + self.unit * terms / 4

    def result(self, name: str, operands: Sequence[Any], values: Any, fused: bool = False) -> Any:
        """`fused` is for an op within another, whose result no kernel keeps in a narrow format."""
        traits = traits_of(name)
        step: Any = self.fine if fused else self.coarse
        if traits.sums:
            step = max(step, self.step_of_sum(operands, values))
        absolute: Any = self.fine / 4 if traits.near_one else 0.0
        if name.endswith("softmax") and operands[0].size:
            # It may be computed from x - logsumexp(x).
            shift = self.fine * np.abs(np.where(np.isfinite(operands[0]), operands[0], 0))
            absolute = shift if "log" in name else absolute
            step = step + (0 if "log" in name else np.expm1(np.minimum(shift, 60)))
        if traits.sums and traits.multiplies and len(operands) > 1 and values.size:
            first, second = (np.abs(each).max(initial=0) for each in operands[-2:])
            self.terms[values.size] = (
                first * second * max(operands[-2].shape[-1:], default=1) ** 0.5
            )
        if name == "softmax_backward_data" and values.ndim and values.size in self.terms:
            # Attention gets each row's sum of weights * gradients from its rounded output.
            rows = self.shares(np.ones((*values.shape[:-1], 1)) * self.terms[values.size])
            values = values + operands[1] * rows * self.terms[values.size] * self.coarse / 2
        return self.moved(values, step, absolute)

    def operands_of_sum(self, operands: Sequence[Any], result: Any) -> list[Any] | None:
        """None for a short one, whose operands have been moved enough."""
        step = self.step_of_sum(operands, result)
        return [self.moved(each, step) for each in operands] if step > 2 * self.fine else None
