"""One case of a check: calls either function on it, and gathers all that the call gives."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kerf.checking import sizes
from kerf.checking.arguments import Choice, Number, Size, Tensor
from kerf.checking.dtypes import FLOATS, short_name
from kerf.checking.library import Leaves, library_named
from kerf.checking.noise import Noise
from kerf.checking.spec import GRAD, Check, Function, labels_of
from kerf.faults import StrayAccess

# Exact in bf16, and never 0. Their number is a prime, so that no two rows are alike.
GRADIENTS = np.array([(i * i * 37 + i * 11) % 4099 % 128 - 63.5 for i in range(4099)]) / 32

# Times a factor as small as 1 over this, such as attention's scale, an input may underflow.
SHRINKING = 64


class Output(NamedTuple):
    name: str
    values: Any  # in NumPy
    dtype: str  # empty for a Python number
    array: Any


class Misfit(Exception):
    """The kernel's results differ from the reference's in number, shape or dtype."""


def incoming_strides(kind: str, shape: Sequence[int]) -> list[int]:
    strides, step = [0] * len(shape), 2 if kind == "gapped" else 1
    last = len(shape) - 1
    for axis in range(len(shape)) if kind == "permuted" else range(last, -1, -1):
        if kind != "scalar" and kind != ("same_columns" if axis == last else "same_rows"):
            strides[axis] = step
            step = step * max(shape[axis], 1) + (kind == "gapped")
    return strides


def incoming_storage(kind: str, shape: Sequence[int], output: int) -> tuple[Any, Any]:
    """The memory of the gradient that comes in for one output, and that gradient as a view."""
    strides = incoming_strides(kind, shape)
    span = 1 + sum(stride * max(size - 1, 0) for stride, size in zip(strides, shape, strict=True))
    storage = np.full(span, math.nan)
    view: Any = np.ndarray(tuple(shape), float, storage, 0, [8 * stride for stride in strides])
    values = GRADIENTS[(np.arange(view.size) + 1000 * output + 1) % GRADIENTS.size]
    view[...] = 1 if kind == "ones" else values.reshape(shape)
    return storage, view


class Trial:
    def __init__(
        self,
        check: Check,
        dtype: str,
        params: Mapping[str, Any],
        tensors: Mapping[str, Any],
        mutated: Sequence[str],
        widens: bool,
    ) -> None:
        """`mutated` are the tensors that the reference changes, which are results too."""
        self.check, self.dtype, self.params = check, dtype, params
        self.library = library_named(check.arrays)
        self.given = tensors
        # The inputs as they were. If the kernel changes any other, that is the finding.
        self.saved = dict(tensors)
        for name in [*mutated, *check.inplace]:
            self.saved[name] = self.library.copy(tensors[name])
        self.mutated, self.widens = mutated, widens
        self.incoming: str = params.get(GRAD, "none") if check.backward else "none"
        self.kernel, self.reference = check.functions(params)
        self.expected: list[Output] = []
        self.returned = 0  # of those, the first so many; then mutated inputs, then gradients
        self.differentiable: list[int] = []
        self.changed_incoming = False  # by the kernel; autograd may hand it to other nodes too

    def argument(self, name: str, tensors: Mapping[str, Any]) -> Any:
        argument = self.check.arguments[name]
        if isinstance(argument, Tensor):
            return tensors[name]
        if isinstance(argument, Number):
            return self.params[name]
        if isinstance(argument, Choice):
            return argument.values[labels_of(argument).index(self.params[name])]
        if isinstance(argument, Size):
            return sizes.evaluate(argument.expression, self.params)
        return argument.value

    @functools.cached_property
    def wanted(self) -> dict[int, str]:
        """The arguments whose gradients are checked, by position."""
        return {
            place: name
            for place, (name, each) in enumerate(self.check.arguments.items())
            if isinstance(each, Tensor) and each.grad and (each.dtype or self.dtype) in FLOATS
        }

    def outputs(self, leaves: Leaves) -> list[Output]:
        values = self.library.values
        return [
            Output(name, values(leaf), short_name(getattr(leaf, "dtype", "")), leaf)
            for name, leaf in leaves
        ]

    def forward(self, function: Function, tensors: Mapping[str, Any]) -> tuple[Leaves, Any, Any]:
        """Returns what it returns, its arguments by name, and its pullback or None."""
        names = list(self.check.arguments)
        arguments = [self.argument(name, tensors) for name in names]
        if self.incoming == "none" or not self.wanted:
            leaves, pull_back = self.library.call(function, arguments), None
        else:
            changed = {names.index(name) for name in [*self.mutated, *self.check.inplace]}
            leaves, pull_back = self.library.record(function, arguments, self.wanted, changed)
        return leaves, dict(zip(names, arguments, strict=True)), pull_back

    def gradients(self, leaves: Leaves, strided: bool) -> dict[int, Any]:
        made = {}
        for place in self.differentiable:
            leaf = leaves[place][1]
            storage, view = incoming_storage(self.incoming, leaf.shape, place)
            array = self.library.make(storage if strided else view.copy(), short_name(leaf.dtype))
            strides = incoming_strides(self.incoming, leaf.shape)
            made[place] = self.library.strided(array, leaf.shape, strides) if strided else array
        return made

    def reference_leaves(self, function: Function, tensors: Mapping[str, Any]) -> Leaves:
        leaves, arguments, pull_back = self.forward(function, tensors)
        if not self.expected:
            self.returned = len(leaves)
            self.differentiable = [
                i for i, (_, x) in enumerate(leaves) if pull_back and self.library.has_gradient(x)
            ]
        gradients = pull_back(self.gradients(leaves, False)) if self.differentiable else []
        return [*leaves, *((name, arguments[name]) for name in self.mutated), *gradients]

    def run_reference(self) -> None:
        tensors = {name: self.library.copy(each) for name, each in self.saved.items()}
        function = self.library.convert(self.reference, self.dtype)
        self.expected = self.outputs(self.reference_leaves(function, tensors))
        self.after = tensors

    def run_wide(self, noise: Noise, step: float = 0, absolute: float = 0) -> list[Any]:
        """The reference's values, in f64 if it can, with the inputs moved by `step`."""
        library = self.library
        function = library.convert(self.reference, self.dtype, self.widens)
        inputs = {name: library.values(each) for name, each in self.saved.items()}
        for name, values in inputs.items():
            if step and values.dtype.kind in "fc":
                lost = np.minimum(np.abs(values), SHRINKING * noise.tiny) * (step > noise.fine)
                inputs[name] = noise.moved(values, step, absolute + lost)
        if not self.widens:
            noise.lose_sight()
            kinds = {name: short_name(each.dtype) for name, each in self.saved.items()}
            tensors = {name: library.make(each, kinds[name]) for name, each in inputs.items()}
            return [library.values(leaf) for _, leaf in self.reference_leaves(function, tensors)]
        with library.widened(noise):
            tensors = {
                name: library.widen(values, noise)
                if values.dtype.kind in "fc"
                else library.copy(self.saved[name])
                for name, values in inputs.items()
            }
            leaves = self.reference_leaves(function, tensors)
        return [library.values(leaf) for _, leaf in leaves]

    def run_kernel(self) -> list[Output]:
        """Raises what it raises, or Misfit."""
        function = self.library.convert(self.kernel, self.dtype)
        leaves, arguments, pull_back = self.forward(function, self.given)
        if not leaves:  # it leaves its results in its arguments
            changed = [*self.check.inplace, *self.mutated][: self.returned]
            leaves = [(name, arguments[name]) for name in changed]
            pull_back = None
        leaves = leaves if self.returned or not self.mutated else []
        if len(leaves) != self.returned:
            raise Misfit(f"it gives {len(leaves)} results, expected {self.returned}")
        # A backward pass may write over what the forward pass gave.
        outputs = self.fitted([*leaves, *((name, arguments[name]) for name in self.mutated)], 0)
        for place in self.differentiable:
            if not pull_back or not self.library.has_gradient(leaves[place][1]):
                raise Misfit(f"{leaves[place][0]} has no gradient, and the reference's has")
        if self.differentiable:
            incoming = self.gradients(leaves, True)
            before = list(map(self.library.values, incoming.values()))
            try:
                gradients = pull_back(incoming)
            except StrayAccess as error:
                if error.tensor in (each.data_ptr() for each in incoming.values()):
                    error.owner = "the incoming gradient"
                raise
            after = map(self.library.values, incoming.values())
            self.changed_incoming = not all(map(np.array_equal, before, after))
            outputs += self.fitted(self.comparable(gradients, len(outputs)), len(outputs))
        return outputs

    def comparable(self, gradients: Leaves, first: int) -> Leaves:
        """Those of weights count only if both functions are modules with the same weights."""
        shapes = [each.values.shape for each in self.expected[first:]]
        if shapes == [tuple(each.shape) for _, each in gradients]:
            return gradients
        return gradients[: len(self.wanted)]

    def fitted(self, leaves: Leaves, first: int) -> list[Output]:
        for name, leaf in leaves:
            if not hasattr(leaf, "dtype") and not isinstance(leaf, int | float | complex):
                raise Misfit(f"{name} is a {type(leaf).__name__}, not an array")
        outputs = self.outputs(leaves)
        for got, expected in zip(outputs, self.expected[first:], strict=False):
            # A reference may leave its result in the wider dtype in which it computes.
            rounded = got.dtype == self.dtype and expected.dtype in ("f32", "f64")
            rounded = rounded and FLOATS.get(got.dtype, FLOATS["f64"]) > FLOATS[expected.dtype]
            fits = got.dtype == expected.dtype or rounded or "" in (got.dtype, expected.dtype)
            if not fits or got.values.shape != expected.values.shape:
                ours, theirs = (f"{x.dtype}{list(x.values.shape)}" for x in (got, expected))
                raise Misfit(f"{expected.name} is {ours}, expected {theirs}")
        return outputs
