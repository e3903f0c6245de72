"""What runs store, and the commands that read it."""

import json
import os
import pty
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

QUICK = ("--op", "axpy", "--cases", 500)


@pytest.fixture
def finding(kerf, planted):
    kerf("run", "--target", planted("blas", "ABORTS"), *QUICK, status=1)
    return kerf.findings()[0]


def test_views_have_the_columns_of_the_interface(kerf, finding):
    views = {
        "findings": "id target kernel op dtype kind lane state summary elements case_json "
        "first_run last_run hits isa accepted",
        "runs": "id started finished status revision seed cases",
        "kernel_stats": "run target kernel op cases rejected elements isa lane",
    }
    for view, columns in views.items():
        [row] = kerf.rows(f"SELECT * FROM {view}")
        assert list(row)[: len(columns.split())] == columns.split()
    assert kerf.rows("PRAGMA journal_mode") == [{"journal_mode": "wal"}]
    assert kerf.rows("PRAGMA user_version") == [{"user_version": 3}]
    assert finding["elements"] == 14


def test_state_follows_the_observations(kerf, planted):
    nights = [
        (("ABORTS",), "axpy", "new"),
        (("ABORTS",), "axpy", "still-failing"),
        ((), "dot", "not-run"),
        ((), "axpy", "fixed"),
        (("ABORTS",), "axpy", "regressed"),
    ]
    for faults, op, state in nights:
        kerf(
            "run",
            "--target",
            planted("blas", *faults),
            "--op",
            op,
            "--cases",
            300,
            status=len(faults),
        )
        [finding] = kerf.findings()
        assert finding["state"] == state
    runs = [run["id"] for run in kerf.rows("SELECT id FROM runs ORDER BY started")]
    assert (finding["first_run"], finding["last_run"]) == (runs[0], runs[-1])


def test_another_library_does_not_fix_a_finding(kerf, planted, finding):
    kerf("run", "--target", planted("blas", path="libother.so"), *QUICK)
    assert kerf.findings()[0]["state"] == "new"


def test_show_takes_a_prefix_and_says_all(kerf, finding):
    text = kerf("show", finding["id"][:4]).stdout
    for part in ("calls abort", "n mod 8 = 7", "planted: giving up", "cblas_saxpy", finding["cpu"]):
        assert part in text
    assert json.loads(kerf("show", finding["id"], "--json").stdout) == finding
    assert (
        f"did you mean '{finding['id']}'" in kerf("show", finding["id"][:7] + "x", status=2).stderr
    )


def test_reports_and_lists_agree_with_the_database(kerf, finding):
    kerf("report", "--format", "json", "-o", "out.json")
    report = json.loads((kerf.folder / "out.json").read_text())
    assert report["findings"] == [{**finding, "was": None, "change": "new"}]
    assert report["runs"] == kerf.rows("SELECT * FROM runs")
    assert report == json.loads((kerf.workspace / "reports" / "report.json").read_text())
    assert finding["id"] in kerf("report").stdout
    assert kerf("list", "findings").stdout.split()[0] == finding["id"]
    assert json.loads(kerf("list", "findings", "--json").stdout) == [finding]


@pytest.mark.parametrize(
    "what, name", [("ops", "gemm"), ("targets", "blis"), ("kernels", "cblas_ddot")]
)
def test_list_has_the_name_first(kerf, what, name):
    listing = ("list", what, "--target", "blis", "--target", "simd")
    names = [line.split()[0] for line in kerf(*listing).stdout.splitlines()]
    assert name in names
    assert names == [item["name"] for item in json.loads(kerf(*listing, "--json").stdout)]


def test_list_of_targets_has_all_if_none_is_named(kerf):
    names = {line.split()[0] for line in kerf("list", "targets").stdout.splitlines()}
    assert {"blis", "simd", "zoo/sub-tail"} <= names


@pytest.mark.full
def test_list_of_kernels_has_those_of_all_targets_if_none_is_named(kerf):
    names = [line.split()[0] for line in kerf("list", "kernels").stdout.splitlines()]
    assert "cblas_ddot" in names
    assert names == [item["name"] for item in json.loads(kerf("list", "kernels", "--json").stdout)]


def test_query_only_reads(kerf, finding):
    assert kerf("query", "SELECT kind, 1 AS one FROM findings").stdout.split() == [
        "kind",
        "one",
        "abort",
        "1",
    ]
    assert json.loads(kerf("query", "SELECT 9007199254740993 AS n", "--json").stdout) == [
        {"n": 2**53 + 1}
    ]
    for sql in (
        "DELETE FROM observations",
        "SELECT 1; DROP VIEW runs",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "SELEKT",
    ):
        kerf("query", sql, status=2)
    assert kerf.findings() == [finding]
    assert not (kerf.folder / "x.db").exists()


