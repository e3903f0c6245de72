"""What was not reached: the share with which a run ends, `kerf coverage`, and lcov."""

import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from scal import wait_for

SOURCE = """\
#include "kerf/target.h"
#include <math.h>
#include <stdlib.h>
#define unlikely(x) __builtin_expect(!!(x), 0)
static void scale(int64_t n, float alpha, float *x)
{{
    for (int64_t i = 0; i < n; i++)
        x[i] *= alpha;
}}
static kerf_status run(const kerf_call *call)
{{
    const int64_t n = kerf_int(call, "n");
    float *x = kerf_data(call, "x");
    scale(n, (float)kerf_scalar(call, "alpha"), x);
{body}
    return KERF_OK;
}}
static const kerf_kernel kernels[] = {{{{"my_scal", "scal", KERF_F32, .takes = "n=1..",
    .contract = {{.concurrent = true}}, .run = run}}}};
const kerf_target kerf_plugin = {{KERF_ABI_VERSION, "mine", kernels, 1}};
"""
FIRST = 15  # the body's first line
HIDDEN = "if (n == 77777)\n    x[0] += 1;"
HIDDEN_MISSES = [
    f"k.c:{FIRST}: never true: n == 77777",
    f"k.c:{FIRST + 1}: not reached: x[0] += 1;",
]
BY_SIZE = """\
if (n > 8)
    __asm__("# large");
if (getenv("SHARD_TWO"))
    __asm__("# two");
else
    __asm__("# one");"""


def build(kerf, body, *flags, name="k.c"):
    (kerf.folder / name).write_text(SOURCE.format(body=body))
    kerf("build", name, "-o", "k.so", *flags)


def run(kerf, *flags, **options):
    return kerf("run", "--target", "./k.so", "--cases", 300, "--jobs", 1, *flags, **options).stdout


def misses(kerf, *flags):
    return kerf("coverage", *flags).stdout.splitlines()[:-1]


def test_a_wrong_line_that_never_ran_is_listed(kerf):
    build(kerf, HIDDEN)
    assert re.search(
        r"Reached 75% of branches \(3 of 4\) and \d\d% of lines in mine. For the rest:\n"
        r"  \S*kerf coverage\n300 cases",
        run(kerf),
    )
    assert misses(kerf) == HIDDEN_MISSES
    for form in ("text", "md"):
        assert "75% of branches" in kerf("report", "--format", form).stdout
    assert sorted(os.listdir(kerf.folder)) == ["k.c", "k.so", "kerf-out"]


def test_its_twin_has_nothing_to_list(kerf):
    build(kerf, 'if (n == 7)\n    __asm__("");')
    output = run(kerf)
    assert "100% of branches (4 of 4) and 100% of lines" in output
    assert "kerf coverage" not in output
    assert misses(kerf) == []


def test_misses_within_a_line_and_in_macros(kerf):
    body = """\
if (isnan((double)n)) x[0] = 1;
if (unlikely(n < 0)) { x[0] = 2; }
if (unlikely(n == 7)) __asm__("");
x[0] = n > 0 ? x[0] : 3;
switch (n % 2) { case 0: case 1: break; }
do { /* no branch */ } while (0);"""
    build(kerf, body)
    run(kerf)
    assert [re.sub(r"^k.c:(\d+)", lambda m: str(int(m[1]) - FIRST), m) for m in misses(kerf)] == [
        "0: not reached: x[0] = 1",
        "1: never true: unlikely(n < 0)) { x[0] = 2; }",
        "1: not reached: { x[0] = 2; }",
        "3: never false: n > 0",
        "3: not reached: 3",
        "4: always has a case: n % 2",
    ]


def test_only_statements_are_listed(kerf):
    body = """\
#define ONE 1
if (n == 77777) {
    // a remark
    x[0] += ONE;

#if ONE
    /* another */
    /* and code */ x[1] = 0;
#endif
}"""
    build(kerf, body)
    run(kerf)
    assert [miss.split(": ")[-1] for miss in misses(kerf)] == [
        "n == 77777",
        "x[0] += ONE;",
        "/* and code */ x[1] = 0;",
    ]


