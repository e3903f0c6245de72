"""Offers a pair to the worker, with one kernel for each kind of case."""

import contextlib
import hashlib
import os
import pickle
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kerf import triton_cpu
from kerf.buffers import Unsupported
from kerf.checking import loading, patience
from kerf.checking.caller import fitted
from kerf.checking.kernel import CheckKernel
from kerf.checking.spec import Check
from kerf.checking.trial import Output, Trial
from kerf.imports import inventory_of, version_of
from kerf.target import Call, CannotLoad, CannotRun, Fault, Kernel, Library, NoDevice, Op, Request
from kerf.worker import Kind

if TYPE_CHECKING:
    from kerf.kernelbench.plan import Plan

LONGEST_NAME = 60
LEAST_CASES = 5  # of each kind


@dataclass(kw_only=True)
class PairKernel(CheckKernel):
    obstacle: str = ""

    def trial(self, call: Call) -> Trial:
        if self.obstacle:
            raise CannotRun(self.obstacle)
        trial = super().trial(call)
        if not all(each.is_contiguous() for each in trial.given.values()):
            # The Model itself may take no such layout, as when it calls view.
            tensors = [
                x.new_empty_strided(x.shape, x.stride()).copy_(x) if name in trial.mutated else x
                for name, x in trial.given.items()
            ]
            trial.library.call(trial.reference, tensors)
        return trial

    def as_kernel(self, trial: Trial) -> list[Output]:
        try:
            return super().as_kernel(trial)
        except Fault as fault:
            if isinstance(fault.__cause__, NoDevice):
                raise CannotRun(str(fault.__cause__)) from None
            raise
        except CannotRun as reason:
            if isinstance(error := reason.__context__, TypeError):  # it takes other arguments
                raise Fault(Kind.CRASH, "TypeError", f"({error})") from error
            raise


def prepare(solution: Path, problem: Path) -> str:
    """Imports what both need, and returns a hash of that and of them."""
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    triton_cpu.install()
    triton_cpu.note_use()  # a solution that finds no GPU may fall back to PyTorch
    versions = []
    for path in (problem, solution):
        if not path.is_file():
            raise CannotLoad(f"there is no file {path}")
        sys.path.insert(0, str(path.parent))
        inventory = inventory_of(path)
        loading.import_libraries(["numpy", "torch", *inventory.seen])
        versions.append(version_of(path, inventory))
    return hashlib.sha256(repr(versions).encode()).hexdigest()[:12]


def plan_of(solution: Path, problem: Path, version: str) -> "Plan":
    """It takes seconds, and all workers of a run must have the same, so it is kept on disk."""
    from kerf.kernelbench.plan import Plan, Planner

    own = [file.read_bytes() for file in sorted(Path(__file__).parents[1].glob("*/*.py"))]
    key = hashlib.sha256(b"".join([version.encode(), *own])).hexdigest()[:32]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "kerf/pairs")
    with contextlib.suppress(Exception):  # a file that is missing or damaged is made again
        if isinstance(kept := pickle.loads((folder / key).read_bytes()), Plan):
            return kept
    plan = loading.in_child(lambda: Planner(solution, problem).plan(), problem)
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / key).write_bytes(pickle.dumps(plan))
    return plan


def checks_of(solution: Path, problem: Path, plan: "Plan") -> dict[str, Check]:
    from kerf.kernelbench.models import Pair
    from kerf.kernelbench.problem import Problem
    from kerf.kernelbench.solution import Solution

    read = Problem(problem, plan.ties)
    pair = Pair(read, Solution(solution, read), plan.sizes, plan.handling)
    return {kind.name: plan.check(pair, kind) for kind in plan.kinds}


def load_check(solution: Path, problem: Path, name: str) -> Check:
    """For a repro."""
    plan = plan_of(solution, problem, prepare(solution, problem))
    checks = checks_of(solution, problem, plan)
    if name not in checks:
        raise CannotLoad(f"it has no cases of the kind {name}; choose from {', '.join(checks)}")
    return checks[name]


def warm_up(check: Check, plan: "Plan") -> None:
    """Builds the Model, and imports what judging needs, once for all children."""
    with contextlib.suppress(Unsupported):
        check.functions(plan.sizes)
    if plan.tolerance is None:
        loading.warm_up(check, plan.descriptions[0])
    triton_cpu.warm_up()
    patience.prepare()


def name_of(solution: Path, problem: Path) -> str:
    """Ids are made from it, and solutions in several folders may have one name. So it has the last
    folders that the problem is not in."""
    solution, problem = solution.resolve(), problem.resolve()
    text = "/".join(solution.relative_to(os.path.commonpath([solution.parent, problem])).parts[-3:])
    if len(os.fsencode(text)) > LONGEST_NAME:
        text = f"{fitted(solution.stem, LONGEST_NAME - 9)}-{zlib.crc32(os.fsencode(text)):08x}"
    return f"py:{text}"


def load(request: Request) -> Library:
    start = time.monotonic()
    solution, problem = Path(request.path or ""), Path(request.reference or "")
    version = prepare(solution, problem)
    plan = plan_of(solution, problem, version)
    checks = {} if request.describing else checks_of(solution, problem, plan)
    if checks:
        warm_up(checks[plan.kinds[0].name], plan)
    kernels: list[Kernel] = []
    for about in plan.descriptions:
        # Ops of one name must be equal, and two problems may have one name.
        mark = zlib.crc32(f"{about.signature}{about.where}".encode())
        op = Op(f"{fitted(problem.stem, 40)}.{about.name}.{mark:08x}", about.dtypes, [], [], {})
        op.signature, op.where = about.signature, about.where
        kernels.append(
            PairKernel(
                *(about.name, op, about.dtypes[0], about.dtypes[0]),
                layouts=about.layouts,
                contract=about.contract,
                description=about,
                path=solution,
                reference=problem,
                check=lambda name=about.name: checks[name],  # type: ignore[misc]
                obstacle="" if kernels else plan.obstacle,
            )
        )
    library = Library(kernels, "; ".join([version, *plan.notes]), name=name_of(solution, problem))
    library.setup_seconds, library.least_cases = time.monotonic() - start, LEAST_CASES
    return library
