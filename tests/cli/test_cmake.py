"""find_package(kerf) and kerf_add_check, in projects as people have them."""

import re
import subprocess
from pathlib import Path

import pytest
from repros import command_in, run_repro

ROOT = Path(__file__).parents[2]
START = "cmake_minimum_required(VERSION 3.10)\nproject(mine {})\nfind_package(kerf 0.1 REQUIRED)\n"
FILES = {
    "src/CMakeLists.txt": """add_library(table table.c)
add_library(kernels kernels.c)
add_library(mine::kernels ALIAS kernels)
target_include_directories(kernels PUBLIC .)
target_compile_definitions(kernels PUBLIC "TITLE=\\"a b\\"")
target_link_libraries(kernels PRIVATE table)
""",
    "src/table.c": "int factor = 2;\nint get_factor(void) { return factor; }\n",
    "src/kernels.h": """#ifdef __cplusplus
extern "C" {
#endif
int get_factor(void);
void twice_c(int n, const float *x, float *y);
void twice_fast(int n, const float *x, float *y);
#ifdef __cplusplus
}
#endif
""",
    "src/kernels.c": """#include "kernels.h"
void twice_c(int n, const float *x, float *y) { while (n--) y[n] = x[n] + x[n]; }
void twice_fast(int n, const float *x, float *y)
{
    int i;
    for (i = 0; i < n; i++)
        y[i] = x[i] * (float)get_factor();
}
""",
    "main.c": '#include "kernels.h"\nint main(void) { twice_fast(0, 0, 0); return 0; }\n',
}
CHECK = """#include "kernels.h"
#include <kerf/check.h>
KERF_CHECK(twice, t)
{
    const int n = (int)kerf_size(t, "n", 0, 16 * sizeof TITLE);
    const float *x = kerf_in(t, "x", KERF_F32, n);
    float *y = kerf_out(t, "y", KERF_F32, n);
    KERF_COMPARE_ON(t, "", twice_c, twice_fast, n, x, y);
}
"""
QUICK = "CASES 300 SEED 1 ARGS --max-findings 1"
PROGRAM = "add_executable(program main.c)\ntarget_link_libraries(program kernels)\n"


class Project:
    def __init__(self, folder, lines, languages="C", **files):
        self.folder = folder / "my project"
        lists = START.format(languages) + lines + "\nadd_subdirectory(src)\n"
        for name, text in {**FILES, "checks.c": CHECK, "CMakeLists.txt": lists, **files}.items():
            (self.folder / name).parent.mkdir(exist_ok=True, parents=True)
            (self.folder / name).write_text(text)

    def run(self, *command, good=True):
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert (ran.returncode == 0) == good, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def configure(self, compiler, *flags, good=True):
        cpp = {"gcc": "g++", "clang": "clang++"}[compiler]
        compilers = (f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_CXX_COMPILER={cpp}")
        prefix = f"-DCMAKE_PREFIX_PATH={ROOT}/build"
        return self.run("cmake", "-B", "build", prefix, *compilers, *flags, good=good)

    def test(self, *flags, good=True):
        self.run("cmake", "--build", "build", *flags)
        flags = [flag.replace("--config", "-C") for flag in flags]
        ctest = ("ctest", "--test-dir", "build", "-j2", "--output-on-failure")
        return self.run(*ctest, *flags, good=good)

    def change(self, old, new):
        source = self.folder / "src" / "kernels.c"
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new))

    def repro(self, output):
        """By the command that the failed test printed."""
        hint = re.search(r"^ +(\S*kerf replay .*)", output, re.M)[1]
        self.run("sh", "-c", hint.replace(" replay ", " repro ") + " -o bug.c")
        return self.folder / "bug.c"


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    "compiler, check, flags",
    [
        ("gcc", "checks.c", ["-GNinja"]),
        full("clang", "checks.c", ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_STANDARD=90"]),
        full("gcc", "checks.cpp", ["-DCMAKE_MODULE_LINKER_FLAGS=-Wl,--no-undefined"]),
        full("clang", "checks.cpp", ["-GNinja", "-DBUILD_SHARED_LIBS=ON", "-DKERF_INSTRUMENT=ON"]),
        full("gcc", "checks.c", ["-DCMAKE_C_FLAGS=-fsanitize=address -Wall -Wextra -Werror"]),
        full("clang", "checks.c", ["-DKERF_LANE=plain", "-DCMAKE_C_FLAGS=-Wall -Werror"]),
    ],
)
def test_ctest_fails_for_a_fault_in_a_library_and_its_repro_follows(
    tmp_path, compiler, check, flags
):
    lines = f"{PROGRAM}kerf_add_check(twice SOURCES {check} LIBRARIES mine::kernels {QUICK})"
    project = Project(tmp_path, lines, "C CXX" if "cpp" in check else "C", **{check: CHECK})
    said = project.configure(compiler, *flags)
    assert ("need clang" in said) == (compiler == "gcc") and "Warning (dev)" not in said
    project.change("i < n;", "i < n + (n == 3);")
    output = project.test(good=False)
    assert "past the end of" in output and "n=3" in output
    source = project.repro(output)
    assert "libkernels" in command_in(source, "build")
    assert run_repro(source).returncode not in (0, 125)
    project.change(" + (n == 3)", "")
    assert "100% tests passed" in project.test()
    assert run_repro(source).returncode == 0
    project.run("build/program")


