"""Acts on a module when someone else imports it."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class AfterImport:
    """An entry of sys.meta_path that calls `action` once the module `name` has been imported."""

    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self.name = name
        self.action = action

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (
            finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec")
        )
        spec = next(filter(None, found), None)
        if spec is not None and spec.loader is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_then_act(module: ModuleType) -> None:
                del loader.exec_module
                execute(module)
                self.action()

            loader.exec_module = execute_then_act
        return spec


def after_import(name: str, action: Callable[[], None]) -> None:
    if name not in sys.modules:
        sys.meta_path.insert(0, AfterImport(name, action))
    else:
        action()
