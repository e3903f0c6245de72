"""Runs a PyTorch function in f64, whatever it says of dtypes, and shows a Noise each of its ops."""

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch._decomp import decomposition_table
from torch.utils._python_dispatch import TorchDispatchMode

from kerf.checking.noise import Noise

# Their parts can cancel, so they are taken apart.
FUSED = re.compile(
    "(gelu|silu|mish|softplus|elu|glu|log_sigmoid|hardswish|sigmoid|tanh|softmax|log_softmax"
    "|native_(layer|group|batch)_norm|fused_rms_norm)_backward(_data)?"
    "|gelu|mish|softplus|elu|log_sigmoid_forward|log_softmax|native_layer_norm"
)
# The place of the bias among an op's arguments. A kernel may round the rest before it adds that.
BIASES = {"addmm": 0, "addmv": 0, "baddbmm": 0, "addcmul": 0, "convolution": 2}
BIASES |= {"native_layer_norm": 3, "native_group_norm": 2, "native_batch_norm": 2}


class Op(NamedTuple):
    name: str
    is_view: bool
    in_place: bool
    parts: Any  # a function that computes it from other ops, or None


@functools.cache
def describe(function: Any) -> Op:
    schema = function._schema
    name = schema.name.partition("::")[2].strip("_")
    aliases = [each.alias_info for each in schema.returns if each.alias_info]
    in_place = any(each.is_write for each in aliases)
    parts = decomposition_table.get(function) if FUSED.fullmatch(name) and not aliases else None
    return Op(name, bool(aliases) and not in_place, in_place, parts)


def is_wide(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in (torch.float64, torch.complex128)


def values_of(tensor: Any) -> Any:
    return tensor.detach().cpu().resolve_conj().numpy()


def like(tensor: Any, values: Any) -> Any:
    return torch.empty_like(tensor).copy_(torch.from_numpy(np.asarray(values)))


class Widening(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, noise: Noise) -> None:
        super().__init__()
        self.noise = noise
        self.fused = ""  # the op that is being taken apart
        # A cast to anything narrower than the inputs is meant, as in a quantizer.
        narrow = {"f16": torch.float16, "bf16": torch.bfloat16}.get(noise.dtype)
        self.replaced = {torch.float32, narrow} - {None}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would import it, which takes seconds

    def widen(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.double() if value.dtype in WIDENED else value
        if isinstance(value, torch.dtype):
            return torch.float64 if value in self.replaced else value
        return [self.widen(each) for each in value] if type(value) is list else value

    def __torch_dispatch__(
        self, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        op = describe(function)
        if op.is_view:
            return function(*arguments, **options or {})
        kept = arguments[: op.in_place]
        arguments = [*kept, *map(self.widen, arguments[op.in_place :])]
        options = {key: self.widen(value) for key, value in (options or {}).items()}
        noise = self.noise
        traits = noise.note(op.name)
        bias = BIASES.get(op.name) if noise.random and not op.in_place else None
        if bias is not None and is_wide(arguments[bias]):
            values = noise.moved(values_of(arguments[bias]), noise.coarse)
            arguments[bias] = like(arguments[bias], values)
        if op.parts and noise.random and not self.fused:
            result = self.take_apart(op, arguments, options)
        else:
            result = function(*arguments, **options)
        results = list(result) if isinstance(result, tuple | list) else [result]
        if not noise.random:
            noise.sizes += [each.numel() for each in results if isinstance(each, torch.Tensor)]
        if not noise.random or not traits.rounds or not any(map(is_wide, results)):
            return result
        places = [i for i, each in enumerate(arguments) if is_wide(each)]
        operands = [values_of(arguments[i]) for i in places]
        if traits.sums and not op.in_place and not op.parts:
            moved = noise.operands_of_sum(operands, values_of(next(filter(is_wide, results))))
            for place, values in zip(places, moved or [], strict=False):
                arguments[place] = like(arguments[place], values)
            result = function(*arguments, **options) if moved else result
            results = list(result) if isinstance(result, tuple | list) else [result]
        # A backward kernel may keep a row's sum in the dtype, as `tl.sum(dy * y)` does.
        fused = bool(self.fused) and not (traits.sums and "backward" in self.fused)
        for i, each in enumerate(results):
            if is_wide(each):
                new = like(each, noise.result(op.name, operands, values_of(each), fused))
                results[i] = each.copy_(new) if op.in_place else new
        if isinstance(result, tuple):
            return tuple(results)
        return results if isinstance(result, list) else results[0]

    def take_apart(self, op: Op, arguments: list[Any], options: dict[str, Any]) -> Any:
        self.fused = op.name
        try:
            with self:
                return op.parts(*arguments, **options)
        finally:
            self.fused = ""


WIDENED = (torch.float32, torch.float16, torch.bfloat16)


@contextlib.contextmanager
def widened(noise: Noise) -> Iterator[None]:
    """Attention is then computed from plain ops too."""
    switches = [
        name
        for name in ("flash", "mem_efficient", "cudnn")
        if hasattr(torch.backends.cuda, f"enable_{name}_sdp")
    ]
    before = [getattr(torch.backends.cuda, f"{name}_sdp_enabled")() for name in switches]
    default = torch.get_default_dtype()
    try:
        torch.set_default_dtype(torch.float64)
        for name in switches:
            getattr(torch.backends.cuda, f"enable_{name}_sdp")(False)
        with Widening(noise):
            yield
    finally:
        torch.set_default_dtype(default)
        for name, enabled in zip(switches, before, strict=True):
            getattr(torch.backends.cuda, f"enable_{name}_sdp")(enabled)