def test_database_of_a_later_kerf_is_refused_unchanged(kerf, planted, finding):
    path = kerf.workspace / "db" / "kerf.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert "upgrade kerf" in kerf("run", "--target", planted("blas"), *QUICK, status=3).stderr
    assert "upgrade kerf" in kerf("report", status=2).stderr
    assert path.read_bytes() == before


def test_run_without_a_judged_case_exits_3(kerf, planted):
    assert (
        "no case ran"
        in kerf("run", "--target", planted("plugin", "DECLINES"), "--cases", 9, status=3).stderr
    )
    kerf("run", "--target", planted("blas"), "--op", "softmax", status=3)
    if not (Path(kerf.program).parents[1] / "lib" / "kerf" / "arm64").exists():
        assert "not run" in kerf("run", "--lane", "arm64", status=3).stderr


def test_mistake_in_an_adapter_is_no_finding(kerf, planted):
    result = kerf(
        "run", "--target", planted("plugin", "ASKS_FOR_WRONG_NAME"), "--cases", 9, status=3
    )
    assert "did you mean 'input'" in result.stderr
    assert kerf.findings() == []


def test_replay_exits_125_where_the_case_cannot_run(kerf, finding):
    kerf("replay", finding["id"], "--target", "xnnpack", status=125)
    (kerf.folder / "libblas.so").unlink()
    kerf("replay", finding["id"], status=125)


def test_hints_work_in_a_shell_whatever_the_folder(kerf, planted):
    folder = 'it\'s $(here); "quoted"'
    output = kerf(
        "run", "--target", planted("blas", "ABORTS"), *QUICK, "--dir", folder, status=1
    ).stdout
    [hint] = [line for line in output.splitlines() if " show " in line]
    assert "calls abort" in subprocess.check_output(hint, shell=True, cwd=kerf.folder, text=True)


def wait_for_finding(process):
    assert any(line.startswith("found") for line in process.stdout)


@pytest.mark.parametrize("engine", ["sweep", "libfuzzer", "afl"])
def test_ctrl_c_keeps_everything(kerf, planted, engine):
    with kerf.start(
        "run", "--target", planted("blas", "ABORTS"), "--engine", engine, "--time", "1h"
    ) as process:
        wait_for_finding(process)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.stdout.read()
    assert process.returncode == 1
    [run] = kerf.rows("SELECT * FROM runs")
    assert run["status"] == "interrupted"
    assert run["cases"] > 0
    assert len(kerf.findings()) == 1
    assert list((kerf.workspace / "tmp").iterdir()) == []


def test_next_run_closes_one_that_was_killed(kerf, planted):
    with kerf.start("run", "--target", planted("blas", "ABORTS"), "--time", "1h") as process:
        wait_for_finding(process)
        process.kill()
    kerf("run", "--target", planted("blas", "ABORTS"), *QUICK, status=1)
    assert [run["status"] for run in kerf.rows("SELECT * FROM runs ORDER BY id")] == [
        "interrupted",
        "finished",
    ]
    assert kerf.findings()[0]["state"] == "still-failing"


def test_status_is_live_only_on_a_terminal(kerf, planted):
    run = ("run", "--target", planted("blas"), "--time", 1.5, "--jobs", 1)
    assert "\x1b" not in kerf(*run).stdout
    ours, theirs = pty.openpty()
    kerf(*run, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    screen = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    for part in ("\r\x1b[K", " left ", "/s ", "0 findings"):
        assert part in screen


@pytest.mark.parametrize(
    "command",
    ["run", "nightly", "list", "show", "replay", "minimize", "report", "query", "merge", "doctor"],
)
def test_each_command_has_help(kerf, command):
    assert command in kerf("--help").stdout
    assert kerf(command, "--help").stdout.startswith(f"usage: kerf {command}")


def test_doctor_says_how_to_get_what_is_missing(kerf):
    lines = kerf("doctor", env={**os.environ, "PATH": "/nowhere"}).stdout.splitlines()
    assert any(line.split()[:3] == ["ok", "blis", "BLIS"] for line in lines)
    assert any("not run" in line and "apt-get install afl++" in line for line in lines)


def test_one_op_is_listed_with_its_shapes_ranges_and_defaults(kerf):
    ops = ("list", "ops", "--target", "blis")  # without one, each target is loaded
    lines = [" ".join(line.split()) for line in kerf(*ops, "gemm").stdout.splitlines()]
    for line in [
        "a input dtype [m, k]",
        "c in-out dtype [m, n]",
        "k - 0..",
        "beta 0 any number",
    ]:
        assert line in lines
    assert "[7, group_inputs, 1, 1]" in kerf(*ops, "conv2d").stdout
    assert len(json.loads(kerf(*ops, "gemm", "--json").stdout)) == 1
    assert "did you mean 'gemm'" in kerf(*ops, "gemmm", status=2).stderr
    assert "only one" in kerf("list", "kernels", "gemm", status=2).stderr
