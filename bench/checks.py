"""Checks, measured: speed beside a hand-written loop, false alarms, and time to a finding. The
method: docs/checks.md."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import ROW, Run, compare, run
from tools import KERF, ROOT, Command, clang, query

EXAMPLES = ROOT / "examples" / "checks"
STYLES = sorted((ROOT / "tests" / "fixtures" / "checks").glob("*.c"))
# With the mean elements of a case whose size is even over the range that its check states.
KERNELS = {"add_rms_quant": 3 * 4096, "dot_q8_0": 98 * 128, "sad8x8.sad8x8_sse2": 0}
SANITIZERS = {"asan": ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"], "plain": []}


def build(plugin: Path, *arguments: str | Path) -> Path:
    command: Command = [KERF, "build", "-o", plugin, *arguments]
    subprocess.run(command, check=True, capture_output=True)
    return plugin


def beside_loops(folder: Path, lane: str, seconds: float) -> bool:
    """Both have the lane's sanitizers. Only the check counts coverage."""
    sources = [EXAMPLES / "checks.c", EXAMPLES / "kernels.c"]
    plugin = build(folder / f"{lane}.so", "--lane", lane, *sources)
    loop = folder / lane
    loop_source = "bench/speed_tools/check_loop.c"
    clang("-I.", *SANITIZERS[lane], loop_source, sources[1], "-lm", "-o", loop)

    def beside_loop(kernel: str, elements: int) -> bool:
        def measure() -> tuple[Run, float]:
            flags = f"--kernel {kernel} --lane {lane} --jobs 1 --engine sweep".split()
            ours = run(seconds, "--target", plugin, *flags)
            command: Command = [loop, kernel, str(elements or ours.elements), str(seconds)]
            return ours, float(subprocess.check_output(command))

        return compare(f"{kernel}, {lane}{', whole range' if elements else ''}", 0.5, measure)

    rows = [(kernel, size) for kernel, whole in KERNELS.items() for size in sorted({0, whole})]
    return all([beside_loop(kernel, size) for kernel, size in rows])


def findings(plugin: Path, kernels: str, *flags: str) -> tuple[int, list[str]]:
    """The number of kernels that ran, and the one of each finding."""
    with tempfile.TemporaryDirectory() as folder:
        command: Command = [KERF, "run", "--target", plugin, "--dir", folder, "--kernel", kernels]
        ended = subprocess.run([*command, *flags], capture_output=True, text=True)
        if ended.returncode > 1:
            raise SystemExit(ended.stdout + ended.stderr)
        [(count,)] = query(Path(folder), "SELECT count(DISTINCT kernel) FROM kernel_stats")
        return count, [name for (name,) in query(Path(folder), "SELECT kernel FROM findings")]


def is_quiet(plugin: Path, kernels: str, cases: int, seed: str) -> bool:
    count, alarms = findings(plugin, kernels, "--cases", str(cases), "--seed", seed)
    print(f"{count} right kernels, {cases:,} cases in all: {', '.join(alarms) or 'no alarm'}")
    return not alarms


def finds_all(plugin: Path, seed: str) -> bool:
    listed = subprocess.check_output([KERF, "list", "kernels", "--target", plugin], text=True)
    wrong = [word for word in listed.split() if ".wrong_" in word and word.count(".") == 1]
    counts = []
    for kernel in wrong:
        start = time.monotonic()
        counts.append(len(findings(plugin, kernel, "--time", "5", "--seed", seed)[1]))
        print(f"{kernel:<48}{counts[-1]} in {time.monotonic() - start:.0f} s", flush=True)
    found = sum(count > 0 for count in counts)
    print(f"{found} of {len(wrong)} wrong kernels found, {counts.count(1)} as one finding")
    return found == len(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "quiet", "wrong"])
    parser.add_argument("--time", type=float, default=5, help="seconds for each run of speed")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    met = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only in (None, "speed"):
            print(ROW("cases a second", "elements", "kerf", "peer", "ratio", "goal", "").rstrip())
            met += [beside_loops(folder, lane, options.time) for lane in SANITIZERS]
        if options.only != "speed":
            styles = build(folder / "styles.so", *STYLES, "-ffp-contract=off", "-mfma")
        if options.only in (None, "quiet"):
            examples = build(folder / "examples.so", EXAMPLES / "checks.c", EXAMPLES / "kernels.c")
            met.append(is_quiet(examples, "*", 4_000_000, options.seed))
            met.append(is_quiet(styles, "*.right_*", 3_000_000, options.seed))
        if options.only in (None, "wrong"):
            met.append(finds_all(styles, options.seed))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
