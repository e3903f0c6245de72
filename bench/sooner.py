"""The time to each fault of the zoo, beside that of an earlier kerf in the same run."""

import statistics
import sys
from pathlib import Path

from pairs import Pair, hunt, parser_for, read_pairs
from tools import KERF

GOAL = 0.5
ROW = "{:<24}{:>10}{:>10}{:>8}".format


def seconds_for(pair: Pair, programs: list[Path], seeds: int, limit: float) -> list[float]:
    """Geometric means over the seeds, from the start of `kerf run` to the minimized finding."""
    rounds = [
        [hunt(pair, seed, limit, program=each).seconds or limit for each in programs]
        for seed in range(1, seeds + 1)
    ]
    return [statistics.geometric_mean(times) for times in zip(*rounds, strict=True)]


def main() -> int:
    parser = parser_for(__doc__, seeds=3)
    parser.add_argument("earlier", type=Path, help="the other kerf program")
    parser.add_argument("--time", type=float, default=30, help="what a miss counts as, in seconds")
    options = parser.parse_args()
    programs = [KERF, options.earlier.resolve()]
    print(ROW("seconds to the finding", "kerf", "earlier", "ratio"))
    ratios = []
    earlier_zoo = programs[1].parents[1] / "lib" / "kerf" / "asan" / "targets" / "zoo"
    for pair in read_pairs(options.match):
        if not (earlier_zoo / f"{pair.name}.so").exists():
            print(f"{pair.name}: not run, since the earlier kerf lacks it")
            continue
        ours, theirs = seconds_for(pair, programs, options.seeds, options.time)
        ratios.append(ours / theirs)
        print(ROW(pair.name, f"{ours:.2f}", f"{theirs:.2f}", f"{ratios[-1]:.2f}"), flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f}, goal {GOAL}{'' if mean <= GOAL else '  MISSED'}")
    return int(mean > GOAL)


if __name__ == "__main__":
    sys.exit(main())
