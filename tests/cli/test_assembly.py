"""Assembly that breaks the calling convention is one finding, and its twin is none."""

import subprocess
from pathlib import Path

import pytest
from repros import build_repro

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
FULL = pytest.mark.full
UPPER = "uses the upper half of 32-bit argument"
ARM_SAVED = [f"x{n}" for n in range(19, 29)] + [f"d{n}" for n in range(8, 16)] + ["x29"]

# What each kernel's finding starts with, on x86-64 and if that differs on AArch64.
SUMMARIES = {
    "saved": ("does not preserve r12", "does not preserve x21"),
    "plain_call": ("does not preserve r12", "does not preserve x21"),
    "frame_pointer": ("does not preserve rbp", "does not preserve x29"),
    "special": ("does not preserve the direction flag", "does not preserve d8"),
    "plain_special": ("does not preserve the direction flag", "does not preserve d8"),
    "half_saved": ("does not preserve r13", "does not preserve d15"),
    "all_saved": (
        "does not preserve rbx or r12 or r13 or r14 or r15 or rbp",
        "does not preserve " + " or ".join(ARM_SAVED),
    ),
    "stack_pointer": ("does not preserve the stack pointer",),
    "callers_frame": ("writes to its caller's stack frame",),
    "upper_register": (f"{UPPER} 3 (with garbage there: reads at least",),
    "upper_stack": (f"{UPPER} 9 (with garbage there: reads at least",),
    "upper_signed": (f"{UPPER} 8 (with garbage there: reads at least",),
    "upper_skips": (f"{UPPER} 3 (with garbage there: output[0] is never written)",),
}
QUICK = ("saved", "plain_call", "callers_frame", "upper_stack")


def build(kerf, lane, fixed):
    sources = (FIXTURES / "assembly_plugin.c", FIXTURES / "assembly_kernels.S")
    path = kerf.folder / ("twin.so" if fixed else "faulty.so")
    kerf("build", *sources, f"-DFIXED={int(fixed)}", "--lane", lane, "-o", path)
    return path


def run(kerf, target, lane, *kernels, cases=60, status=1):
    chosen = [word for kernel in kernels for word in ("--kernel", kernel)]
    flags = ("--lane", lane, "--jobs", 1, "--cases", cases, "--timeout", 0.3)
    kerf("run", "--target", target, *chosen, *flags, status=status)
    return kerf.findings()


def repro_statuses(kerf, finding, twin):
    """Of the repro on the faulty plugin, and on its twin."""
    source = kerf.folder / "bug.c"
    kerf("repro", finding["id"], "-o", source, "--timeout", 0.3)
    assert '#include "' not in source.read_text()
    command = build_repro(source)
    return [subprocess.run([*command, *more], cwd=kerf.folder).returncode for more in ([], [twin])]


@pytest.mark.parametrize(
    "lane, kernel",
    [
        pytest.param(lane, kernel, marks=() if lane == "plain" and kernel in QUICK else FULL)
        for lane in ("plain", "asan", "arm64")
        for kernel in SUMMARIES
    ]
    + [pytest.param("tsan", kernel, marks=FULL) for kernel in ("saved", "upper_stack")],
)
def test_violation_is_one_finding_with_a_repro(kerf, lane, kernel):
    (finding,) = run(kerf, build(kerf, lane, fixed=False), lane, kernel)
    assert finding["kind"] == "abi"
    assert finding["summary"].startswith(SUMMARIES[kernel][-1 if lane == "arm64" else 0])
    assert finding["smallest"] == "shape=[1]"
    faulty, twin = repro_statuses(kerf, finding, build(kerf, lane, fixed=True))
    assert faulty not in (0, 125) and twin == 0


@pytest.mark.parametrize(
    "lane", ["plain", *(pytest.param(lane, marks=FULL) for lane in ("asan", "tsan", "arm64"))]
)
def test_twins_are_quiet(kerf, lane):
    twin = build(kerf, lane, fixed=True)
    assert run(kerf, twin, lane, *SUMMARIES, "upper_spins", cases=1200, status=0) == []


@FULL
@pytest.mark.parametrize("lane", ["plain", "arm64"])
def test_hang_names_the_argument(kerf, lane):
    (finding,) = run(kerf, build(kerf, lane, fixed=False), lane, "upper_spins")
    assert finding["kind"] == "hang" and finding["summary"].endswith(f"{UPPER} 3")
    faulty, twin = repro_statuses(kerf, finding, build(kerf, lane, fixed=True))
    assert faulty not in (0, 125) and twin == 0


def test_other_faults_are_not_blamed_on_upper_halves(kerf):
    findings = run(kerf, build(kerf, "plain", fixed=True), "plain", "miscounts", "alternates")
    assert {finding["kernel"] for finding in findings} == {"miscounts", "alternates"}
    assert "abi" not in {finding["kind"] for finding in findings}
    (steady,) = (finding for finding in findings if finding["kernel"] == "miscounts")
    assert repro_statuses(kerf, steady, "./twin.so") == [1, 1]
    assert "trampoline" not in (kerf.folder / "bug.c").read_text()


def test_stack_of_a_crash_goes_through_the_trampoline(kerf):
    (finding,) = run(kerf, build(kerf, "asan", fixed=True), "asan", "crashes", cases=5)
    assert finding["kind"] == "crash"
    assert "#0 in crashes" in finding["report"] and "#1 in run" in finding["report"]


ARM = "clang --target=aarch64-linux-gnu"


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", "-std=c11 -O2"),
        ("clang", "-std=c11 -O0"),
        ("g++", "-x c++ -std=c++14 -O1"),
        *(
            pytest.param(compiler, flags, marks=FULL)
            for compiler, flags in [
                ("gcc", "-std=c2x -O1"),
                ("gcc", "-std=c11 -O2 -fsanitize=undefined -fno-sanitize-recover=all"),
                ("clang", "-std=c17 -O2 -no-pie -fsanitize=address,undefined"),
                ("g++", "-x c++ -std=c++20 -O2"),
                ("clang++", "-x c++ -std=c++14 -O2"),
                ("clang++", "-x c++ -std=c++17 -O1 -no-pie -fsanitize=address"),
                (ARM, "-std=c11 -O0"),
                (ARM, "-std=c11 -O2"),
            ]
        ),
    ],
)
def test_macro_takes_any_signature_without_a_warning(tmp_path, compiler, flags):
    call = ROOT / "harness" / "call"
    harness = [call / "convention.c", *call.glob("trampoline_*.c")]
    includes = [f"-I{ROOT}", f"-I{ROOT}/include"]
    c_compiler = {"g++": "gcc", "clang++": "clang"}.get(compiler, compiler).split()
    subprocess.run([*c_compiler, *includes, "-c", *harness], cwd=tmp_path, check=True)
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
    source = [FIXTURES / "checked_calls.c", "-x", "none", *tmp_path.glob("*.o")]
    command = [*compiler.split(), *flags.split(), *strict, *includes, *source]
    subprocess.run(command, cwd=tmp_path, check=True)
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] if compiler == ARM else []
    subprocess.run([*emulator, tmp_path / "a.out"], check=True)
