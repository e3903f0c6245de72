"""Tries a check's reference on small cases, and from that describes the check for the engine."""

import contextlib
import math
import random
import re
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kerf.buffers import Unsupported
from kerf.checking import sizes
from kerf.checking.arguments import Choice, Number, Tensor
from kerf.checking.description import Description, describe
from kerf.checking.dtypes import FLOATS
from kerf.checking.errors import CheckError
from kerf.checking.library import library_named
from kerf.checking.noise import Noise
from kerf.checking.spec import GRAD, Check, labels_of
from kerf.checking.trial import Trial

MOST_ELEMENTS = 1 << 20
MOST_COSTS = 8
LARGE_VALUE = 1000
TRIES = 2000
PLUMBING = re.compile(r"/python3[.\d]*/(?![\w-]+-packages/)|-packages/(torch|triton|numpy|jax)/|^<")
OWN_FOLDER = Path(__file__).parents[1]


def frame_of(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost that is not in Python, in kerf or in a framework, if there is one."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if not Path(each.filename).is_relative_to(OWN_FOLDER)]
    telling = [each for each in theirs if not PLUMBING.search(each.filename)]
    return (telling or theirs)[-1] if theirs else None


def words_for(error: BaseException) -> str:
    frame = frame_of(error)
    place = f" at {Path(frame.filename).name}:{frame.lineno}" if frame else ""
    text = str(error).strip().partition("\n")[0] or (frame and frame.line) or ""
    return f"{type(error).__name__}{place}{text and ': '}{text}"


def shape_of(tensor: Tensor, params: Mapping[str, Any]) -> list[int]:
    return [sizes.evaluate(str(size), params) for size in tensor.shape]


def sample_tensor(
    check: Check, tensor: Tensor, dtype: str, params: Mapping[str, Any], reach: int = 1
) -> Any:
    low, high = (
        sizes.evaluate(end, params) if isinstance(end, str) else end
        for end in (tensor.min, tensor.max)
    )
    start = max(
        -math.inf if low is None else low, -reach if high is None else min(-reach, high - 2 * reach)
    )
    start = start if dtype in FLOATS or start > 0 or low is not None else 0
    end = min(math.inf if high is None else high, start + 3 * reach)
    values = np.random.default_rng(0).uniform(start, max(start, end), shape_of(tensor, params))
    return library_named(check.arrays).make(values if dtype in FLOATS else np.round(values), dtype)


def sample_trial(
    check: Check, dtype: str, params: Mapping[str, Any], mutated: list[str], widens: bool = True
) -> Trial:
    tensors = {
        name: sample_tensor(check, each, each.dtype or dtype, params)
        for name, each in check.tensors.items()
    }
    return Trial(check, dtype, params, tensors, mutated, widens)


def other_params(check: Check) -> dict[str, Any]:
    params: dict[str, Any] = {GRAD: "none"} if check.backward else {}
    for name, each in check.arguments.items():
        if isinstance(each, Number):
            params[name] = float(min(max(each.min, 1), each.max))
        elif isinstance(each, Choice):
            params[name] = labels_of(each)[0]
    return params


def small_sizes(check: Check) -> Iterator[dict[str, Any]]:
    """The first gives each name another size, so that shapes that do not fit show."""
    dice = random.Random(0)
    firsts = {
        name: next((size for size in values[:64] if size >= 4 + 2 * i), values[:64][-1])
        for i, (name, values) in enumerate(check.dims.items())
    }
    for turn in range(TRIES):
        drawn = {name: dice.choice(values[: 8 + turn // 8]) for name, values in check.dims.items()}
        params = other_params(check) | (drawn if turn else firsts)
        shapes = [shape_of(each, params) for each in check.tensors.values()]
        if sizes.meets(check.where, params) and min(min(x, default=0) for x in shapes) >= 0:
            yield params


def shapes_text(check: Check, params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}{shape_of(each, params)}" for name, each in check.tensors.items())


def run_sample(
    check: Check, dtype: str, params: Mapping[str, Any], mutated: list[str]
) -> Trial | None:
    """None if the reference declines."""
    for name, each in check.tensors.items():
        if math.prod(shape_of(each, params)) > MOST_ELEMENTS and not check.example:
            raise CheckError(
                f"{name} is {shape_of(each, params)} in a small case, and a tensor may have "
                f"{MOST_ELEMENTS:,} elements; let dims start at smaller sizes"
            )
    library_named(check.arrays).make(np.zeros(1), dtype)  # a missing package says so itself
    try:
        trial = sample_trial(check, dtype, params, mutated)
        trial.run_reference()
    except Unsupported:
        return None
    except ImportError:
        raise
    except Exception as error:
        backward = " in its backward pass" if params.get(GRAD, "none") != "none" else ""
        raise CheckError(
            f"the reference raises{backward} {words_for(error)}\n"
            f"It was given {check.arrays} arrays in {dtype}: {shapes_text(check, params)}. "
            "Mend it, or make shapes, dims, dtypes and arrays say what it takes."
        ) from error
    return trial


def fix_refused_sizes(check: Check) -> None:
    """A size of `like` may be that of a weight within the functions."""
    params = other_params(check) | check.example
    run_sample(check, check.dtypes[0], params, [])
    for name, size in sorted(check.example.items(), key=lambda item: -item[1]):
        if check.dims[name] != sizes.USUAL:
            continue
        check.dims[name] = range(size, size + 1)
        for step in (1, 2, 4, 8, 16):
            others = [other * step for other in (1, 3, 6) if other * step != size]
            try:
                for other in others:
                    run_sample(check, check.dtypes[0], params | {name: other}, [])
            except CheckError:
                continue
            check.dims[name] = range(step, max(sizes.USUAL.stop, size + 1), step)
            params[name] = others[-1]
            break
    check.example = {}


def agree(ours: Any, theirs: Any, share: float) -> bool:
    if ours.shape != theirs.shape:
        return False
    with np.errstate(all="ignore"):
        ours, theirs = (
            np.nan_to_num(each.astype(complex), posinf=0, neginf=0) for each in (ours, theirs)
        )
        return bool(np.linalg.norm(ours - theirs) <= share * (np.linalg.norm(theirs) + 1e-3))


def examine(check: Check, dtype: str, params: dict[str, Any], first: Trial) -> list[str]:
    """Returns the tensors that the reference changes."""
    values = first.library.values
    for output in first.expected:
        if output.values.dtype.kind not in "biufc":
            raise CheckError(f"the reference's {output.name} is no array or number")
    trials = [first]
    with contextlib.suppress(Exception):  # one that clamps changes only large values
        large = {
            name: sample_tensor(check, each, each.dtype or dtype, params, LARGE_VALUE)
            for name, each in check.tensors.items()
        }
        second = Trial(check, dtype, params, large, [], True)
        second.run_reference()
        trials.append(second)
    mutated = [
        name
        for name in check.tensors
        if not all(
            np.array_equal(values(x.saved[name]), values(x.after[name]), True) for x in trials
        )
    ]
    if not first.expected and not mutated:
        raise CheckError("the reference returns nothing and changes no argument")
    again = run_sample(check, dtype, params, [])
    for ours, theirs in zip(first.expected, again.expected if again else [], strict=False):
        if not agree(ours.values, theirs.values, 1e-3):
            raise CheckError(
                f"the reference gives another {ours.name} when it runs again; it may depend "
                "only on its arguments, so turn off dropout, say with .eval()"
            )
    return mutated


def can_widen(trial: Trial) -> bool:
    """Compiled code may take only one dtype, and may not even check."""
    try:
        values = trial.run_wide(Noise(trial.dtype, None))
        trial.run_wide(Noise(trial.dtype, None, 0))
    except Exception:
        return False
    pairs = zip(values, trial.expected, strict=False)
    return len(values) == len(trial.expected) and all(
        agree(own.values, wide, 0.5) or own.dtype not in FLOATS for wide, own in pairs
    )


def is_exact(trial: Trial) -> bool:
    seen = Noise(trial.dtype, None)
    pairs = zip(trial.run_wide(seen), trial.expected, strict=True)
    return not seen.rounds and all(np.array_equal(wide, own.values) for wide, own in pairs)


def result_sizes(check: Check, params: Mapping[str, Any], sample: "Sample") -> list[int]:
    """Of each output, and then of each op's result."""
    trial = sample_trial(check, check.dtypes[0], params, sample.mutated, sample.widens)
    seen = Noise(trial.dtype, None)
    return [each.size for each in trial.run_wide(seen)] + seen.sizes


def costs_of(check: Check, sample: "Sample") -> list[str]:
    """The sizes of the largest results within the reference, as products of sizes."""
    params = sample.params
    base = result_sizes(check, params, sample)
    powers: list[dict[str, int]] = [{} for _ in base]
    for name, values in check.dims.items():
        if len(values) == 1 or params[name] < 1:
            continue
        try:
            grown = result_sizes(check, params | {name: 2 * params[name]}, sample)
        except Exception:
            continue
        if len(grown) != len(base):  # it loops over this size, and only outputs can be matched
            grown = grown[: sample.outputs]
        for power, before, after in zip(powers, base, grown, strict=False):
            power[name] = round(math.log2(after / before)) if after > before > 0 else 0
    factors: dict[tuple[str, ...], float] = {}
    for size, power in zip(base, powers, strict=True):
        names = tuple(name for name, times in power.items() for _ in range(times))[:12]
        factor = size / math.prod(params[name] for name in names)
        factors[names] = max(factors.get(names, 0), factor)
    largest = sorted(factors.items(), key=lambda item: -len(item[0]))[:MOST_COSTS]
    return [
        "*".join([str(min(max(round(factor), 1), sizes.LARGEST)), *names])
        for names, factor in largest
    ]


@dataclass
class Sample:
    params: dict[str, Any]
    mutated: list[str]
    widens: bool
    outputs: int


def probe(check: Check) -> Description:
    if check.example:
        fix_refused_sizes(check)
    dtype = check.dtypes[0]
    for _, params in zip(range(200), small_sizes(check), strict=False):
        if first := run_sample(check, dtype, params, []):
            break
    else:
        raise CheckError("no small sizes meet dims and where, or the reference declines them all")
    mutated = examine(check, dtype, params, first)
    passes = params | ({GRAD: "dense"} if check.backward else {})
    trials = [run_sample(check, each, passes, mutated) for each in check.dtypes]
    ran = [each for each in trials if each]
    if check.backward and not any(each.differentiable for each in ran):
        raise CheckError("backward is set, but no result of the reference has a gradient")
    sample = Sample(params, mutated, all(map(can_widen, ran)), len(first.expected))
    check.exact = sample.widens and not check.precision and all(map(is_exact, ran))
    return describe(check, passes, mutated, sample.widens, costs_of(check, sample))