def test_lcov_reads_the_tracefile(kerf):
    build(kerf, HIDDEN, name="a k.c")
    run(kerf)
    kerf("coverage", "--format", "lcov", "-o", "k.info")
    trace = (kerf.folder / "k.info").read_text().splitlines()
    assert [line for line in trace if line[:3] == "SF:"] == [f"SF:{kerf.folder}/a k.c"]
    assert [line for line in trace if re.match(r"(BR)?DA:.*,0$", line)] == [
        f"BRDA:{FIRST},0,0,0",
        f"DA:{FIRST + 1},0",
    ]
    command = ["genhtml", "--branch-coverage", "k.info", "-o", "html"]
    made = subprocess.run(command, cwd=kerf.folder, capture_output=True, text=True, check=True)
    assert "(3 of 4 branches)" in made.stdout
    assert made.stderr == ""


def test_runs_and_shards_of_one_build_add_up(kerf):
    build(kerf, BY_SIZE)
    small = ("--max-dim", 4)
    run(kerf, *small)
    assert [miss.split(": ")[-1] for miss in misses(kerf)] == [
        "n > 8",
        '__asm__("# large");',
        'getenv("SHARD_TWO")',
        '__asm__("# two");',
    ]
    run(kerf, "--engine", "libfuzzer")
    run(kerf, *small)
    assert len(misses(kerf)) == 2

    run(kerf, *small, "--dir", "two", env={**os.environ, "SHARD_TWO": "1"})
    assert "100% of branches" in kerf("merge", "two", "kerf-out", "two", "--dir", "all").stdout
    (kerf.folder / "k.c").unlink()
    (kerf.folder / "k.so").unlink()
    assert misses(kerf, "--dir", "all") == []
    assert f'k.c:{FIRST + 5}: not reached: __asm__("# one");' in misses(kerf, "--dir", "two")


def test_changed_code_shows_no_stale_lines(kerf):
    def refusal():
        result = kerf("coverage", status=3)
        assert result.stdout == ""
        return result.stderr

    build(kerf, HIDDEN)
    run(kerf)
    (kerf.folder / "k.c").write_text(SOURCE.format(body="\n\n" + HIDDEN))
    assert "k.c has changed since it was compiled" in refusal()
    run(kerf, "--dir", "edited")
    assert "k.c has changed" in kerf("coverage", "--dir", "edited", status=3).stderr

    kerf("build", "k.c")
    assert "k.so has been rebuilt since its last run" in refusal()
    run(kerf)
    assert [miss.split(":")[1] for miss in misses(kerf)] == [str(FIRST + 2), str(FIRST + 3)]
    assert kerf.rows("SELECT count(*) AS n FROM sources") == [{"n": 1}]


def test_what_leads_to_a_crash_is_reached(kerf):
    build(kerf, "if (n == 5)\n    abort();\nif (n == 77777) x[0] += 1;")
    run(kerf, status=1)
    assert {miss.split(":")[1] for miss in misses(kerf)} == {str(FIRST + 2)}


def test_calls_that_could_race_on_the_counters_are_left_out(kerf):
    body = """\
extern int gettid(void), getpid(void), creat(const char *, unsigned), close(int);
if (gettid() != getpid())
    close(creat("threaded", 0666));"""
    build(kerf, body)
    run(kerf, "--cases", 3000)
    assert (kerf.folder / "threaded").exists()
    assert [miss.split(": ")[1] for miss in misses(kerf)] == ["never true", "not reached"]


def test_a_library_built_with_the_flags_is_covered(kerf):
    (kerf.folder / "blas.c").write_bytes(
        b"\xef\xbb\xbf/* caf\xe9 */\r\n"
        b"void cblas_sswap(int n, float *x, int incx, float *y, int incy) {\r\n"
        b"    if (n == 77777)\r\n"
        b"        return; /* </script> */\r\n"
        b"    x += incx < 0 && n > 0 ? (1L - n) * incx : 0;\r\n"
        b"    y += incy < 0 && n > 0 ? (1L - n) * incy : 0;\r\n"
        b"    for (long i = 0; i < n; i++) {\r\n"
        b"        float kept = x[i * incx]; x[i * incx] = y[i * incy]; y[i * incy] = kept;\r\n"
        b"    }\r\n"
        b"}\r\n"
    )
    flags = ["-Werror", "-O2", *shlex.split(kerf("build", "--flags").stdout)]
    for step in (["-c", "blas.c"], ["-shared", "-Wl,--gc-sections", "blas.o", "-o", "libb.so"]):
        subprocess.run(["clang", *flags, *step], cwd=kerf.folder, check=True)
    kerf("run", "--target", "cblas:./libb.so", "--cases", 1000)
    assert misses(kerf)[:2] == [
        "blas.c:3: never true: n == 77777",
        "blas.c:4: not reached: return; /* </script> */",
    ]
    page = (kerf.workspace / "reports" / "report.html").read_text()
    [source] = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["sources"]
    assert source["text"][3] == "        return; /* </script> */"
    assert source["misses"][:2] == [[3, "never true", "n == 77777"], 4]


