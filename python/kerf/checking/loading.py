"""Offers the checks of a file to the worker."""

import contextlib
import functools
import importlib
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from kerf import triton_cpu
from kerf.checking import patience
from kerf.checking.caller import Caller, fitted
from kerf.checking.collect import Recorder, collect, explained, whole_file
from kerf.checking.description import Description
from kerf.checking.kernel import CheckKernel, open_devices
from kerf.checking.noise import Noise
from kerf.checking.order import LIBRARIES, Order
from kerf.checking.probe import probe, sample_trial
from kerf.checking.spec import AUTOTUNE, Check
from kerf.target import CannotLoad, Kernel, Library, Op

PROBE_SECONDS = 600
Answer = TypeVar("Answer")


def describe_all(caller: Caller) -> list[Description]:
    descriptions = []
    for name in (taker := collect(caller, None)).checks:
        try:
            descriptions.append(probe(taker.check_named(name)))
        except ValueError as error:
            raise CannotLoad(f"{name}: {error}") from None
    return descriptions


def in_child(action: Callable[[], Answer], path: Path) -> Answer:
    """The file may start threads or a device, after which this process could not fork."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PROBE_SECONDS)
        try:
            answer: object = action()
        except BaseException as error:
            from kerf.host import explain

            kept = isinstance(error, CannotLoad)
            answer = error if kept else CannotLoad(explain(explained(error, path)))
        with open(writing, "wb") as pipe:
            pickle.dump(answer, pipe)
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as source:
        data = source.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not data:
        how = signal.Signals(-status).name if status < 0 else f"status {status}"
        raise CannotLoad(f"it, or one of its references, ends the process with {how}")
    answer = pickle.loads(data)
    if isinstance(answer, CannotLoad):
        raise answer
    return cast(Answer, answer)


def import_libraries(names: list[str]) -> None:
    """A pool of threads would not survive a fork."""
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    for name in LIBRARIES:
        if name in names:
            importlib.import_module(name)


def warm_up(check: Check, about: Description) -> None:
    """What the reference and the judge import on first use would cost each child seconds."""
    with contextlib.suppress(Exception):  # a case will say what is wrong
        trial = sample_trial(check, about.dtypes[0], about.sample, about.mutated, about.widens)
        trial.run_reference()
        trial.run_wide(Noise(trial.dtype, None, 0))


def kernels_of(
    about: Description, path: Path, recorded: "functools._lru_cache_wrapper[Recorder]"
) -> list[Kernel]:
    op = Op(fitted(f"{path.stem}.{about.name}", 63), about.dtypes, [], [], {})
    op.signature, op.where = f"{AUTOTUNE}=?0..255 {about.signature}", about.where
    return [
        CheckKernel(
            *(about.name, op, dtype, dtype),
            layouts=about.layouts,
            contract=about.contract,
            description=about,
            path=path,
            check=lambda: recorded().check_named(about.name),
        )
        for dtype in about.dtypes
    ]


def load_checks(path: Path, order: Order | None, imported: list[str], describing: bool) -> Library:
    start = time.monotonic()
    caller = order.caller if order else whole_file(path)
    if order:
        sys.path[:] = [*order.search_path, *sys.path]
    if not (order and describing):
        import_libraries(order.libraries if order else imported)
    descriptions = [order.description] if order else in_child(lambda: describe_all(caller), path)
    wanted = order.description.name if order else None
    recorded = functools.cache(lambda: collect(caller, wanted))
    if not describing and all(about.forks for about in descriptions):
        for about in descriptions:
            warm_up(recorded().check_named(about.name), about)
    patience.prepare()
    kernels = [each for about in descriptions for each in kernels_of(about, path, recorded)]
    least = order.least_cases if order else 0
    if triton_cpu.has_autotuners():
        for kernel in kernels:
            kernel.takes = AUTOTUNE
    isa = open_devices(kernels)
    return Library(kernels, "", isa, setup_seconds=time.monotonic() - start, least_cases=least)
