"""How fast and how far `kerf minimize` shrinks large failing cases of the bug zoo, beside
libFuzzer's -minimize_crash on the same cases."""

import json
import math
import re
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from pairs import Pair, parser_for, plain_fuzzer, read_pairs, run_for, scratch
from tools import KERF, ROOT, Command

LARGE = 1000  # elements, or 10 times the smallest if that is more
GOAL_MEDIAN, GOAL_LONGEST, GOAL_RATIO = 1, 5, 2

ROW = "{:<21}{:>9}{:>10}{:>8}{:>9}{:>14}{:>9}".format


@dataclass
class Shrunk:
    elements: int
    seconds: float


def draw(pair: Pair, seed: int, folder: Path, env: dict[str, str]) -> int | None:
    """Writes large.case, which fails in a fresh process, and large.raw. Gives their elements."""
    tool = ROOT / "build" / "bench" / pair.lane / "large-case"
    least = max(LARGE, 10 * pair.smallest)
    for attempt in range(5):
        command: Command = [tool, f"{pair.stem(pair.lane)}.so", str(100 * seed + attempt)]
        status, output = run_for([*command, str(least), "large"], 60, folder, env)
        if status != 0:
            return None
        status, replayed = run_for([KERF, "replay", "large.case", *pair.flags()], 60, folder, env)
        if status == 1 and re.search(rf" {pair.kind}: ", replayed):
            return int(output.split()[-1])
    return None


def by_kerf(pair: Pair, folder: Path, env: dict[str, str]) -> Shrunk:
    command: Command = [KERF, "minimize", "large.case", *pair.flags(), "-o", "small.json"]
    start = time.monotonic()
    status, output = run_for(command, 300, folder, env)
    seconds = time.monotonic() - start
    if status != 0 or not (folder / "small.json").exists():
        raise SystemExit(f"kerf did not minimize a case of zoo/{pair.name}:\n{output}")
    tensors = json.loads((folder / "small.json").read_text())["tensors"].values()
    return Shrunk(sum(max(0, math.prod(map(int, each["shape"]))) for each in tensors), seconds)


def by_libfuzzer(pair: Pair, limit: float, folder: Path, env: dict[str, str]) -> Shrunk | None:
    """None if the plain harness does not fail on the case. The time runs to its last success."""

    def elements_if_it_fails(file: Path) -> int | None:
        status, output = plain_fuzzer(pair, [file], 60, folder, {**env, "SHOW_ELEMENTS": "1"})
        shown = re.search(r"elements: (\d+)", output)
        return int(shown[1]) if status and shown else None

    if elements_if_it_fails(folder / "large.raw") is None:
        return None
    start = time.time()
    # It stops by itself once one step has found nothing smaller for a second.
    plain_fuzzer(pair, ["-minimize_crash=1", "-max_total_time=1", "large.raw"], limit, folder, env)
    for file in sorted(
        [*folder.glob("minimized-from-*"), folder / "large.raw"], key=lambda f: f.stat().st_size
    ):
        if (elements := elements_if_it_fails(file)) is not None:
            seconds = file.stat().st_mtime - start
            return Shrunk(elements, seconds if seconds > 0 else time.time() - start)
    return None


def summarize(tool: str, results: list[tuple[Pair, Shrunk]]) -> bool:
    if not results:
        print(f"{tool}: no case")
        return False
    times = [shrunk.seconds for _, shrunk in results]
    far = [pair.name for pair, shrunk in results if shrunk.elements > GOAL_RATIO * pair.smallest]
    print(f"{tool}: {len(results)} cases, median {statistics.median(times):.2f} s,", end=" ")
    print(f"longest {max(times):.1f} s, {len(results) - len(far)} within twice the smallest")
    if far and tool == "kerf":
        print("  not within it:", ", ".join(dict.fromkeys(far)))
    return statistics.median(times) < GOAL_MEDIAN and max(times) <= GOAL_LONGEST and not far


def main() -> int:
    parser = parser_for(__doc__, seeds=1)
    parser.add_argument("--peer-time", type=float, default=10, help="libFuzzer's limit; 0 skips it")
    options = parser.parse_args()
    ours, theirs, ours_on_theirs, not_run = [], [], [], []
    print(ROW("pair", "elements", "smallest", "kerf", "", "libFuzzer", "").rstrip())
    for pair in (pair for pair in read_pairs(options.match) if not pair.huge):
        for seed in range(1, options.seeds + 1):
            with scratch() as (folder, env):
                elements = draw(pair, seed, folder, env)
                if elements is None:
                    not_run.append(pair.name)
                    continue
                own = by_kerf(pair, folder, env)
                peer = (
                    by_libfuzzer(pair, options.peer_time, folder, env)
                    if options.peer_time
                    else None
                )
            ours.append((pair, own))
            cells = ["sees no fault" if options.peer_time else "not run", ""]
            if peer:
                theirs.append((pair, peer))
                ours_on_theirs.append((pair, own))
                cells = [str(peer.elements), f"{peer.seconds:.1f} s"]
            row = ROW(
                pair.name, elements, pair.smallest, own.elements, f"{own.seconds:.2f} s", *cells
            )
            print(row.rstrip(), flush=True)
    print()
    met = summarize("kerf", ours)
    if theirs:
        summarize("kerf, where the plain harness fails too", ours_on_theirs)
        summarize("libFuzzer", theirs)
    if not_run:
        print("not run, since no large failing case was drawn:", ", ".join(dict.fromkeys(not_run)))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
