"""Checks on PyTorch's tensors."""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from kerf.buffers import FORMATS, Buffer
from kerf.checking.dtypes import FLOATS
from kerf.checking.library import Leaves, Library, Pullback, leaves_of
from kerf.checking.noise import Noise
from kerf.checking.spec import Function
from kerf.checking.torch_noise import widened


def torch_dtype(dtype: str) -> Any:
    return getattr(torch, FORMATS[dtype].name)


class Writable(torch.autograd.Function):  # type: ignore[misc]
    """The same memory as a tensor that is no leaf, so that autograd lets it be changed."""

    @staticmethod
    def forward(context: Any, leaf: Any) -> Any:
        return leaf.data

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return gradient


def weights_of(function: Function) -> dict[str, Any]:
    named = function.named_parameters() if isinstance(function, torch.nn.Module) else []
    return {name: weight for name, weight in named if weight.requires_grad}


class Torch(Library):
    layouts = "gapped|permuted|broadcast"
    allocator = b"libc10.so"

    def __init__(self) -> None:
        self.converted: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()

    def adopt(self, buffer: Buffer) -> Any:
        return buffer.torch()

    def make(self, values: Any, dtype: str) -> Any:
        return torch.from_numpy(np.array(values)).to(torch_dtype(dtype), copy=True)

    def copy(self, array: Any) -> Any:
        return array.clone(memory_format=torch.contiguous_format)

    def values(self, array: Any) -> Any:
        if not isinstance(array, torch.Tensor):
            return np.array(array)
        dtype = array.dtype
        array = (array.detach() if array.requires_grad else array).cpu()
        if dtype.is_floating_point and dtype != torch.float64:
            return array.double().numpy()
        return np.array(array.resolve_conj().numpy(), complex if dtype.is_complex else None)

    def bytes_at(self, array: Any, index: tuple[int, ...]) -> bytes:
        if not isinstance(array, torch.Tensor):
            return b""
        element = self.copy(array.detach()[index].reshape(1))
        return bytes(element.cpu().view(torch.uint8).tolist())

    def widened(self, noise: Noise) -> AbstractContextManager[Any]:
        return widened(noise)

    def convert(self, function: Function, dtype: str, wide: bool = False) -> Function:
        if not isinstance(function, torch.nn.Module) or dtype not in FLOATS:
            return function
        versions = self.converted.setdefault(function, {})
        if (dtype, wide) not in versions:
            start: Any = self.convert(function, dtype) if wide else function
            wanted = torch_dtype("f64" if wide else dtype)
            held = [*start.parameters(), *start.buffers()]
            fits = all(each.dtype == wanted or not each.is_floating_point() for each in held)
            # A value that is its own key would keep the key alive.
            converted = start if fits else copy.deepcopy(start).to(wanted)
            versions[dtype, wide] = None if converted is function else converted
        found: Function | None = versions[dtype, wide]
        return function if found is None else found

    def call(self, function: Function, arguments: Sequence[Any]) -> Leaves:
        with torch.no_grad():
            return leaves_of(function(*arguments))

    def record(
        self, function: Function, arguments: list[Any], wanted: dict[int, str], changed: set[int]
    ) -> tuple[Leaves, Pullback]:
        sources = {}
        with torch.enable_grad():
            for place, name in wanted.items():
                leaf = sources[f"{name}.grad"] = arguments[place].detach().requires_grad_()
                arguments[place] = Writable.apply(leaf) if place in changed else leaf
            leaves = leaves_of(function(*arguments))
        sources |= {f"module.{name}.grad": each for name, each in weights_of(function).items()}

        def pull_back(incoming: dict[int, Any]) -> Leaves:
            outputs = [leaves[place][1] for place in incoming]
            gradients = torch.autograd.grad(
                outputs, list(sources.values()), list(incoming.values()), allow_unused=True
            )
            return [
                (name, torch.zeros_like(source) if gradient is None else gradient)
                for (name, source), gradient in zip(sources.items(), gradients, strict=True)
            ]

        return leaves, pull_back

    def has_gradient(self, array: Any) -> bool:
        return isinstance(array, torch.Tensor) and bool(array.requires_grad)

    def strided(self, storage: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
        return storage.as_strided(shape, strides)

    def source(self, values: str, dtype: str) -> str:
        return f"torch.tensor({values}, dtype=torch.{FORMATS[dtype].name})"


LIBRARY = Torch()
