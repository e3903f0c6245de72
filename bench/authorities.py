"""Puts each outside authority of tests/authority in a kernel's place, on cases that the tests do
not draw. The method: docs/oracle-measured.md."""

import argparse
import importlib
import json
import multiprocessing
import re
import statistics
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools import KERF, ROOT

# These are compiled code throughout. The others loop in Python.
FAST = {"PyTorch", "Netlib"}
MAX_DIM = 1 << 19  # below the size at which tensors are tiled, which no authority takes
FAST_WORK, SLOW_WORK = 1 << 26, 1 << 21
CASES_PER_LARGE = 20
HEADS = "authority", "ops", "ordinary", "judged", "large", "judged", "declined", "alarms"
ROW = "{:<11}{:>5}{:>11}{:>8}{:>9}{:>8}{:>10}{:>8}"

# By op. The processes that measure inherit it.
CHECKS: dict[str, list[Any]] = defaultdict(list)


@dataclass
class Result:
    """Of one op. Counts are by authority and by column."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    computed: set[str] = field(default_factory=set)
    judged: set[str] = field(default_factory=set)
    judged_large: bool = False
    longest: int = 0


def register(ops: list[dict[str, Any]]) -> None:
    for check in importlib.import_module("test_authorities").judge.GENERATED:
        CHECKS[check.op].append(check)
    stretched = importlib.import_module("other_dtypes").stretched
    for op in ops:
        checks = CHECKS[op["name"]]
        dtypes = set(op["dtypes"]) & set(op["out_dtypes"] or op["dtypes"])
        lacking = sorted(dtypes - {check.dtype for check in checks})
        checks += filter(None, [stretched(checks, dtype) for dtype in lacking])


def cases_of(checks: list[Any], ordinary: int) -> Iterator[tuple[Any, int, int]]:
    """Each case's check, largest size, and work on the ladder. The checks take turns."""
    turns = max(ordinary // max(len(checks), 1), CASES_PER_LARGE)
    for turn in range(turns):
        for check in checks:
            fast = check.authority in FAST
            yield check, MAX_DIM if fast and turn % 4 == 0 else check.max_dim, 0
            if turn % CASES_PER_LARGE == 0:
                yield check, MAX_DIM, FAST_WORK if fast else SLOW_WORK


def measure(op: str, ordinary: int, seed: int, folder: Path) -> Result:
    result = Result()
    for number, (check, max_dim, work) in enumerate(cases_of(CHECKS[op], ordinary)):
        size = "large" if work else "ordinary"
        try:
            tally = check.tally(1, max_dim, work, seed << 32 | number)
        except (AssertionError, RuntimeError) as error:
            alarm = isinstance(error, AssertionError)
            columns = [size, "alarms"] if alarm else ["declined"]
            result.counts.update((check.authority, column) for column in columns)
            summary, case = str(error).split("\n", 1)
            path = folder / f"{op}-{number}.json"
            path.write_text(case)
            what = f"alarm: {summary}" if alarm else f"raised {error.__cause__!r:.150}"
            print(f"{path.name}: {check.authority} {check.dtype}: {what}", flush=True)
            continue
        result.counts[check.authority, size if tally.judged else "declined"] += 1
        if tally.judged:
            result.computed.add(check.dtype)
        if tally.judged > tally.trivial:
            result.counts[check.authority, f"judged {size}"] += 1
            result.judged.add(check.dtype)
            result.judged_large |= work > 0
            result.longest = max(result.longest, tally.longest)
    return result


def measure_apart(op: str, options: argparse.Namespace) -> Result:
    """In a process of its own, since an authority may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(measure, op, options.cases, options.seed, options.dir).result()
        except BrokenProcessPool:
            print(f"{op}: the process crashed", flush=True)
            return Result()


def print_row(name: str, results: list[Result], authorities: set[str]) -> None:
    def total(column: str) -> int:
        return sum(each.counts[who, column] for each in results for who in authorities)

    cells = []
    for size in ("ordinary", "large"):
        cells += [f"{total(size):,}", f"{total(f'judged {size}') / max(total(size), 1):.1%}"]
    ops = sum(any(each.counts[who, "judged ordinary"] for who in authorities) for each in results)
    print(ROW.format(name, ops, *cells, f"{total('declined'):,}", total("alarms")))


def print_coverage(ops: list[dict[str, Any]], results: list[Result]) -> None:
    covered = [len(result.judged) for result in results if result.judged]
    pairs = sum(len(op["dtypes"]) for op in ops)
    print(f"covered: {len(covered)} of {len(ops)} ops, {sum(covered)} of their {pairs} dtypes")
    longest = statistics.median_low(result.longest for result in results)
    print(f"longest judged axis: {longest:,} in the median op")
    for op, result in zip(ops, results, strict=True):
        for why, dtypes in {
            "no authority computes": set(op["dtypes"]) - result.computed,
            "no case was judged in": result.computed - result.judged,
            "no large case was judged in": set() if result.judged_large else result.judged,
        }.items():
            if dtypes:
                print(f"  {op['name']}: {why}", *sorted(dtypes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only ops whose name has this regex")
    parser.add_argument("--cases", type=int, default=2000, help="ordinary ones, for each op")
    parser.add_argument("--seed", type=int, default=1, help="1 or more; the tests use 0")
    parser.add_argument("--dir", type=Path, default=ROOT / "build" / "bench" / "authorities")
    options = parser.parse_args()
    listing = subprocess.run([KERF, "list", "ops", "--json"], check=True, capture_output=True)
    ops = [op for op in json.loads(listing.stdout) if re.search(options.match, op["name"])]
    if not ops:
        parser.error(f"no op matches {options.match}")
    options.dir.mkdir(parents=True, exist_ok=True)
    register(ops)
    importlib.import_module("torch")  # once, and not in each process
    warnings.simplefilter("ignore", UserWarning)
    results = [measure_apart(op["name"], options) for op in ops]

    print(ROW.format(*HEADS))
    authorities = {check.authority for op in ops for check in CHECKS[op["name"]]}
    for authority in sorted(authorities):
        print_row(authority, results, {authority})
    print_row("total", results, authorities)
    print_coverage(ops, results)
    alarms = sum(each.counts[who, "alarms"] for each in results for who in authorities)
    if alarms:
        print(f"The cases of the alarms are in {options.dir}.")
    return int(alarms > 0 or not all(each.judged for each in results))


if __name__ == "__main__":
    sys.exit(main())
