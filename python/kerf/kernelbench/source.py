"""Finds the sizes that a problem's source states, and those that a solution's source repeats."""

import ast
import dis
import re
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from kerf.target import CannotLoad

SIZE_FUNCTION = "__kerf_size__"  # what stands in the place of each size's literal
INPUT_FUNCTIONS = ("get_inputs", "get_init_inputs")
FACTORIES = ("rand", "randn", "empty", "zeros", "ones", "eye")
ARITHMETIC = (ast.BinOp, ast.Constant, ast.operator)
# Numbers under such names are a kernel's own choice.
TUNING = re.compile("block|tile|chunk|warp|stage|config|cdiv|^(min|max|a?range)$", re.I)


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise CannotLoad(f"{path}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise CannotLoad(f"{type(error).__name__}: {error}") from None


def number_in(node: ast.AST) -> int | None:
    """The value of a literal such as 4096 or 2 * 1024."""
    parts = list(ast.walk(node))
    if not isinstance(node, ast.expr) or not all(isinstance(part, ARITHMETIC) for part in parts):
        return None
    try:
        value = eval(compile(ast.Expression(node), "<size>", "eval"))
    except (ArithmeticError, TypeError, ValueError):
        return None
    return value if type(value) is int and value >= 0 else None


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


class Sizes:
    """Replaces each literal size in a problem's tree with a call that asks for it by name."""

    def __init__(self, tree: ast.Module) -> None:
        self.values: dict[str, int] = {}
        for statement in tree.body:
            self.in_assignment(statement)
            if isinstance(statement, ast.FunctionDef) and statement.name in INPUT_FUNCTIONS:
                for node in list(ast.walk(statement)):
                    self.in_assignment(node)
                    self.in_arguments(node, statement.name)
        ast.fix_missing_locations(tree)

    def replace(self, node: ast.expr, name: str, value: int) -> ast.expr:
        name = re.sub(r"^[^A-Za-z]+|\W", "", name, flags=re.ASCII)[:40] or "size"
        while self.values.setdefault(name, value) != value:
            name += "_"
        call = ast.Call(ast.Name(SIZE_FUNCTION, ast.Load()), [ast.Constant(name)], [])
        return ast.copy_location(call, node)

    def in_assignment(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            node.value = self.assigned(node.targets[0], node.value)
        elif isinstance(node, ast.AnnAssign) and node.value:
            node.value = self.assigned(node.target, node.value)

    def assigned(self, target: ast.expr, value: ast.expr) -> ast.expr:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            if len(target.elts) == len(value.elts):
                value.elts = list(map(self.assigned, target.elts, value.elts))
        elif not isinstance(target, ast.Name):
            pass
        elif (number := number_in(value)) is not None:
            return self.replace(value, target.id, number)
        elif isinstance(value, ast.Tuple | ast.List):
            self.in_list(value.elts, target.id)
        elif isinstance(value, ast.BinOp) and isinstance(value.left, ast.Tuple | ast.List):
            self.in_list(value.left.elts, target.id)  # as in [1024] * 16
        return value

    def in_list(self, items: list[ast.expr], owner: str = "") -> None:
        """Equal numbers stay equal, as in a square. A 1 is there to be broadcast, and stays."""
        numbers = list(map(number_in, items))
        for i, (item, number) in enumerate(zip(items, numbers, strict=True)):
            if number and number > 1:
                name = f"{owner}_{numbers.index(number)}" if owner else f"size_{number}"
                items[i] = self.replace(item, name, number)
            elif isinstance(item, ast.Tuple | ast.List):
                self.in_list(item.elts, owner and f"{owner}_{i}")

    def in_arguments(self, node: ast.AST, function: str) -> None:
        if isinstance(node, ast.Return) and function == "get_init_inputs":
            self.in_list([node.value] if isinstance(node.value, ast.List | ast.Tuple) else [])
        elif isinstance(node, ast.Call) and called_name(node) in (*FACTORIES, "randint"):
            given = [*node.args, *(each.value for each in node.keywords if each.arg == "size")]
            self.in_list([each for each in given if isinstance(each, ast.Tuple | ast.List)])
            self.in_list(node.args if called_name(node) in FACTORIES else [])


def globals_of_model(module: CodeType) -> Iterator[str]:
    """The names that a problem's classes and helper functions read."""
    for code in module.co_consts:
        if isinstance(code, CodeType) and code.co_name not in INPUT_FUNCTIONS:
            steps = dis.get_instructions(code)
            yield from (x.argval for x in steps if x.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
            yield from globals_of_model(code)


def derived_globals(tree: ast.Module) -> ast.Module:
    """The assignments that only do arithmetic on other globals, as in TOTAL = batch_size * dim."""
    plain = (*ARITHMETIC, ast.Name, ast.Tuple, ast.Starred, ast.Subscript, ast.Load)
    body: list[ast.stmt] = []
    for statement in tree.body:
        parts = list(ast.walk(statement.value)) if isinstance(statement, ast.Assign) else []
        if all(isinstance(x, plain) for x in parts) and any(isinstance(x, ast.Name) for x in parts):
            body.append(statement)
    return ast.Module(body, [])


def stated_numbers(node: ast.AST, followed: set[str]) -> Iterator[int]:
    """Those in a solution that may be sizes. Globals that are `followed` take each case's value."""
    labels: list[str] = []
    if isinstance(node, ast.Module):
        for statement in node.body:
            targets = getattr(statement, "targets", [getattr(statement, "target", None)])
            names = {x.id for t in targets if t for x in ast.walk(t) if isinstance(x, ast.Name)}
            if not names or names - followed:
                yield from stated_numbers(statement, followed)
        return
    if isinstance(node, ast.Assign):
        labels = list(map(ast.unparse, node.targets))
    elif isinstance(node, ast.Call):
        labels = [called_name(node)]
    elif isinstance(node, ast.keyword):
        labels = [node.arg or ""]
    if any(map(TUNING.search, labels)) or getattr(node, "name", "") in INPUT_FUNCTIONS:
        return
    if (number := number_in(node)) is not None:
        yield number
    for child in ast.iter_child_nodes(node):
        yield from stated_numbers(child, followed)