def test_a_check_lists_its_own_lines_and_none_of_the_macros(kerf):
    (kerf.folder / "k.c").write_text("""\
#include <kerf/check.h>
static int plain(int64_t n, int mode, const float *x) { return (int)n + mode + !x; }
static int fast(int64_t n, int mode, const float *x)
{
    if (n == 77777)
        return 0;
    return plain(n, mode, x);
}
KERF_CHECK(twins, t)
{
    const int64_t n = kerf_size(t, "n", 1, 100000);
    const int mode = kerf_choice(t, "mode", 1, 2);
    const float *x = kerf_in(t, "x", KERF_F32, 4, .min = 0, .max = 1);
    KERF_COMPARE(t, plain, fast, n, mode, x);
}""")
    kerf("build", "k.c")
    assert "50% of branches (1 of 2)" in run(kerf)
    assert misses(kerf) == ["k.c:5: never true: n == 77777", "k.c:6: not reached: return 0;"]


def test_files_and_static_functions_of_one_name_stay_apart(kerf):
    for isa, size in [("sse", 7), ("avx", 77777)]:
        (kerf.folder / isa).mkdir()
        (kerf.folder / isa / "tail.c").write_text(
            f'static void tail(long n) {{ if (n == {size}) __asm__(""); }}\n'
            f"void {isa}(long n) {{ tail(n); }}\n"
        )
    build(kerf, "void sse(long), avx(long); sse(n); avx(n);", "sse/tail.c", "avx/tail.c")
    run(kerf)
    assert {miss.split(": ")[0] for miss in misses(kerf)} == {"avx/tail.c:1"}


def test_simd_is_covered_and_a_target_can_be_chosen(kerf):
    build(kerf, HIDDEN)
    run(kerf)
    kerf("run", "--target", "simd", "--kernel", "sum_f32", "--cases", 100)
    assert misses(kerf, "--target", "mine") == HIDDEN_MISSES
    files = {miss.split(":")[0] for miss in misses(kerf)}
    assert "k.c" in files and any(file.endswith("/targets/simd/kernels/gemm.c") for file in files)
    assert all(file == "k.c" or "/targets/simd/" in file for file in files)
    assert "mine" in kerf("coverage", "--target", "mime", status=2).stderr


def test_it_says_when_there_is_nothing_to_go_by(kerf, planted):
    assert "no workspace" in kerf("coverage", status=2).stderr
    assert "branches" not in kerf("run", "--target", planted("blas"), "--cases", 50).stdout
    assert "kerf build" in kerf("coverage", status=3).stderr
    assert "text, lcov" in kerf("coverage", "--format", "gcov", status=2).stderr
    edges_alone = planted("blas", instrumented=True)
    assert "kerf build --flags" in kerf("run", "--target", edges_alone, "--cases", 50).stdout


def test_a_run_without_llvm_cov_still_counts_and_says_so(kerf):
    build(kerf, HIDDEN)
    (kerf.folder / "llvm-profdata").symlink_to(shutil.which("llvm-profdata"))
    output = run(kerf, env={**os.environ, "PATH": str(kerf.folder)})
    assert re.search("No branches were counted in k.so: llvm-cov: .* install llvm", output)
    assert "% of branches" not in output


def test_the_status_line_has_the_share_and_a_killed_run_keeps_it(kerf):
    build(kerf, HIDDEN)
    ours, theirs = pty.openpty()
    command = ("run", "--target", "./k.so", "--time", 60, "--jobs", 1, "--max-dim", 9)
    with kerf.start(*command, stdout=theirs, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        screen = b""
        try:
            while b"/s  75% of branches  0 findings" not in screen:
                screen += os.read(ours, 1 << 16)
            wait_for(kerf, "SELECT 1 FROM setups WHERE cases > 0")
        finally:
            process.send_signal(signal.SIGKILL)
    os.close(ours)
    assert misses(kerf) == HIDDEN_MISSES


@pytest.mark.full
@pytest.mark.parametrize("lane", ["plain", "tsan", "m32", "arm64"])
def test_each_lane_lists_the_same(kerf, lane):
    build(kerf, HIDDEN, "--lane", lane)
    run(kerf, "--lane", lane, "--cases", 1000)
    assert misses(kerf) == HIDDEN_MISSES
