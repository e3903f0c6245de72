"""Checks on JAX's arrays, which have no strides, and which JAX allocates as it likes."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from kerf.buffers import FORMATS, Buffer
from kerf.checking.library import Leaves, Library, Pullback, leaves_of
from kerf.checking.noise import Noise
from kerf.checking.on_numpy import is_floating, numpy_dtype, wide_copy
from kerf.checking.spec import Function

CALLS = ("pjit", "jit", "closed_call", "custom_jvp_call", "custom_vjp_call", "checkpoint")


def wide_mode() -> Any:
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)


def apply(equation: Any, operands: list[Any], noise: Noise) -> Any:
    primitive, params = equation.primitive, equation.params
    inner = params.get("jaxpr") or params.get("call_jaxpr")
    if primitive.name in CALLS and inner is not None:
        return evaluate(
            getattr(inner, "jaxpr", inner), getattr(inner, "consts", []), operands, noise
        )
    if inner is not None or "body_jaxpr" in params or "branches" in params:
        noise.lose_sight()
    traits = noise.note(primitive.name)
    results = primitive.bind(*operands, **params)
    results = results if primitive.multiple_results else [results]
    noise.sizes += [each.size for each in results]
    if not noise.random or not traits.rounds:
        return list(results)
    floats = [np.asarray(each) for each in operands if is_floating(np.asarray(each))]
    moved = (
        traits.sums and len(floats) == len(operands) and noise.operands_of_sum(floats, results[0])
    )
    if moved:
        results = primitive.bind(*map(jnp.asarray, moved, [x.dtype for x in floats]), **params)
        results = results if primitive.multiple_results else [results]
    return [
        jnp.asarray(noise.result(primitive.name, floats, wide_copy(each)).astype(each.dtype))
        if is_floating(each)
        else each
        for each in results
    ]


def evaluate(jaxpr: Any, constants: Sequence[Any], arguments: Sequence[Any], noise: Noise) -> Any:
    known = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*constants, *arguments], strict=True))

    def read(atom: Any) -> Any:
        return atom.val if hasattr(atom, "val") else known[atom]

    for equation in jaxpr.eqns:
        results = apply(equation, list(map(read, equation.invars)), noise)
        known.update(zip(equation.outvars, results, strict=True))
    return list(map(read, jaxpr.outvars))


class Jax(Library):
    layouts = "contiguous"
    seconds_to_start = 20
    forks = False
    noise: Noise | None = None

    def adopt(self, buffer: Buffer) -> Any:
        return jnp.array(buffer.numpy())

    def make(self, values: Any, dtype: str) -> Any:
        return jnp.array(np.asarray(values).astype(numpy_dtype(dtype)))

    def copy(self, array: Any) -> Any:
        return jnp.array(np.array(array))  # a function may donate its argument

    def values(self, array: Any) -> Any:
        return wide_copy(array)

    def bytes_at(self, array: Any, index: tuple[int, ...]) -> bytes:
        return b""

    @contextlib.contextmanager
    def widened(self, noise: Noise) -> Iterator[None]:
        self.noise = noise
        try:
            with wide_mode():
                yield
        finally:
            self.noise = None

    def watched(self, function: Any) -> Any:
        """The result of a function without arguments. Tracing it makes its arrays constants."""
        if self.noise is None:
            return function()
        try:
            traced, shapes = jax.make_jaxpr(function, return_shape=True)()
        except jax.errors.JAXTypeError:  # it looks at its values
            self.noise.lose_sight()
            return function()
        results = evaluate(traced.jaxpr, traced.consts, [], self.noise)
        return jax.tree_util.tree_unflatten(jax.tree_util.tree_structure(shapes), results)

    def call(self, function: Function, arguments: Sequence[Any]) -> Leaves:
        return leaves_of(jax.block_until_ready(self.watched(lambda: function(*arguments))))

    def record(
        self, function: Function, arguments: list[Any], wanted: dict[int, str], changed: set[int]
    ) -> tuple[Leaves, Pullback]:
        def chosen(places: Sequence[int], *primals: Any) -> list[Any]:
            given = dict(zip(wanted, primals, strict=True))
            leaves = leaves_of(function(*(given.get(i, x) for i, x in enumerate(arguments))))
            return [leaves[place][1] for place in places]

        def pull_back(incoming: dict[int, Any]) -> Leaves:
            def gradients() -> Any:
                primals = [arguments[place] for place in wanted]
                outputs, pull = jax.vjp(functools.partial(chosen, list(incoming)), *primals)
                pairs = zip(incoming.values(), outputs, strict=True)
                return pull([gradient.astype(output.dtype) for gradient, output in pairs])

            names = [f"{name}.grad" for name in wanted.values()]
            return list(zip(names, self.watched(gradients), strict=True))

        return self.call(function, arguments), pull_back

    def has_gradient(self, array: Any) -> bool:
        return isinstance(array, jax.Array) and is_floating(array)

    def strided(self, storage: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
        flat = np.asarray(storage)
        steps = [stride * flat.itemsize for stride in strides]
        return jnp.array(np.ndarray(tuple(shape), flat.dtype, flat.view(np.uint8), 0, steps))

    def source(self, values: str, dtype: str) -> str:
        return f"jnp.array({values}, jnp.{FORMATS[dtype].name})"


LIBRARY = Jax()
