"""Counts the mutants of the simd kernels that kerf kills, and those that a usual test kills."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import threading
import time
import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from mutation import RULES, Mutant, mutants_of
from tools import ROOT, Command, clang, sweep

SIMD = ROOT / "targets" / "simd"
KERNELS = sorted((SIMD / "kernels").glob("*.c"))
HEADERS = [SIMD / "vector.h", SIMD / "isa" / "x86.h"]
WORK = ROOT / "build" / "bench" / "mutants"
GOAL = 0.98

AVX2 = ["-mavx2", "-mfma", "-mf16c"]
ISAS = {"avx2": AVX2, "avx512": [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]}
LANES = {"plain": [], "asan": ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]}


@dataclass
class Result:
    rule: str
    finding: str  # its kind, or "" if the mutant survived
    lane: str
    seconds: float
    usual_test_kills: bool


@cache
def flags_for(isa: str, lane: str) -> list[str | Path]:
    """Parsing the intrinsics takes longer than compiling a kernel, so it is done once."""
    flags = [
        "-fvisibility=hidden",
        "-fno-math-errno",
        "-w",
        f"-DISA={isa}",
        *ISAS[isa],
        *LANES[lane],
    ]
    header, parsed = WORK / "intrinsics.h", WORK / f"{isa}-{lane}.pch"
    if not header.exists():
        header.write_text("#include <immintrin.h>\n")
    clang(*flags, "-x", "c-header", header, "-o", parsed)
    return [*flags, "-include-pch", parsed]


@cache
def original_object(source: Path, isa: str, lane: str) -> Path:
    output = WORK / f"{source.stem}-{isa}-{lane}.o"
    clang(*flags_for(isa, lane), "-I.", '-DKERF_VERSION="0"', "-c", source, "-o", output)
    return output


def mutated_objects(mutant: Mutant, isa: str, lane: str) -> dict[Path, Path]:
    """The object of each kernel file whose code the mutant changes."""
    tree = WORK / "mutant"
    shutil.rmtree(tree, ignore_errors=True)
    copy = tree / mutant.file.relative_to(ROOT)
    copy.parent.mkdir(parents=True)
    copy.write_text(mutant.source)
    objects = {}
    for kernel in KERNELS if mutant.file in HEADERS else [mutant.file]:
        source, output = copy if kernel == mutant.file else kernel, tree / f"{kernel.stem}.o"
        clang(*flags_for(isa, lane), f"-I{tree}", "-I.", "-c", source, "-o", output)
        if output.read_bytes() != original_object(kernel, isa, lane).read_bytes():
            objects[kernel] = output
    return objects


def link(name: str, objects: dict[Path, Path], isa: str, lane: str) -> Path:
    (other,) = set(ISAS) - {isa}
    plugin = WORK / f"{name}.so"
    clang(
        "-shared",
        *(original_object(source, "avx2", "plain") for source in sorted(SIMD.glob("*.c"))),
        *(objects.get(kernel) or original_object(kernel, isa, lane) for kernel in KERNELS),
        *(original_object(kernel, other, "plain") for kernel in KERNELS),
        *("-lm", "-o", plugin),
    )
    return plugin


def isa_of(mutant: Mutant) -> str:
    """AVX2, but for the lines that only AVX-512 compiles."""
    above = "\n".join(mutant.source.split("\n")[: mutant.line])
    branches = re.findall(r"^#(?:ifdef \w+|else|endif)", above, re.MULTILINE)
    return "avx512" if branches[-1:] == ["#ifdef __AVX512F__"] else "avx2"


def ops_in(kernels: list[Path]) -> list[str]:
    return [op for kernel in kernels for op in re.findall(r"FOR_ISA\((\w+)\)", kernel.read_text())]


def fuzz(plugin: Path, ops: list[str], isa: str, lane: str, seconds: float) -> tuple[str, float]:
    """The kind of kerf's first finding, or "" if it has none in time, and the time taken."""
    workspace = WORK / "workspace"
    shutil.rmtree(workspace, ignore_errors=True)
    command = [*sweep(plugin, workspace, seed=1), "--isa", isa, "--lane", lane, "--timeout", "0.5"]
    command += [f"--op={op}" for op in ops]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as kerf:
        limit = threading.Timer(seconds, kerf.kill)
        limit.start()
        found = next((line for line in kerf.stdout or [] if line.startswith("found ")), None)
        elapsed = time.monotonic() - start
        limit.cancel()
        kerf.kill()
    if not found and elapsed < seconds:
        sys.exit(f"kerf stopped early on {plugin}")
    return (found.split()[2] if found else ""), elapsed


def usual_test_fails(plugin: Path, ops: list[str], isa: str) -> bool:
    command: Command = [WORK / "usual-test", WORK / "original.so", plugin, isa, *ops]
    try:
        return subprocess.run(command, capture_output=True, timeout=5).returncode != 0
    except subprocess.TimeoutExpired:
        return True


