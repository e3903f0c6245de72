"""Has the `kerf` command run one check, and turns what it finds into Python's terms."""

import json
import os
import pickle
import re
import secrets
import shlex
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kerf.checking.caller import Caller
from kerf.checking.description import Description
from kerf.checking.errors import SLIGHT, CheckError, Failure, Passed
from kerf.checking.order import LIBRARIES, ORDER_VARIABLE, Order

LABELS = [("smallest case", "smallest"), ("needs", "needs"), ("does not need", "ignores")]
LONGEST_LINE = 200
HINTS = {
    SLIGHT: "The kernel may use a formula that cancels where the reference's does not. If that is "
    "meant, write the reference so too, or state atol and rtol.",
    "changes its input": 'If the kernel may overwrite that argument, name it in inplace="...".',
    "crashes with (Assertion|Value|NotImplemented)Error": "If the kernel refuses this case on "
    "purpose, leave it out with dims, where or layouts.",
    "aligned": "If the kernel takes only aligned arrays, pass align=16, say.",
    "is (permuted|gapped|broadcast|reversed)|between the elements": "If the kernel takes only "
    'contiguous arrays, pass layouts="contiguous".',
}


@dataclass
class Budget:
    seconds: float | None
    cases: int | None
    least_cases: int  # in each dtype, whatever the time
    seed: int | None
    timeout: float | None
    folder: Path  # the workspace


def program() -> str:
    """The one that came with this package: in an environment, in kerf's own tree, or installed."""
    package = Path(__file__).resolve().parents[1]
    prefixes = [
        *package.parents[2:5],
        package.parents[1] / "build",
        Path(sysconfig.get_path("data")),
    ]
    for prefix in prefixes:
        if (prefix / "bin/kerf").is_file() and (prefix / "lib/kerf").is_dir():
            return str(prefix / "bin/kerf")
    found = shutil.which("kerf")
    if not found:
        raise CheckError("the kerf command is missing; install kerf with pip")
    return found


def command(*words: object, order: Path | None = None) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"KERF_PYTHON": sys.executable, ORDER_VARIABLE: str(order or "")}
    return subprocess.run(
        [program(), *map(str, words)],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def error_of(ran: subprocess.CompletedProcess[str]) -> CheckError:
    text = re.sub(r"^kerf: ", "", ran.stderr.strip() or ran.stdout.strip(), flags=re.M)
    return CheckError(text or f"kerf ended with status {ran.returncode}")


def failure(found: str, seed: int, place: list[object], order: Path) -> Failure:
    row = json.loads(command("show", found, "--json", *place).stdout)
    repro = command("repro", found, *place, order=order).stdout
    lines = [f"{row['kind']} in {row['kernel']}: {row['summary']}"]
    lines += [f"  {label:<15} {row[key]}" for label, key in LABELS if row.get(key)]
    about = f"{row['summary']} {row['needs']}"
    lines += [hint for pattern, hint in HINTS.items() if re.search(pattern, about)]
    shown = [
        line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "..."
        for line in repro.splitlines()
    ]
    lines += ["", *shown[1:]] if repro else []
    lines += [
        "",
        f"The seed was {seed}. For more: {shlex.join(map(str, ['kerf', 'show', found, *place]))}",
    ]
    return Failure("\n".join(lines), row["kind"], found, repro)


COUNT = """
SELECT total(judged), total(cases), total(rejected + skipped) FROM kernel_stats
WHERE kernel = :kernel AND run = (
    SELECT max(run) FROM kernel_stats JOIN runs ON run = id WHERE seed = :seed AND kernel = :kernel)
"""


def tally(folder: Path, seed: int, about: Description) -> Passed:
    """A dtype in which nothing was judged must not pass."""
    all_judged = all_declined = 0
    for dtype in about.dtypes:
        with closing(sqlite3.connect(folder / "db" / "kerf.sqlite", timeout=60)) as db:
            row = db.execute(COUNT, {"kernel": f"{about.name}_{dtype}", "seed": seed}).fetchone()
        judged, ran, declined = map(int, row)
        if judged == 0:
            raise CheckError(
                f"no case in {dtype} proved anything: each was too slow, was declined, or had "
                "results that are zero or unstable; give it more seconds, or narrower values"
            )
        if declined > 2 * ran:
            share = declined / (declined + ran)
            warnings.warn(
                f"{about.name}: {share:.0%} of the cases in {dtype} were declined or postponed",
                stacklevel=5,
            )
        all_judged, all_declined = all_judged + judged, all_declined + declined
    return Passed(all_judged, seed, all_declined)


def run(caller: Caller, about: Description, budget: Budget) -> Passed:
    seed = secrets.randbelow(1 << 32) if budget.seed is None else budget.seed
    place: list[object] = [] if budget.folder == Path("kerf-out") else ["--dir", budget.folder]
    flags = {"--time": budget.seconds, "--cases": budget.cases, "--timeout": budget.timeout}
    flags |= {"--seed": seed, "--jobs": 1, "--max-findings": 1}
    words = [word for flag, value in flags.items() if value is not None for word in (flag, value)]
    with tempfile.TemporaryDirectory(prefix="kerf-check-") as scratch:
        if caller.test is not None:
            options = [*caller.options, "--basetemp", f"{scratch}/tests"]
            caller = Caller(caller.path, caller.test, options, outcomes=caller.outcomes)
        libraries = [name for name in LIBRARIES if name in sys.modules]
        order = Path(scratch, "order")
        order.write_bytes(
            pickle.dumps(Order(caller, about, sys.path, libraries, budget.least_cases))
        )
        target = f"py:{caller.path}"
        ran = command("run", "--target", target, "--lane", "plain", *words, *place, order=order)
        found = re.search(r"kerf'? show ([0-9a-f]{8})\b", ran.stdout, re.M)
        if found:
            raise failure(found[1], seed, place, order)
    if ran.returncode != 0:
        raise error_of(ran)
    return tally(budget.folder, seed, about)
