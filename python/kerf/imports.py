"""The version of a user's file: a hash of the file and of all that it imports.

An import inside a function has not run when the version is needed, and must not run before kerf
forks. So imports are read from the source, and modules are found without being loaded.
"""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import re
import warnings
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution
from pathlib import Path

from kerf.checking.preparation import CHECK_CALL

DECORATOR = re.compile(rb"^\s*@(\w+\.)?kernel\(", re.M)
STANDARD_FOLDERS = (Path(os.__file__).parent, Path(os.__file__).parent / "lib-dynload")


def names_in(node: ast.AST) -> Iterator[str]:
    """What one node may import. Of `from a import b`, that is a.b, whether or not b is a module."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        yield from (start + alias.name for alias in node.names)
    elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
        function = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        if function in ("import_module", "__import__"):
            yield str(node.args[0].value)


def imports_of(source: bytes, package: str) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # the kernel that imports it will fail, and say so
        return
    for node in ast.walk(tree):
        for name in names_in(node):
            try:
                yield importlib.util.resolve_name(name, package)
            except ImportError:
                continue


@functools.cache
def find(name: str) -> ModuleSpec | None:
    """Unlike importlib.util.find_spec, it does not import a submodule's package."""
    package, _, last = name.rpartition(".")
    if package:
        spec = find(package)
        folders = list(spec.submodule_search_locations or []) if spec else []
        # With its full name, a namespace package would look for its parent in sys.modules.
        return PathFinder.find_spec(last, folders)
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError, AttributeError):  # sys.modules holds some other object
        return None


def folders_holding(spec: ModuleSpec) -> list[Path]:
    places = spec.submodule_search_locations or ([spec.origin or ""] if spec.has_location else [])
    return [Path(place).parent for place in places if place]


def content_of(spec: ModuleSpec, file: Path) -> bytes:
    try:
        get_data = getattr(spec.loader, "get_data", None)  # which also reads from an archive
        return bytes(get_data(str(file))) if get_data else file.read_bytes()
    except OSError:
        return b""


@functools.cache
def installed_in(folder: Path) -> dict[str, list[Distribution]]:
    """By the name of a top-level module. A source tree's own .egg-info does not count."""
    owners: dict[str, list[Distribution]] = {}
    for distribution in importlib.metadata.distributions(path=[str(folder)]):
        listing = distribution.read_text("RECORD")
        if not listing and folder.name in ("site-packages", "dist-packages"):
            listing = distribution.read_text("top_level.txt")
        for name in set(re.findall(r"^\w+(?=[/.]|$)", listing or "", re.M)):
            owners.setdefault(name, []).append(distribution)
    return owners


class Inventory:
    """What a version covers. It holds no paths, so a copy of a project has the same version."""

    def __init__(self) -> None:
        self.modules: dict[str, str] = {}  # the hash of each local one
        self.packages: dict[str, str] = {}  # the version of each installed one
        self.distributions: set[Distribution] = set()
        self.seen = {"", "kerf", "__main__"}
        self.makes_checks = self.declares_kernels = False

    def read(self, source: bytes) -> None:
        self.makes_checks |= bool(CHECK_CALL.search(source))
        self.declares_kernels |= bool(DECORATOR.search(source))

    def add_package(self, distribution: Distribution) -> None:
        if distribution in self.distributions:  # reading its metadata takes milliseconds
            return
        self.distributions.add(distribution)
        metadata = distribution.metadata
        if not metadata["Name"] or metadata["Name"] in self.packages:
            return
        self.packages[metadata["Name"]] = metadata["Version"]
        for requirement in distribution.requires or []:
            name = re.match(r"[\w.-]+", requirement)
            if name and not re.search(r"\bextra\s*==", requirement):
                try:
                    self.add_package(importlib.metadata.distribution(name[0]))
                except importlib.metadata.PackageNotFoundError:
                    continue

    def add_module(self, name: str) -> Iterable[str]:
        """Returns the names that it leads to."""
        top, package = name.partition(".")[0], name.rpartition(".")[0]
        top_spec = find(top) if top != "kerf" else None
        folders = folders_holding(top_spec) if top_spec else []
        if not folders or folders[0] in STANDARD_FOLDERS:
            return []
        spec = find(name)
        file = Path(spec.origin) if spec and spec.has_location and spec.origin else None
        # A namespace package may have local parts and installed ones.
        folders = [each for each in folders if not file or file.is_relative_to(each)]
        owners = [owner for each in folders for owner in installed_in(each).get(top, [])]
        for owner in owners:
            self.add_package(owner)
        if not spec or not file or owners:
            return [package]
        content = content_of(spec, file)
        self.modules[name] = hashlib.sha256(content).hexdigest()
        if file.suffix != ".py":
            return [package]
        self.read(content)
        return [package, *imports_of(content, name if file.stem == "__init__" else package)]

    def add(self, names: Iterable[str]) -> None:
        waiting = set(names)
        while waiting := waiting - self.seen:
            self.seen |= waiting
            waiting = {further for name in waiting for further in self.add_module(name)}


def inventory_of(path: Path, loaded: Iterable[str] = ()) -> Inventory:
    """`loaded` are the modules that running the file has imported, by whatever means."""
    find.cache_clear()  # that may have changed the search path
    inventory = Inventory()
    inventory.read(path.read_bytes())
    inventory.add([*imports_of(path.read_bytes(), ""), *loaded])
    return inventory


def version_of(path: Path, inventory: Inventory) -> str:
    source = path.read_bytes()
    parts = [sorted(inventory.modules.items()), sorted(inventory.packages.items())]
    return hashlib.sha256(source + repr([platform.python_version(), parts]).encode()).hexdigest()[
        :12
    ]
