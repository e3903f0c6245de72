"""A check in one dtype, as a kernel that the worker calls."""

import math
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kerf import triton_cpu, worker
from kerf.buffers import Invalid, Postponed, Unsupported
from kerf.checking import device_memory, devices, patience
from kerf.checking.description import Description
from kerf.checking.errors import SLIGHT
from kerf.checking.judge import Wrong, judge
from kerf.checking.library import library_named
from kerf.checking.probe import frame_of, words_for
from kerf.checking.spec import AUTOTUNE, GRAD, Check
from kerf.checking.trial import Misfit, Output, Trial
from kerf.target import Call, CannotRun, Fault, Kernel

# In a row, before any case has run: by the functions, or by the runner of Triton.
MOST_DECLINED, MOST_NOT_EMULATED = 200, 50


def number_text(value: Any, digits: int) -> str:
    if isinstance(value, complex):
        return f"{value:.{digits}g}"
    return f"{value:.{digits}g}" if isinstance(value, float) else str(int(value))


def index_text(index: tuple[int, ...]) -> str:
    return f"[{','.join(map(str, index))}]" if index else ""


def report(handle: int, name: str, dtype: str, wrong: Wrong) -> None:
    digits = {"f64": 17, "c128": 17, "f16": 5, "bf16": 4}.get(dtype, 8)
    got, expected = wrong.got.item(), wrong.expected.item()
    allowed = ""
    if isinstance(expected, int | float) and wrong.allowed > 0 and math.isfinite(expected):
        ends = (type(expected)(expected + sign * wrong.allowed) for sign in (-1, 1))
        allowed = " to ".join(number_text(end, digits) for end in ends)
    texts = [name + index_text(wrong.index), number_text(got, digits)]
    texts += [number_text(expected, digits), allowed, f"{wrong.allowed:.3g}"]
    texts.append(SLIGHT if wrong.is_slight else "")
    counts = wrong.position, wrong.count, wrong.far_count, wrong.error, wrong.unwritten
    worker.function("wrong")(handle, worker.WrongResult(*map(worker.encoded, texts), *counts))


@dataclass(kw_only=True)
class CheckKernel(Kernel):
    description: Description
    path: Path
    reference: Path | None = None  # the KernelBench problem, if `path` is a solution
    check: Callable[[], Check]  # the first call may run the file
    pace: patience.Pace = field(default_factory=patience.Pace)
    declined: int = 0

    def trial(self, call: Call) -> Trial:
        check, about = self.check(), self.description
        if check.device != about.device:
            raise CannotRun(
                f"kerf's worker cannot use the device {about.device}. {devices.WAY_OUT}"
            )
        check.exact = about.exact
        if self.takes == AUTOTUNE:
            triton_cpu.choose_config(call.params[AUTOTUNE])
        adopt = library_named(check.arrays).adopt
        tensors = {name: adopt(buffer) for name, buffer in call.buffers.items()}
        return Trial(check, self.dtype, call.params, tensors, about.mutated, about.widens)

    def run(self, call: Call) -> None:
        if self.pace.is_too_slow(call.work):
            raise Postponed
        start = time.process_time() if self.pace.is_telling(call.work) else None
        try:
            self.run_case(call)
        except Postponed:
            raise
        except Unsupported as reason:
            self.declined += 1
            most = MOST_DECLINED if type(reason) is Unsupported else MOST_NOT_EMULATED
            if self.declined >= most and self.pace.cases == 0:
                raise CannotRun(f"it declines every case{str(reason) and ': '}{reason}") from None
            raise
        self.pace.cases += 1
        if start is not None:
            self.pace.note(call.work, time.process_time() - start)

    def run_case(self, call: Call) -> None:
        enter_reference = worker.function("enter_reference")
        enter_reference(call.handle)
        if device_memory.State.opened:
            device_memory.begin(call)
        start = time.perf_counter()
        trial = self.as_reference(lambda: self.trial(call))
        self.as_reference(trial.run_reference)
        seconds = 10 * (time.perf_counter() - start) + call.work * patience.SECONDS_PER_WORK

        def run_kernel() -> Any:
            worker.function("enter_kernel")(call.handle, trial.library.allocator)
            if (allowed := seconds + trial.library.seconds_to_start) > 0.2:
                call.allow_seconds(allowed)
            return self.as_kernel(trial)

        on_cpu = trial.check.device == "cpu"
        outputs = run_kernel() if on_cpu else device_memory.run_guarded(trial, call, run_kernel)
        enter_reference(call.handle)
        verdict = self.as_reference(lambda: judge(trial, outputs, worker.poison))
        worker.function("judged")(call.handle, verdict.elements, verdict.informative)
        if wrong := verdict.wrong:
            report(
                call.handle, trial.expected[wrong.output].name, outputs[wrong.output].dtype, wrong
            )
        elif trial.changed_incoming and not trial.check.overwrites_incoming:
            raise Fault(worker.Kind.INPUT_MODIFIED, GRAD, "(the incoming gradient)")

    def as_reference(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except (Unsupported, CannotRun):
            raise
        except MemoryError:
            raise Postponed from None
        except BaseException as error:
            traceback.print_exception(error)
            raise CannotRun(f"the reference raises {words_for(error)}") from None

    def as_kernel(self, trial: Trial) -> list[Output]:
        try:
            with patience.Watch(), trial.library.guarded():
                return trial.run_kernel()
        except Misfit as error:
            raise Fault(worker.Kind.MISMATCH, "a wrong shape or dtype", f"({error})") from None
        except (Unsupported, Invalid):
            raise
        except ImportError as error:
            raise CannotRun(f"the kernel raises {words_for(error)}") from None
        except Exception as error:
            if advice := devices.obstacle(error, trial.check.device):
                raise CannotRun(f"the kernel raises {words_for(error):.110}. {advice}") from None
            if isinstance(error, NotImplementedError) and "'CPU' backend" in str(error):
                raise Unsupported(f"it needs a GPU: {str(error).partition('. ')[0]}") from None
            if isinstance(error, TypeError) and not frame_of(error):
                raise CannotRun(
                    f"the kernel does not take the arguments in shapes: {error}"
                ) from None
            note = words_for(error).removeprefix(type(error).__name__).strip()
            raise Fault(worker.Kind.CRASH, type(error).__name__, note) from error

    def script(self, call: Call, fields: dict[str, Any], environment: dict[str, str]) -> str:
        from kerf.checking.script import script

        return script(self, call, fields["facts"])


def open_devices(kernels: list[Kernel]) -> str | None:
    """Says what they will run on, unless that is the CPU."""
    checks = [each for each in kernels if isinstance(each, CheckKernel)]
    return device_memory.open_device({each.description.device for each in checks})