def prepare(isas: list[str]) -> None:
    """Builds the usual test, and makes sure that neither judge fails the original."""
    clang("-rdynamic", "bench/usual_test.c", "-lm", "-o", WORK / "usual-test")
    ops = ops_in(KERNELS)
    link("original", {}, "avx2", "plain")
    for isa in isas:
        for lane in LANES:
            plugin = link("control", {}, isa, lane)
            if fuzz(plugin, ops, isa, lane, 2)[0] or (
                lane == "plain" and usual_test_fails(plugin, ops, isa)
            ):
                sys.exit(f"the unmutated kernels fail on {isa} in lane {lane}")


def judge(mutant: Mutant, seconds: float, seen: set[bytes]) -> Result | None:
    """None if it does not compile, or gives the code of the original or of an earlier mutant."""
    isa = isa_of(mutant)
    try:
        objects = mutated_objects(mutant, isa, "plain")
    except subprocess.CalledProcessError:
        return None
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in objects.values())).digest()
    if not objects or digest in seen:
        return None
    seen.add(digest)
    ops = ops_in(list(objects))
    plugin = link("mutant", objects, isa, "plain")
    usual = usual_test_fails(plugin, ops, isa)
    finding, plain_time = fuzz(plugin, ops, isa, "plain", seconds / 2)
    if finding:
        return Result(mutant.rule, finding, "plain", plain_time, usual)
    plugin = link("mutant", mutated_objects(mutant, isa, "asan"), isa, "asan")
    finding, asan_time = fuzz(plugin, ops, isa, "asan", seconds / 2)
    return Result(mutant.rule, finding, "asan", plain_time + asan_time, usual)


def read_reasons() -> set[str]:
    groups = tomllib.loads((ROOT / "bench" / "equivalent_mutants.toml").read_text())["group"]
    return {name for group in groups if group["reason"] for name in group["mutants"]}


def report(results: dict[str, Result], equivalent: set[str]) -> bool:
    """Prints the table, and says whether the goal is met."""
    row = "{:<22}{:>9}{:>12}{:>8}{:>8}{:>12}".format
    print(row("rule", "mutants", "equivalent", "killed", "missed", "usual test"))
    faulty = {name: result for name, result in results.items() if name not in equivalent}
    for rule in [*RULES, "total"]:
        count = sum(rule in (result.rule, "total") for result in results.values())
        these = [result for result in faulty.values() if rule in (result.rule, "total")]
        killed = sum(bool(result.finding) for result in these)
        usual = sum(result.usual_test_kills for result in these)
        print(row(rule, count, count - len(these), killed, len(these) - killed, usual))
    times = sorted(result.seconds for result in faulty.values() if result.finding)
    if times:
        print(f"kerf kills {killed / len(faulty):.1%}, the usual test {usual / len(faulty):.1%}")
        print(f"time to a kill: median {times[len(times) // 2]:.2f} s, longest {times[-1]:.1f} s")
    refuted = [name for name in results if name in equivalent and results[name].finding]
    for name, result in faulty.items():
        if not result.finding:
            print(f"missed: {name}")
    for name in refuted:
        print(f"listed as equivalent, but killed: {name}")
    return killed >= GOAL * len(faulty) and not refuted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="kerf's time for one mutant")
    parser.add_argument("--match", default="", metavar="REGEX", help="of 'FILE:LINE changed line'")
    parser.add_argument("--again", action="store_true", help="rerun only the last run's misses")
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    log = WORK / "results.json"
    equivalent = read_reasons()
    isas = list(ISAS) if "avx512vl" in Path("/proc/cpuinfo").read_text() else ["avx2"]
    every = [mutant for file in [*KERNELS, *HEADERS] for mutant in mutants_of(file)]
    if stale := equivalent - {mutant.name for mutant in every}:
        sys.exit("listed as equivalent, but not generated:\n" + "\n".join(sorted(stale)))
    mutants = [mutant for mutant in every if isa_of(mutant) in isas]
    if len(mutants) < len(every):
        print(f"not run: {len(every) - len(mutants)} mutants need AVX-512")
    results = {}
    if options.again:
        results = {name: Result(**row) for name, row in json.loads(log.read_text()).items()}
        missed = {name for name, result in results.items() if not result.finding} - equivalent
        mutants = [mutant for mutant in mutants if mutant.name in missed]
    mutants = [mutant for mutant in mutants if re.search(options.match, mutant.name)]
    if mutants:
        prepare(isas)
    seen: set[bytes] = set()
    for mutant in mutants:
        if result := judge(mutant, options.seconds, seen):
            results[mutant.name] = result
            log.write_text(json.dumps({name: asdict(row) for name, row in results.items()}))
            verdict = result.finding or "survived"
            print(f"{verdict:<15}{result.seconds:5.1f} s  {mutant.name}", file=sys.stderr)
    return int(not report(results, equivalent))


if __name__ == "__main__":
    sys.exit(main())
