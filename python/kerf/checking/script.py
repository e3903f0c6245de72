"""Writes a failing case of a check as a few lines of Python."""

import base64
import keyword
import math
import os
import re
import zlib
from typing import Any

import numpy as np

from kerf import worker
from kerf.buffers import Buffer
from kerf.checking.device_memory import run_unguarded
from kerf.checking.dtypes import FLOATS
from kerf.checking.judge import Wrong, judge
from kerf.checking.kernel import CheckKernel
from kerf.checking.spec import AUTOTUNE, GRAD, Constant
from kerf.checking.trial import Trial, incoming_storage, incoming_strides
from kerf.repro import comment
from kerf.target import Call

MOST_LISTED = 64
FEW_REPEATS = 9
MODULES = {"torch": "torch", "jnp.": "jax, jax.numpy as jnp", "np.": "numpy as np"}
MODULES |= {"ml_dtypes": "ml_dtypes", "zlib": "base64, zlib"}
TAKEN = {"kerf", "torch", "jax", "jnp", "np", "kernel", "reference", "result", "nan", "inf", "got"}


def variable(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in TAKEN else name


def literal(values: Any, dtype: str) -> str:
    """Each number has the fewest digits that give it back."""
    if values.ndim:
        return f"[{', '.join(literal(each, dtype) for each in values)}]"
    value = values.item()
    if not isinstance(value, float) or not math.isfinite(value) or dtype == "f64":
        return repr(value)
    digits = 1 + math.ceil(-math.log10(FLOATS[dtype].unit))
    return repr(float(np.format_float_scientific(np.float32(value), digits, unique=True)))


def values_source(values: Any, dtype: str) -> str:
    """For an array of their shape."""
    shape = list(values.shape)
    flat = values.reshape(-1)
    is_short = 0 < values.size <= MOST_LISTED
    for period in range(1, (values.size // FEW_REPEATS if is_short else MOST_LISTED) + 1):
        if np.array_equal(flat[period:], flat[: max(flat.size - period, 0)], equal_nan=True):
            return f"np.resize({literal(flat[:period], dtype)}, {shape})"
    if is_short:
        return literal(values, dtype)
    stored = flat.astype(np.float32) if dtype in ("f32", "f16", "bf16") else flat
    packed = base64.b64encode(zlib.compress(stored.tobytes(), 9)).decode()
    unpacked = f'zlib.decompress(base64.b64decode("{packed}"))'
    return f'np.frombuffer({unpacked}, "{stored.dtype}").reshape({shape})'


def array_source(trial: Trial, values: Any, dtype: str) -> str:
    flat = values.reshape(-1)
    if flat.size < 2 or (flat != flat[0]).any():
        return trial.library.source(values_source(values, dtype), dtype)
    text = trial.library.source(f"{list(values.shape)}, {literal(flat[0], dtype)}", dtype)
    return re.sub(r"\w+\(", "full(", text, count=1)


def is_contiguous(shape: list[int], strides: list[int]) -> bool:
    return strides == [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def array_lines(trial: Trial, name: str, values: Any, dtype: str, strides: list[int]) -> list[str]:
    source, shape = trial.check.kernel_library.source, list(values.shape)
    if is_contiguous(shape, strides) or trial.check.arrays == "jax" or not values.size:
        return [f"{name} = {array_source(trial, values, dtype)}"]
    reach = [stride * (size - 1) for stride, size in zip(strides, shape, strict=True)]
    span, origin = 1 + sum(map(abs, reach)), -sum(min(each, 0) for each in reach)
    storage = source(f"[{'nan' if dtype in FLOATS else 99}] * {span}", dtype)
    if trial.check.arrays.startswith("torch"):
        view = f"{storage}.as_strided({shape}, {strides})"
    else:
        steps = [stride * trial.library.make(0, dtype).itemsize for stride in strides]
        view = f"np.lib.stride_tricks.as_strided({storage}[{origin}:], {shape}, {steps})"
    index = tuple(slice(None if stride else 1) for stride in strides)
    place = ", ".join(":" if stride else ":1" for stride in strides) if 0 in strides else "..."
    return [
        f"{name} = {view}",
        f"{name}[{place}] = {array_source(trial, values[index], dtype)}",
    ]


def argument_lines(trial: Trial, buffers: dict[str, Buffer]) -> tuple[list[str], list[str]]:
    """Lines that make the arguments, and the source of each."""
    lines, words = [], []
    for name, argument in trial.check.arguments.items():
        if buffer := buffers.get(name):
            values = trial.library.values(trial.saved[name])
            lines += array_lines(trial, variable(name), values, buffer.dtype, buffer.strides)
            words.append(variable(name))
            continue
        value = trial.argument(name, {})
        if value is None or isinstance(value, bool | int | float | str):
            words.append(repr(value))
        else:
            which = "value" if isinstance(argument, Constant) else "values"
            index = f"[{argument.values.index(value)}]" if hasattr(argument, "values") else ""
            words.append(f"check.arguments[{name!r}].{which}{index}")
    return lines, words


def call_lines(trial: Trial, words: list[str]) -> list[str]:
    """They leave each output where `source_of_output` finds it."""
    call = f"kernel({', '.join(words)})"
    if not trial.differentiable:
        return [f"result = {call}"]
    lines, outputs = [], []
    for place in trial.differentiable:
        output = trial.expected[place]
        strides = incoming_strides(trial.incoming, output.values.shape)
        values = incoming_storage(trial.incoming, output.values.shape, place)[1]
        lines += array_lines(trial, f"{GRAD}{place}", values, output.dtype, strides)
        outputs.append(output.name)
    incoming = ", ".join(f"{GRAD}{place}" for place in trial.differentiable)
    wanted = list(map(variable, trial.wanted.values()))
    if trial.check.arrays == "jax":
        results = ", ".join(name.replace("result", call, 1) for name in outputs)
        forward = f"lambda {', '.join(wanted)}: [{results}]"
        return [
            *lines,
            f"result = {call}",
            f"grads = jax.vjp({forward}, {', '.join(wanted)})[1]([{incoming}])",
        ]
    changed = [variable(name) for name in {*trial.mutated, *trial.check.inplace}]
    passed = [f"{word}.clone()" if word in changed else word for word in words]
    return [
        *lines,
        "; ".join(f"{name}.requires_grad_()" for name in wanted),
        f"result = kernel({', '.join(passed)})",
        f"torch.autograd.backward([{', '.join(outputs)}], [{incoming}])",
    ]


def source_of_output(trial: Trial, name: str) -> str:
    first, dot, rest = name.partition(".")
    if name.startswith("result"):
        return name
    if first == "module" and rest != GRAD:
        return f"kernel.get_parameter({rest.removesuffix('.grad')!r}).grad"
    if dot and trial.check.arrays == "jax":
        return f"grads[{list(trial.wanted.values()).index(first)}]"
    return variable(first) + dot + rest


def assertion(trial: Trial, name: str, wrong: Wrong) -> list[str]:
    element = source_of_output(trial, name) + (str(list(wrong.index)) if wrong.index else "")
    expected = wrong.expected.item()
    test = f"abs(got - {expected!r}) <= {wrong.allowed:.3g}"
    if wrong.allowed == 0 or not math.isfinite(abs(expected)):
        test = f"got == {expected!r}" if expected == expected else "got != got"
    number = f"{element}.item()" if trial.expected[wrong.output].dtype else element
    return [f"got = {number}", f"assert {test}, got  # it was {wrong.got.item()!r}"]


def script(kernel: CheckKernel, call: Call, facts: dict[str, Any]) -> str:
    if facts["step"] != facts["steps"] - 1:  # the replay at the end makes the earlier calls
        return "\n"
    trial = kernel.trial(call)
    trial.run_reference()
    lines, words = argument_lines(trial, call.buffers)
    if kernel.takes == AUTOTUNE:
        lines.append(f"kerf.triton_cpu.choose_config({call.params[AUTOTUNE]})")
    lines += call_lines(trial, words)
    wrong = None
    if facts["kind"] == worker.Kind.MISMATCH and facts["fails"]:
        try:
            outputs = run_unguarded(trial) if trial.check.device == "cuda" else trial.run_kernel()
            wrong = judge(trial, outputs, worker.poison).wrong
        except Exception:  # such as a wrong shape
            wrong = None
    path = os.path.relpath(kernel.path)
    problem = f", {os.path.relpath(kernel.reference)!r}" if kernel.reference else ""
    if wrong and not facts["reads_garbage"]:
        lines += assertion(trial, outputs[wrong.output].name, wrong)
    else:
        lines.append(
            f'kerf.replay({path!r}, "{facts["case"]}"{problem})  # the same, in guarded memory'
        )
    if facts["kind"] == worker.Kind.HANG:
        lines.insert(0, f"faulthandler.dump_traceback_later({facts['seconds']}, exit=True)")
    body = "\n".join(lines)
    modules = ["kerf", *(module for word, module in MODULES.items() if word in body)]
    modules += ["faulthandler"] * ("faulthandler." in body)
    sized = {name: call.params[name] for name in trial.check.dims} if trial.check.build else {}
    given = "".join(f", {name}={value}" for name, value in sized.items())
    head = [f"import {', '.join(modules)}"]
    head += ["from math import inf, nan"] * ("nan" in body or "inf" in body)
    head += ["", f"check = kerf.load({path!r}, {kernel.stem!r}{problem})"]
    head += [f"kernel, reference = check.callables({kernel.dtype!r}{given})"]
    return comment(facts["about"].partition("\n")[0]) + "\n".join([*head, body, ""])
