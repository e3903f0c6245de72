"""Shapes such as "B T 2*H", the values that `dims` gives each name, and `where`."""

import ast
import functools
import re
from collections.abc import Mapping, Sequence
from types import CodeType
from typing import Any

from kerf.checking.arguments import Shape
from kerf.checking.errors import CheckError

Values = range | tuple[int, ...]
USUAL = range(1, 8193)
LARGEST = 1 << 20
MOST_AXES = 6
MOST_CHOICES = 32
LARGEST_STEP = 4096
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,47}")
ARITHMETIC = (ast.Expression, ast.BinOp, ast.Name, ast.Load, ast.Constant)
SIGNS = (ast.Add, ast.Sub, ast.Mult, ast.Div)


def read_size(size: Any) -> str:
    """Without spaces, and with / for a division that rounds down."""
    text = re.sub(r"\s+", "", str(size)).replace("//", "/")
    try:
        nodes = list(ast.walk(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError):
        nodes = [ast.Pass()]
    for node in nodes:
        value = node.value if isinstance(node, ast.Constant) else 0
        if (
            not isinstance(node, ARITHMETIC + SIGNS)
            or (isinstance(node, ast.Name) and not NAME.fullmatch(node.id))
            or type(value) is not int
            or value > LARGEST
        ):
            raise CheckError(
                f"{size!r} is no size; write a name, a whole number of up to {LARGEST:,}, "
                'or arithmetic on those, as in "B T 2*H"'
            )
    return text


def read_shape(shape: Shape) -> tuple[str, ...]:
    if isinstance(shape, str):
        joined = re.sub(r"\s*([-+*/])\s*", r"\1", shape.strip().strip("[]"))
        shape = re.findall(r"[^\s,]+", re.sub(r"\(\s+", "(", re.sub(r"\s+\)", ")", joined)))
    if len(shape) > MOST_AXES:
        raise CheckError(f"it has {len(shape)} axes, and a tensor may have {MOST_AXES}")
    return tuple(map(read_size, shape))


def names_in(text: str) -> list[str]:
    return re.findall(r"\b[A-Za-z]\w*", text)


@functools.cache
def compiled(text: str) -> CodeType:
    return compile(text.replace("/", "//"), "<size>", "eval")


def evaluate(size: str, sizes: Mapping[str, Any]) -> int:
    """Of one that `read_size` gave."""
    return int(eval(compiled(size), {"__builtins__": {}}, sizes))


def read_values(values: Any, least: int = 0) -> Values:
    """An int, a range, or a list of ints."""
    if isinstance(values, range) and values and abs(values.step) <= LARGEST_STEP:
        found: Sequence[int] = values if values.step > 0 else values[::-1]
    else:
        listed = values if isinstance(values, range | list | tuple | set) else [values]
        if not listed or not all(hasattr(each, "__index__") for each in listed):
            raise CheckError(f"{values!r} gives no sizes; write 64, range(1, 129) or [32, 64]")
        found = tuple(sorted({int(each) for each in listed}))
        if len(found) > MOST_CHOICES:
            raise CheckError(f"a list may have {MOST_CHOICES} sizes; write a range")
    if found[0] < least or found[-1] > LARGEST:
        raise CheckError(f"{values!r} must lie in {least}..{LARGEST}")
    if isinstance(found, range):
        return found
    return range(found[0], found[0] + 1) if len(found) == 1 else tuple(found)


CLAUSE = re.compile(r"\s*\w+\s*(%\s*\w+\s*)?(==|!=|<=|>=|<|>)\s*\w+\s*", re.ASCII)


def read_where(where: str) -> list[str]:
    clauses = [each.strip() for each in re.split(r",|\band\b", where) if each.strip()]
    for clause in clauses:
        if not CLAUSE.fullmatch(clause):
            raise CheckError(f'{clause!r} is no clause; write as in "H % G == 0, K <= N"')
    return clauses


def meets(clauses: list[str], sizes: Mapping[str, int]) -> bool:
    try:
        return all(evaluate(clause, sizes) for clause in clauses)
    except ZeroDivisionError:
        return False
