"""Triton compiles a kernel anew for each set of integer arguments that are 1, as constants.

Fuzzed sizes and strides give a new set in most cases, and compiling takes far longer than running.
"""

from collections.abc import Iterator
from typing import Any

from triton.compiler import ASTSource

Path = tuple[int, ...]  # the number of an argument, then indices into tuples


def kinds_in(kind: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(kind, tuple):
        for i, item in enumerate(kind):
            yield from kinds_in(item, (*path, i))
    else:
        yield path, kind


def replaced(kind: Any, path: Path, changes: dict[Path, str]) -> Any:
    if not isinstance(kind, tuple):
        return changes.get(path, kind)
    items = [replaced(item, (*path, i), changes) for i, item in enumerate(kind)]
    return getattr(kind, "_make", tuple)(items)


def variant(source: Any, changes: dict[Path, str], constants: dict[Path, Any]) -> Any:
    signature = {
        name: replaced(kind, (source.fn.arg_names.index(name),), changes)
        for name, kind in source.signature.items()
    }
    return ASTSource(source.fn, signature, constants)


def with_none(source: Any) -> Any:
    """The kernel with those arguments as variables, or `source` itself if it has none."""
    ones = {
        path: "i32"
        for path, value in source.constants.items()
        if type(value) is int and value == 1 and not source.fn.params[path[0]].is_constexpr
    }
    others = {path: value for path, value in source.constants.items() if path not in ones}
    return variant(source, ones, others) if ones else source


def with_all(source: Any) -> Any:
    """The kernel as it would be if all its integer arguments were 1."""
    paths = [
        path
        for name, kinds in source.signature.items()
        for path, kind in kinds_in(kinds, (source.fn.arg_names.index(name),))
        if kind == "i32"
    ]
    constants = source.constants | dict.fromkeys(paths, 1)
    return variant(source, dict.fromkeys(paths, "constexpr"), constants)