@pytest.mark.full
def test_sanitizers_reach_a_library_only_on_request(tmp_path):
    project = Project(tmp_path, f"{PROGRAM}kerf_add_check(twice checks.c kernels {QUICK})")
    project.change("int i;", "int i; volatile int most = 2147483647; most += n;")
    assert "but not in kernels, table" in project.configure("clang")
    project.test()
    project.configure("clang", "-DKERF_INSTRUMENT=ON")
    assert "signed-integer-overflow" in project.test(good=False)
    project.run("build/program")


@pytest.mark.full
def test_each_form_adds_a_test_and_they_run_side_by_side(tmp_path):
    lines = f"""add_subdirectory(tests)
        kerf_add_check(checks.c kernels {QUICK})
        kerf_add_check(NAME named SOURCES checks.c LINK_LIBRARIES kernels TIME 1)
        kerf_add_check(later checks.c {QUICK})
        target_link_libraries(later kernels)
        kerf_add_check(whole checks.c src/kernels.c src/table.c INCLUDE_DIRECTORIES src
            DEFINITIONS TITLE=1 FLAGS -O1 LANE plain {QUICK})
        kerf_add_check(lacking lacking.c LIBRARIES kernels)
        kerf_add_check(program checks.c kernels {QUICK})"""
    files = {
        "lacking.c": CHECK.replace('""', '"no_such_feature"'),
        "tests/CMakeLists.txt": "find_package(kerf)\n"
        f"kerf_add_check(below ../checks.c kernels {QUICK})",
    }
    project = Project(tmp_path, PROGRAM + lines, **files)
    project.configure("clang", "-GNinja Multi-Config")
    output = project.test("--config", "Release")
    passed = {"below", "checks", "named", "later", "whole", "program"}
    assert set(re.findall(r"#\d: (\w+) \.+ +Passed", output)) == passed
    assert "lacking (Skipped)" in output
    assert not (project.folder / "kerf-out").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("twice", "give a source"),
        full("twice checks.c SECONDS 3", "'SECONDS' is no keyword"),
        full("twice checks.c TIME", "TIME needs a value"),
        full("twice checks.c LANE asna", "no lane 'asna'"),
    ],
)
def test_mistake_stops_the_configuration(tmp_path, arguments, message):
    project = Project(tmp_path, f"kerf_add_check({arguments})")
    assert message in project.configure("gcc", good=False)


EVERY_MACRO = """#include <kerf/check.h>
typedef struct { float a, b; } pair;
enum mode { WRAP, CLAMP };
static void fill(int n, enum mode how, const float *x, float *y)
{
    while (n--)
        y[n] = x[n] + (float)how;
}
static float first(const uint8_t *x, int64_t stride) { return x[stride]; }
static const pair *same(const pair *p) { return p; }
KERF_CHECK(plain, t)
{
    const int n = (int)kerf_size(t, "n", 0, 9);
    const enum mode how = kerf_choice(t, "how", WRAP, CLAMP);
    const float *x = kerf_in(t, "x", KERF_F32, n, .max = kerf_number(t, "most", 1, 2), .min = 0);
    float *y = kerf_out(t, "y", KERF_F32, kerf_size(t, "m", n, n), .ulps = 1);
    KERF_COMPARE(t, fill, fill, n, how, x, y);
    KERF_COMPARE_ON(t, "sse2", fill, fill, n, how, x, y);
}
KERF_CHECK(with_clauses, t, .alignment = 16, .concurrent = true)
{
    uint8_t *x = kerf_inout(t, "x", KERF_U8, 4, .rows = kerf_choice(t, "rows", 2, 3));
    pair *p = kerf_scratch(t, "p", pair, 1);
    kerf_returns(t, .relative = kerf_choice(t, "error", 0.5, 1e-3));
    KERF_COMPARE(t, first, first, x, kerf_stride(t, "x"));
    KERF_COMPARE_CALLS(t, same(p), same(p));
    KERF_COMPARE_CALLS_ON(t, "sse2", (void)same(p), (void)same(p));
}
"""


@pytest.mark.parametrize(
    "compiler",
    ["gcc -std=c11 -xc", "clang -std=c11 -xc", "g++ -std=c++14 -xc++", "clang++ -std=c++14 -xc++"]
    + [full(f"{name} -std=c++20 -xc++") for name in ("g++", "clang++")]
    + [full(f"{name} -std=c2x -xc") for name in ("gcc", "clang")],
)
def test_header_is_quiet(compiler):
    warnings = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
    command = f"{compiler} {warnings} -O1 -S -o /dev/null -".split() + [f"-I{ROOT}/include"]
    ran = subprocess.run(command, input=EVERY_MACRO, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
