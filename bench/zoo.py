"""How soon kerf finds each fault of the bug zoo from an empty corpus, and whether it leaves the
twins alone."""

import math
import statistics
import sys

from pairs import Pair, hunt, parser_for, read_pairs, run_for, scratch
from tools import KERF, Command, query

GOAL_FOR_THE_FIVE = 10  # seconds, at the median
DENSE_HUGE_SECONDS = 20  # a shorter run has no such case

ROW = "{:<21}{:<18}{:<6}{:>7}{:>9}{:>9}{:>5}  {:<24}{}".format


def run_whole(pair: Pair, suffix: str, seconds: float) -> tuple[list[str], int]:
    """The kinds that a run finds by its end, and its cases."""
    with scratch() as (folder, env):
        command: Command = [KERF, "run", *pair.flags(suffix), "--dir", folder / "out"]
        command += ["--jobs", "1", "--seed", "1", "--time", str(seconds)]
        status, output = run_for(command, seconds + 300, folder, env)
        if status not in (0, 1):
            raise SystemExit(f"zoo/{pair.name}{suffix} did not run:\n{output}")
        kinds = [row["kind"] for row in query(folder / "out", "SELECT kind FROM findings")]
        return kinds, query(folder / "out", "SELECT cases FROM runs")[0][0]


def try_twin(pair: Pair, seconds: float) -> tuple[bool, str]:
    kinds, cases = run_whole(pair, "-fixed", seconds + DENSE_HUGE_SECONDS * pair.huge)
    return not kinds, " ".join(kinds).upper() or f"clean in {cases:,}"


def main() -> int:
    parser = parser_for(__doc__, seeds=10)
    parser.add_argument("--time", type=float, default=30, help="seconds for one seed")
    parser.add_argument("--twin-time", type=float, default=5, help="seconds; 0 skips the twins")
    parser.add_argument("--whole-time", type=float, default=3, help="to count a fault's findings")
    options = parser.parse_args()
    pairs = read_pairs(options.match)
    missed, slow, several_ids, alarms, medians = [], [], [], [], []
    print(
        ROW("pair", "kind", "lane", "found", "median", "longest", "ids", "twin", "in a whole run")
    )
    for pair in pairs:
        hunts = [hunt(pair, seed + 1, options.time) for seed in range(options.seeds)]
        times = [math.inf if each.seconds is None else each.seconds for each in hunts]
        ids = {each.id for each in hunts if each.id}
        clean, twin = try_twin(pair, options.twin_time) if options.twin_time else (True, "not run")
        medians.append(statistics.median(times))
        missed += [pair.name] * (max(times) == math.inf)
        slow += [pair.name] * (bool(pair.after) and medians[-1] >= GOAL_FOR_THE_FIVE)
        several_ids += [pair.name] * (len(ids) > 1)
        alarms += [pair.name] * (not clean)
        found = f"{sum(map(math.isfinite, times))}/{len(times)}"
        others = " ".join(sorted(run_whole(pair, "", options.whole_time)[0]))
        figures = found, f"{medians[-1]:.2f} s", f"{max(times):.2f} s", len(ids), twin, others
        print(ROW(pair.name, pair.kind, pair.lane, *figures).rstrip(), flush=True)

    print(
        f"\n{len(pairs)} pairs; the median of their medians is {statistics.median(medians):.2f} s"
    )
    print("missed with some seed:", ", ".join(missed) or "none")
    print(f"of the five, {GOAL_FOR_THE_FIVE} s or slower:", ", ".join(slow) or "none")
    print("more than one id:", ", ".join(several_ids) or "none")
    print(
        "twins that are not clean:", ", ".join(alarms) or "none" if options.twin_time else "not run"
    )
    return int(bool(missed or slow or alarms))


if __name__ == "__main__":
    sys.exit(main())
