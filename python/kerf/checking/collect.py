"""Runs a user's file, or its tests, to get the checks that it makes. No kernel is checked."""

import contextlib
import os
import random
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

from kerf.checking.caller import Caller, is_installed
from kerf.checking.errors import CheckError, Passed
from kerf.checking.library import names_used
from kerf.checking.spec import Check
from kerf.target import CannotLoad

PYTEST_OPTIONS = ["-qqs", "--no-header", "--tb=no", "--assert=plain", "-o", "addopts="]
UNWANTED_PLUGINS = ["cacheprovider", "faulthandler", "timeout", "warnings"]


def variables_of(function: Any) -> Callable[[], None]:
    """Gives a function that sets those it reads to what they are now, as a loop changes them."""
    if not isinstance(function, FunctionType) or is_installed(function.__code__.co_filename):
        return lambda: None
    space = function.__globals__
    values = {name: space[name] for name in names_used(function.__code__) if name in space}
    cells = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # it is empty
            cells.append((cell, cell.cell_contents))

    def restore() -> None:
        space.update(values)
        for cell, value in cells:
            cell.cell_contents = value

    return restore


class Recorder:
    """Takes the place of running a check."""

    def __init__(self, wanted: str | None, outcomes: dict[str, Any]) -> None:
        self.wanted, self.outcomes = wanted, outcomes
        self.checks: dict[str, Check] = {}
        self.restorers: dict[str, list[Callable[[], None]]] = {}
        self.current = ""
        self.done = threading.Event()
        self.problem: BaseException | None = None

    def take(self, check: Check) -> Passed:
        if check.name in self.checks:
            raise CheckError(f"two checks are named {check.name}; give one another name=")
        self.checks[check.name] = check
        self.restorers[check.name] = list(map(variables_of, [check.kernel, check.reference]))
        if check.name == self.wanted:
            # The test stops here for good, so that its fixtures and patches stay in force.
            self.done.set()
            threading.Event().wait()
        outcome = self.outcomes.get(check.name, Passed(0, 0))
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome  # type: ignore[no-any-return]

    def check_named(self, name: str) -> Check:
        if name not in self.checks:
            raise CannotLoad(f"when it runs again, it makes no check named {name}")
        if name != self.current and not self.wanted:
            for restore in self.restorers[name]:
                restore()
        self.current = name
        return self.checks[name]


recorder: Recorder | None = None


@contextlib.contextmanager
def ignoring_checks() -> Iterator[None]:
    global recorder
    before, recorder = recorder, Recorder(None, {})
    try:
        yield
    finally:
        recorder = before


def reachable(function: Any, owner: Any, seen: set[Any]) -> Iterator[str]:
    """The names that a function uses, and those of the user's own functions that it names."""
    function = getattr(function, "__wrapped__", getattr(function, "__func__", function))
    code = getattr(function, "__code__", None)
    if code is None or code in seen or is_installed(code.co_filename):
        return
    seen.add(code)
    names = list(names_used(code))
    named = [function.__globals__.get(name) for name in names]
    yield from names
    yield from (each.__name__ for each in named if isinstance(each, FunctionType))
    holders = [owner, *(each for each in named if isinstance(each, type | type(sys)))]
    for other in [*named, *(vars(h).get(name) for h in holders if h for name in names)]:
        if isinstance(other, FunctionType):
            yield from reachable(other, owner, seen)


def seed_libraries() -> None:
    """Random weights are then the same each time that a finding is replayed."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


class Tests:
    """A pytest plugin that runs the one test that is wanted, or else all that may make a check."""

    def __init__(self, wanted: str | None, taker: Recorder) -> None:
        self.wanted, self.taker = wanted, taker
        self.before = 0

    def is_wanted(self, item: Any) -> bool:
        if self.wanted is not None:
            return bool(item.nodeid.partition("::")[2] == self.wanted)
        fixtures = getattr(item, "_fixtureinfo", None)
        functions = (
            [x.func for each in fixtures.name2fixturedefs.values() for x in each]
            if fixtures
            else []
        )
        functions.append(getattr(item, "function", None))
        return any(
            "check" in reachable(each, getattr(item, "cls", None), set()) for each in functions
        )

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = filter(self.is_wanted, items)

    def pytest_runtest_logstart(self) -> None:
        self.before = len(self.taker.checks)
        seed_libraries()

    def pytest_exception_interact(self, call: Any) -> None:
        """What a test does after a check may depend on an outcome that it has not had."""
        error = call.excinfo.value
        if isinstance(error, CheckError | ImportError) or len(self.taker.checks) == self.before:
            self.taker.problem = self.taker.problem or error.__cause__ or error


def run_tests(caller: Caller, taker: Recorder) -> None:
    import pytest

    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        if name != "PYTEST_DISABLE_PLUGIN_AUTOLOAD":
            del os.environ[name]
    unwanted = [word for name in UNWANTED_PLUGINS for word in ("-p", f"no:{name}")]
    options = [*PYTEST_OPTIONS, *unwanted, *caller.options]
    pytest.main([str(caller.path), *options], [Tests(caller.test or None, taker)])


def run_script(caller: Caller, taker: Recorder) -> None:
    sys.argv = [str(caller.path), *caller.options]
    sys.path.insert(0, str(caller.path.parent))
    module = sys.modules[caller.module] = type(sys)(caller.module)
    module.__file__, module.__package__ = str(caller.path), caller.package
    try:
        exec(compile(caller.path.read_bytes(), caller.path, "exec"), vars(module))
    except (AssertionError, SystemExit):
        if not taker.checks:
            raise


def explained(error: BaseException, path: Path) -> BaseException:
    if isinstance(error, ImportError | CannotLoad):
        return error
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(path)]
    kind = "" if isinstance(error, CheckError) else f"{type(error).__name__}: "
    return CannotLoad(f"{''.join(lines[-1:])}{kind}{error}")


def collect(caller: Caller, wanted: str | None) -> Recorder:
    """Runs up to the check of that name, or else to the end. `caller.test` may be "" for all."""
    global recorder
    taker = recorder = Recorder(wanted, caller.outcomes)

    def run() -> None:
        try:
            seed_libraries()
            (run_script if caller.test is None else run_tests)(caller, taker)
        except BaseException as error:
            taker.problem = error
        taker.done.set()

    if wanted:
        threading.Thread(target=run, daemon=True).start()
        taker.done.wait()
    else:
        run()
    if taker.problem and wanted not in taker.checks:
        raise explained(taker.problem, caller.path)
    return taker


def whole_file(path: Path) -> Caller:
    """As pytest would run it if it has tests, and otherwise as Python would."""
    has_tests = re.search(rb"^\s*(async\s+)?def\s+test", path.read_bytes(), re.M)
    return Caller(path, "" if has_tests else None, [])
