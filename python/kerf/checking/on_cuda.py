"""Checks on PyTorch's CUDA tensors. device_memory.py puts a kernel's inputs there."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import torch

from kerf.checking.on_torch import Torch
from kerf.checking.spec import Function


class Cuda(Torch):
    seconds_to_start = 10.0  # CUDA's libraries load and compile their kernels on first use

    def __init__(self) -> None:
        super().__init__()
        self.moved: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()  # None if it is there

    def make(self, values: Any, dtype: str) -> Any:
        return super().make(values, dtype).to("cuda")

    def copy(self, array: Any) -> Any:
        return super().copy(array).to("cuda")

    def convert(self, function: Function, dtype: str, wide: bool = False) -> Function:
        if isinstance(function, torch.nn.Module):
            if function not in self.moved:
                self.moved[function] = None
                if not all(each.is_cuda for each in [*function.parameters(), *function.buffers()]):
                    self.moved[function] = moved = copy.deepcopy(function).to("cuda")
                    self.moved[moved] = None
            function = function if self.moved[function] is None else self.moved[function]
        return super().convert(function, dtype, wide)

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        # In a thread of its own, a backward pass that compiles would look like a hang.
        with torch.autograd.set_multithreading_enabled(False):
            yield
        # PyTorch's next launch raises the error of any earlier one that nobody has asked about.
        torch.ones(1, device="cuda")

    def source(self, values: str, dtype: str) -> str:
        return super().source(values, dtype).removesuffix(")") + ', device="cuda")'


LIBRARY = Cuda()
