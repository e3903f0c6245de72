"""The functions that users call."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from kerf import triton_cpu
from kerf.checking import caller, collect, engine, sizes
from kerf.checking.devices import choose_device
from kerf.checking.dtypes import FLOATS, one_of, read_dtypes
from kerf.checking.errors import CheckError, Failure, Passed
from kerf.checking.library import choose_library
from kerf.checking.like import shapes_like
from kerf.checking.spec import (
    GRAD,
    INCOMING,
    Check,
    Function,
    about,
    read_arguments,
    read_layouts,
    validate,
    words_of,
)
from kerf.target import CannotLoad

USUAL_SECONDS = {"cpu": 5, "cuda": 30}  # CUDA takes seconds to start, and Triton to compile
# A slow kernel or a busy machine must not pass on a handful of cases.
USUAL_CASES, FEWEST_CASES = 200, 30

passes: list[tuple[str, Passed]] = []  # by name, for pytest's summary


def check(
    kernel: Function,
    reference: Function,
    shapes: Mapping[str, Any] | None = None,
    *,
    like: Any = None,
    dims: Mapping[str, int | range | Sequence[int]] | None = None,
    where: str = "",
    dtypes: Any = None,
    arrays: str | None = None,
    device: Any = None,
    backward: bool | Literal["contiguous"] = False,
    inplace: str | Sequence[str] = (),
    layouts: str | None = None,
    align: int = 0,
    far: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    precision: str | None = None,
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    name: str | None = None,
    dir: str | os.PathLike[str] = "kerf-out",
) -> Passed:
    """Fuzzes `kernel` against `reference`, and raises `Failure` at the first finding.

        kerf.check(swiglu, lambda a, g: F.silu(a) * g, shapes={"a": "B T H", "g": "B T H"},
                   dims={"H": range(8, 4097, 8)}, dtypes="f32 bf16", backward=True)

    Both get the arguments in the order of `shapes`. A mistake in the check raises `CheckError`.
    docs/python-checks.md describes each option.
    """
    __tracebackhide__ = True
    triton_cpu.install(pretend=False)
    if (shapes is None) == (like is None):
        raise CheckError('pass either shapes, as in shapes={"x": "B H"}, or like, as in like=(x,)')
    example: dict[str, int] = {}
    clues = [reference, kernel]
    if shapes is None:
        shapes, example, dtype = shapes_like(like, reference)
        dtypes = dtype if dtypes is None else dtypes
        clues[:0] = like if isinstance(like, tuple | list) else [like]
    with about("where"):
        clauses = sizes.read_where(where)
    with about("layouts"):
        layouts = read_layouts(layouts)
    if isinstance(backward, str):
        one_of("value of backward", backward, ["contiguous"])
    made = Check(
        *(kernel, reference, *read_arguments(shapes, dims or {})),
        dtypes=read_dtypes("f32" if dtypes is None else dtypes),
        arrays=choose_library(arrays, clues),
        where=clauses,
        backward=bool(backward),
        incoming=INCOMING[:3] if backward == "contiguous" else INCOMING,
        inplace=[name for name in words_of(inplace) if name != GRAD or name in shapes],
        overwrites_incoming=GRAD in words_of(inplace),
        layouts=layouts,
        atol=atol,
        rtol=rtol,
        precision=precision and one_of("precision", precision, list(FLOATS)),
        align=align,
        far=far,
        example=example,
    )
    validate(made)
    for word, value in {"seconds": seconds, "cases": cases, "timeout": timeout}.items():
        if value is not None and not (isinstance(value, int | float) and value > 0):
            raise CheckError(f"{word} is {value!r}; give a number above 0")
    choose_device(made, device, like)
    least = FEWEST_CASES
    if seconds is None and cases is None:
        seconds, least = USUAL_SECONDS[made.device], USUAL_CASES
    return run(made, name, engine.Budget(seconds, cases, least, seed, timeout, Path(dir)))


def run(made: Check, name: str | None, budget: engine.Budget) -> Passed:
    __tracebackhide__ = True
    source = caller.find(budget.folder)
    made.name = caller.name_for(source, made.kernel, name)
    if collect.recorder:
        source.outcomes[made.name] = None
        return collect.recorder.take(made)
    from kerf.checking.probe import probe

    try:
        passed = source.outcomes[made.name] = engine.run(source, probe(made), budget)
    except (Failure, CheckError, ImportError) as error:
        source.outcomes[made.name] = error
        raise error.with_traceback(None) from error.__cause__
    passes.append((made.name, passed))
    return passed


def load(path: str | os.PathLike[str], name: str, problem: str | None = None) -> Check:
    """Runs a file up to its check of that name, and returns the check. Repros call this."""
    triton_cpu.install(pretend="pytest" not in sys.modules)
    main, arguments, environment = sys.modules["__main__"], sys.argv, dict(os.environ)
    try:
        if problem:
            from kerf.kernelbench.loading import load_check

            return load_check(Path(path).absolute(), Path(problem).absolute(), name)
        return collect.collect(collect.whole_file(Path(path).absolute()), name).check_named(name)
    except CannotLoad as error:
        raise CheckError(f"{path}: {error}") from None
    finally:
        collect.recorder, sys.modules["__main__"], sys.argv = None, main, arguments
        os.environ.update(environment)


def replay(path: str | os.PathLike[str], case: str, problem: str | None = None) -> None:
    """Runs one case of a file's check under kerf's guards, and raises `Failure` if it fails."""
    __tracebackhide__ = True
    with tempfile.NamedTemporaryFile(prefix="kerf-case-") as file:
        file.write(bytes.fromhex(case))
        file.flush()
        target = ["--target", f"py:{path}", *(["--reference", problem] if problem else [])]
        ran = engine.command("replay", file.name, *target, "--lane", "plain")
    if ran.returncode == 1:
        kind = re.search(r"fails \(([\w-]+)\)", ran.stdout)
        raise Failure(ran.stdout.strip(), kind[1] if kind else "", "", "")
    if ran.returncode != 0:
        raise engine.error_of(ran)
