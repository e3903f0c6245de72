"""Time to first finding over the bug zoo: kerf's three engines beside a plain libFuzzer harness."""

import math
import statistics
import time

from pairs import Pair, hunt, parser_for, plain_fuzzer, read_pairs, run_for, scratch
from tools import KERF, Command

ENGINES = ("sweep", "libfuzzer", "afl")
PLAIN = "plain harness"
RESOLUTION = 0.02  # seconds: what is left of a time after its start-up counts as at least this

ROW = "{:<22}{:>15}{:>12}{:>12}{:>12}".format


def start_up(pair: Pair, tool: str) -> float:
    """The shortest of three runs that judge one case."""
    times = []
    for _ in range(3):
        with scratch() as (folder, env):
            command: Command = [KERF, "run", *pair.flags("-fixed"), "--engine", tool]
            start = time.monotonic()
            if tool == PLAIN:
                plain_fuzzer(pair, ["-runs=1"], 60, folder, env)
            else:
                run_for([*command, "--jobs", "1", "--cases", "1"], 60, folder, env)
            times.append(time.monotonic() - start)
    return min(times)


def seconds_to_find(pair: Pair, tool: str, seed: int, seconds: float) -> float:
    """For kerf that includes confirming and minimizing. For the harness any failure counts."""
    if tool != PLAIN:
        return hunt(pair, seed, seconds, tool).seconds or math.inf
    with scratch() as (folder, env):
        start = time.monotonic()
        status, _ = plain_fuzzer(pair, [f"-seed={seed}"], seconds, folder, env)
        return time.monotonic() - start if status else math.inf


def summarize(times: dict[str, dict[str, float]], tools: list[str]) -> None:
    def never(tool: str) -> list[str]:
        return [name for name, row in times.items() if row[tool] == math.inf]

    for tool in tools:
        print(f"{tool} finds {len(times) - len(never(tool))} of {len(times)}", end="")
        print("; never:", ", ".join(never(tool)) or "none")
    engines = [tool for tool in tools if tool != PLAIN]
    shared = [row for row in times.values() if all(row[each] < math.inf for each in engines)]
    hard = [row for row in shared if 1 < row[PLAIN] < math.inf]
    for engine in engines if shared else []:
        mean = statistics.geometric_mean(row[engine] for row in shared)
        print(
            f"{engine}: geometric mean {mean:.2f} s over the {len(shared)} that all engines find",
            end="",
        )
        if hard:
            ratio = statistics.geometric_mean(row[PLAIN] / row[engine] for row in hard)
            print(
                f"; {ratio:.1f} times sooner on the {len(hard)} that take the harness over 1 s",
                end="",
            )
        print()


def main() -> None:
    parser = parser_for(__doc__, seeds=3)
    parser.add_argument("--time", type=float, default=10, help="seconds for one seed")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="by default all")
    options = parser.parse_args()
    tools = [PLAIN, *(options.engine or ENGINES)]
    print(f"Median seconds of {options.seeds} seeds, less start-up; inf: over {options.time:g}.")
    print(ROW("pair", PLAIN, *ENGINES))

    def show(name: str, row: dict[str, float]) -> None:
        cells = (f"{row[tool]:.2f}" if tool in row else "not run" for tool in (PLAIN, *ENGINES))
        print(ROW(name, *cells), flush=True)

    [simple] = read_pairs("^sub-tail$")
    starts = {tool: start_up(simple, tool) for tool in tools}
    show("(start-up)", starts)
    times: dict[str, dict[str, float]] = {}
    for pair in read_pairs(options.match):
        times[pair.name] = {}
        for tool in tools:
            found: list[float] = []
            # Once most seeds have missed, the rest cannot change the median.
            while len(found) < options.seeds and 2 * found.count(math.inf) < options.seeds:
                found.append(seconds_to_find(pair, tool, len(found) + 1, options.time))
            found += [math.inf] * (options.seeds - len(found))
            times[pair.name][tool] = max(RESOLUTION, statistics.median(found) - starts[tool])
        show(pair.name, times[pair.name])
    print()
    summarize(times, tools)


if __name__ == "__main__":
    main()
