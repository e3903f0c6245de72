"""Replay in a debugger, and under git bisect."""

import json
import shlex
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "fixtures" / "planted_blas.c"
CASE = json.dumps({"version": 1, "op": "axpy", "dtype": "f32", "params": {"n": 7, "alpha": 1}})


def test_debug_stops_at_the_call_and_then_at_the_fault(kerf, planted):
    (kerf.folder / "case.json").write_text(CASE)
    (kerf.folder / "commands").write_text("continue\nbacktrace 1\n")
    with (kerf.folder / "commands").open() as commands:
        output = kerf(
            "replay",
            "case.json",
            "--target",
            planted("blas", "READS_PAST_X"),
            "--debug",
            stdin=commands,
        ).stdout
    assert (
        output.index("targets/support/cblas/")
        < output.index("SIGSEGV")
        < output.rindex("cblas_saxpy")
    )


def test_bisect_finds_the_commit_and_skips_one_that_does_not_build(kerf):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=kerf.folder, text=True)

    git("init", "-q")
    broken = "#define FAULTS READS_PAST_X"
    for number, line in enumerate(["", "", "#error", "", broken, broken]):
        (kerf.folder / "blas.c").write_text(f'// {number}\n{line}\n#include "{SOURCE}"\n')
        git("add", "blas.c")
        git("commit", "-qm", f"step {number}")
    (kerf.folder / "case.json").write_text(CASE)
    git("bisect", "start", "HEAD", "HEAD~5")
    script = "rm -f lib.so; clang -shared -fPIC blas.c -o lib.so -lm 2>/dev/null; "
    git(
        "bisect",
        "run",
        "sh",
        "-c",
        f"{script}{shlex.quote(str(kerf.program))} replay case.json --target cblas:./lib.so",
    )
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "step 4\n"
    assert "# skip" in git("bisect", "log")
