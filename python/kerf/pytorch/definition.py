"""The table of ops. The modules in FAMILIES fill it."""

import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kerf.buffers import FORMATS, Unsupported
from kerf.pytorch.expression import Expression, literal, torch
from kerf.target import Call

FAMILIES = ["elementwise", "products", "movement", "reductions", "norms", "windows", "quantized"]
FAMILIES += ["activations", "losses", "indexing", "resizing"]


class Case:
    """Parameters are attributes, and case["name"] stands for a tensor."""

    def __init__(self, op: str, call: Call) -> None:
        self.op = op
        self.params = call.params
        self.buffers = call.buffers

    def __getattr__(self, name: str) -> Any:
        return self.params[name]

    def __getitem__(self, name: str) -> Any:
        return Expression(name)

    def dims(self, name: str) -> list[int]:
        return self.buffers[name].shape

    def dtype(self, name: str) -> Any:
        return getattr(torch, FORMATS[self.buffers[name].dtype].name)

    def kind(self, name: str) -> str:
        """f for floating, c for complex, and i for integers and bool."""
        return {"f": "f", "b": "f", "c": "c"}.get(
            self.buffers[name].dtype.replace("bool", "i")[0], "i"
        )

    def optional(self, name: str) -> Any:
        return self[name] if self.params.get(f"has_{name}") else None

    def refuse_empty(self, name: str) -> None:
        require(math.prod(self.dims(name)) > 0)


Compute = Callable[[Case], Any]


@dataclass
class Definition:
    """`compute` gives an output, or a tuple of them in the op's order.

    It may state more than `takes` names, by composing several of PyTorch's functions.
    """

    compute: Compute
    takes: str = ""  # the parameters that PyTorch itself has
    dtypes: str = ""  # by default all of the op's
    validates: str = ""
    pointwise: bool = False
    op: str = ""  # where its kernels have another name
    declines: str = ""  # a pattern for the errors with which PyTorch may refuse a valid case


registered: dict[str, Definition] = {}


def defines(ops: str, takes: str = "", **settings: Any) -> Callable[[Compute], Compute]:
    """`ops` are names, in which {} stands for each of 1d, 2d and 3d."""

    def register(compute: Compute) -> Compute:
        for op in ops.split():
            for axes in (1, 2, 3):
                registered[op.format(f"{axes}d")] = Definition(compute, takes, **settings)
        return compute

    return register


def definitions() -> dict[str, Definition]:
    for family in FAMILIES:
        importlib.import_module(f"kerf.pytorch.{family}")
    return registered


def require(condition: object) -> None:
    if not condition:
        raise Unsupported


def clamped(case: Case, result: Any) -> Any:
    """Applies output_min and output_max, which PyTorch's ops lack."""
    limits = case.output_min, case.output_max
    plain = limits == (-math.inf, math.inf) or case.kind("output") != "f"
    return result if plain else result.clamp(*limits)


def gradients(result: Any, variables: dict[str, Any], case: Case) -> Any:
    """Of `result`, in which the names of `variables` stand for their values."""
    names = ", ".join(variables)
    leaves = ", ".join(literal(each.detach().requires_grad_()) for each in variables.values())
    found = torch.autograd.grad(result, [*map(Expression, variables)], case["grad_output"])
    return Expression(f"(lambda {names}: {literal(found)})({leaves})")
