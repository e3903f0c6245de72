"""A solution's file, which runs once. Its copies of the problem's sizes follow each case."""

import functools
import inspect
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerf.checking.probe import words_for
from kerf.kernelbench import source
from kerf.kernelbench.problem import Problem, on_meta
from kerf.target import CannotLoad, NoDevice
from kerf.triton_cpu.hooks import after_import

MODULE = "kernelbench_solution"
EXTENSIONS = "torch.utils.cpp_extension"
DEVICE_OPTIONS = ("cuda_sources", "sycl_sources", "with_cuda")
DEVICE_SUFFIXES = (".cu", ".hip", ".sycl")


class DeviceCode:
    """A solution may catch the error and fall back to PyTorch, which must not pass for it."""

    reason = ""

    @classmethod
    def refuse(cls) -> None:
        if cls.reason:
            raise NoDevice(cls.reason)

    @classmethod
    def guard(cls) -> None:
        module: Any = sys.modules[EXTENSIONS]
        module.load, module.load_inline = map(cls.guarded, (module.load, module.load_inline))

    @classmethod
    def guarded(cls, build: Any) -> Any:
        @functools.wraps(build)
        def call(*arguments: Any, **options: Any) -> Any:
            given = inspect.signature(build).bind(*arguments, **options).arguments
            files = given.get("sources", [])
            files = files if isinstance(files, list | tuple) else [files]
            has_files = any(str(file).endswith(DEVICE_SUFFIXES) for file in files)
            if has_files or any(map(given.get, DEVICE_OPTIONS)):
                cls.reason = f"it compiles CUDA with {build.__name__}, and pairs run on the CPU"
                cls.refuse()
            return build(*arguments, **options)

        return call


class Solution:
    def __init__(self, path: Path, problem: Problem) -> None:
        tree = source.parse(path)
        after_import(EXTENSIONS, DeviceCode.guard)
        module = sys.modules[MODULE] = type(sys)(MODULE)
        self.space = vars(module)
        # KernelBench runs a solution among the globals of its problem.
        with on_meta():
            theirs = problem.run(problem.own)
        self.space.update({x: each for x, each in theirs.items() if not x.startswith("__")})
        self.space["__file__"] = str(path)
        try:
            exec(compile(tree, path, "exec"), self.space)
        except (Exception, SystemExit) as error:
            DeviceCode.refuse()
            raise CannotLoad(f"the solution raises {words_for(error)}") from None
        DeviceCode.refuse()
        if not callable(self.space.get("ModelNew")):
            raise CannotLoad("the solution defines no ModelNew")
        self.followed = {
            name
            for name, value in problem.constants.items()
            if isinstance(self.space.get(name), int | tuple | list) and self.space[name] == value
        }
        self.numbers = set(source.stated_numbers(tree, self.followed))
        self.derived = compile(source.derived_globals(tree), path, "exec")
        self.sizes: dict[str, Any] = {name: self.space[name] for name in self.followed}

    def follow(self, theirs: Mapping[str, Any]) -> None:
        """`theirs` are the problem's globals."""
        sizes = {name: theirs[name] for name in self.followed}
        if sizes != self.sizes:
            self.sizes = sizes
            self.space.update(sizes)
            exec(self.derived, self.space)
