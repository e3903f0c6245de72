"""The inline assembly that kernels commonly hold: f32 arithmetic, moves and predicates."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from kerf.triton_cpu.blocks import fma
from kerf.triton_cpu.formats import Array

INSTRUCTION = re.compile(r"(?:@(!?)(\S+)\s+)?([\w.]+)\s+(.*)", re.DOTALL)
REGISTER = re.compile(r"\$\d+|%?[A-Za-z_]\w*")
NUMBER = re.compile(r"0[fF][0-9a-fA-F]{8}|-?\d+\.\d*(e[-+]?\d+)?")
# An approximation is given its exact value, which is within its stated error.
MODIFIERS = re.compile(r"\.(approx|full|ftz|rn)\b")
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "mov.b32": lambda x: x,
    "mov.f32": lambda x: x,
    "add.f32": np.add,
    "sub.f32": np.subtract,
    "mul.f32": np.multiply,
    "div.f32": np.divide,
    "fma.f32": fma,
    "neg.f32": np.negative,
    "abs.f32": np.abs,
    "min.f32": np.fmin,
    "max.f32": np.fmax,
    "rcp.f32": np.reciprocal,
    "sqrt.f32": np.sqrt,
    "rsqrt.f32": lambda x: np.reciprocal(np.sqrt(x)),
    "ex2.f32": np.exp2,
    "lg2.f32": np.log2,
    "sin.f32": np.sin,
    "cos.f32": np.cos,
    "tanh.f32": np.tanh,
    "selp.f32": lambda x, y, predicate: np.where(predicate, x, y),
    "setp.eq.f32": np.equal,
    "setp.lt.f32": np.less,
    "setp.le.f32": np.less_equal,
    "setp.gt.f32": np.greater,
    "setp.ge.f32": np.greater_equal,
}


def number(text: str) -> Array:
    if text[:2] in ("0f", "0F"):
        return np.uint32(int(text[2:], 16)).view(np.float32)
    return np.float32(text)


def assemble(text: str, outputs: int) -> Callable[..., list[Array]] | None:
    """The function of one lane's f32 operands that `text` computes, if all of it is known."""
    steps: list[tuple[Any, ...]] = []
    numbers: dict[str, Array] = {}
    for statement in re.sub(r"//.*|[{}]", "", text).split(";"):
        if not statement.strip() or statement.strip().startswith(".reg"):
            continue
        parts = INSTRUCTION.fullmatch(statement.strip())
        if not parts or not (function := FUNCTIONS.get(MODIFIERS.sub("", parts[3]))):
            return None
        target, *sources = (operand.strip() for operand in parts[4].split(","))
        numbers |= {source: number(source) for source in sources if NUMBER.fullmatch(source)}
        if not all(name in numbers or REGISTER.fullmatch(name) for name in (target, *sources)):
            return None
        steps.append((parts[2], bool(parts[1]), function, target, sources))

    def run(*inputs: Array) -> list[Array]:
        registers = numbers | {f"${outputs + i}": x for i, x in enumerate(inputs)}
        for predicate, negated, function, target, sources in steps:
            value = function(*(registers[source] for source in sources))
            if predicate:
                old = registers.get(target, value)
                value = np.where(registers[predicate] != negated, value, old)
            registers[target] = value
        return [registers[f"${i}"] for i in range(outputs)]

    return run
