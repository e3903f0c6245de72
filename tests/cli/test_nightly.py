"""kerf nightly, and the states that follow from one night after another."""

import json
import sqlite3
import xml.etree.ElementTree as ElementTree
from contextlib import closing

import pytest
from nights import flags, install, night, report, states


def saved(kerf, name):
    return (kerf.workspace / "reports" / name).read_text()


def test_five_nights_and_a_sixth_without_the_library(kerf):
    nights = [
        # faults, exit, state, headline, JUnit's failures and errors, SARIF's results
        ("", 0, None, "nothing new", (0, 0), []),
        ("tail:a", 1, "new", "1 new", (1, 0), ["new"]),
        ("tail:a", 1, "still-failing", "1 known (1 not accepted)", (1, 0), ["unchanged"]),
        ("", 0, "fixed", "nothing new, 1 fixed", (0, 0), []),
        ("tail:a", 1, "regressed", "1 regressed", (1, 0), ["new"]),
        (
            None,
            3,
            "not-run",
            "nothing new, 1 not run; the run is incomplete",
            (0, 1),
            ["unchanged"],
        ),
    ]
    for number, (faults, status, state, headline, junit, sarif) in enumerate(nights, 1):
        target = install(kerf, faults)
        if faults is None:
            (kerf.folder / target).unlink()
        result = kerf("nightly", *flags(target, "--revision", f"r{number}"), status=status)
        assert states(kerf) == ({"a": state} if state else {})
        kerf("report", "--check", status=status)
        assert json.loads(saved(kerf, "report.json"))["headline"].endswith(headline)
        for name in ("report.txt", "report.md", "report.html"):
            assert headline in saved(kerf, name).replace("\\", "")
        suites = ElementTree.fromstring(saved(kerf, "junit.xml"))
        assert (int(suites.get("failures")), int(suites.get("errors"))) == junit
        [run] = json.loads(saved(kerf, "report.sarif"))["runs"]
        assert [result["baselineState"] for result in run["results"]] == sarif
        assert run["invocations"][0]["executionSuccessful"] == (status != 3)
    assert "changing.so" in result.stderr
    assert "changing   not run" in saved(kerf, "report.txt")
    [finding] = kerf.findings()
    assert (finding["last_good_revision"], finding["first_bad_revision"]) == ("r4", "r5")
    assert finding["repro"].startswith("// build: ")
    assert [row["state"] for row in kerf.rows("SELECT state FROM history ORDER BY run")] == [
        "new",
        "still-failing",
        "fixed",
        "regressed",
    ]
    # A night without the library changes nothing of what is known.
    night(kerf, "tail:a", status=1)
    assert states(kerf) == {"a": "still-failing"}


def test_pass_fixes_a_finding_only_once_it_has_passed_wherever_it_failed(kerf):
    only_a = ("--kernel", "a", "--cases", 200)
    night(kerf, "tail:a", *only_a, "--isa", None, status=1)
    for more, state in [
        (("--lane", "asan", "--isa", None), "not-run"),
        (("--isa", "one"), "not-run"),
        (("--isa", "two"), "fixed"),
    ]:
        night(kerf, "", *only_a, *more)
        assert states(kerf) == {"a": state}


def test_flaky_finding_has_a_rate_and_one_pass_does_not_fix_it(kerf):
    only_a = ("--kernel", "a", "--cases", 150)
    night(kerf, "flickers:a", *only_a, status=1)
    for _ in range(20):  # it may have failed in every try so far
        if "flaky" in states(kerf).values():
            break
        night(kerf, "flickers:a", *only_a, status=None)
    flaky = [finding for finding in kerf.findings() if finding["state"] == "flaky"]
    assert 0 < flaky[0]["rate"] < 1
    assert "% of the time" in kerf("show", flaky[0]["id"]).stdout


def test_drift_shows_before_the_kernel_fails(kerf):
    night(kerf, "")
    night(kerf, "", "--seed", 2)
    assert report(kerf)["drift"] == []
    assert "changing  b" in night(kerf, "drifts:b").stdout.split("Losing accuracy")[1]
    [drift] = report(kerf)["drift"]
    assert drift["kernel"] == "b"
    assert drift["earlier"] < 0.05 and 0.5 < drift["worst"] < 0.65
    assert kerf.findings() == []


def test_more_time_goes_to_kernels_that_are_new_or_changed(kerf):
    assert "goes to 2 kernels" in night(kerf, "", "--kernel", "a,b").stdout
    assert "goes to 4 kernels" in night(kerf, "").stdout
    assert "More time" not in night(kerf, "").stdout
    assert "goes to 6 kernels" in night(kerf, "another:version").stdout


def test_more_time_goes_to_a_kernel_whose_corpus_gains_coverage(kerf):
    guided = ("--engine", "libfuzzer", "--kernel", "a")
    night(kerf, "", *guided, "--cases", 10)
    night(kerf, "", *guided, "--cases", 1000)
    first, second = kerf.rows("SELECT coverage FROM kernel_stats ORDER BY run")
    assert first["coverage"] < second["coverage"]
    assert "goes to 1 kernel " in night(kerf, "", "--kernel", "a").stdout
    assert "More time" not in night(kerf, "", "--kernel", "a").stdout


def corpus(kerf, workspace="kerf-out"):
    return {path.name for path in (kerf.folder / workspace / "corpus" / "changing" / "a").iterdir()}


def test_pruning_keeps_the_coverage_and_what_another_instruction_set_needs(kerf):
    for seed in (1, 2):
        kerf(
            "run",
            *flags(
                install(kerf),
                "--engine",
                "libfuzzer",
                "--kernel",
                "a",
                "--seed",
                seed,
                "--dir",
                seed,
            ),
        )
    kerf("merge", 1, 2)
    before = corpus(kerf)
    night(kerf, "", "--kernel", "a", "--isa", "two")
    pruned = corpus(kerf)
    assert set() < pruned < before
    night(kerf, "", "--kernel", "a", "--isa", "one")
    night(kerf, "", "--kernel", "a", "--isa", "two")
    assert corpus(kerf) == pruned
    first, last = kerf.rows("SELECT coverage FROM kernel_stats WHERE isa = 'two' ORDER BY run")
    assert first == last
    # Were one instruction set to need none, the other's would stay.
    with closing(sqlite3.connect(kerf.workspace / "db" / "kerf.sqlite")) as db, db:
        db.execute("UPDATE reviews SET dropped = kept, kept = '' WHERE place = 'plain/one'")
    kerf("merge", "kerf-out", "--dir", "again")
    assert corpus(kerf, "again") == pruned


def test_night_ends_within_its_budget_though_a_kernel_hangs(kerf, planted):
    target = planted("blas", "BLOCKS")
    kerf("nightly", "--target", target, "--op", "axpy", "--time", 2, "--timeout", "1h", status=None)
    assert kerf.rows("SELECT finished IS NOT NULL AS ended FROM runs") == [{"ended": 1}]


def test_target_that_does_no_work_fails_the_night_and_the_others_run(kerf, planted):
    declines = planted("plugin", "DECLINES")
    result = kerf("nightly", *flags(install(kerf), "--isa", None), "--target", declines, status=3)
    assert "libplugin.so: no case was judged" in result.stderr
    assert report(kerf, "--target", "changing")["targets"][0]["cases"] > 0


def test_target_without_a_device_is_work_not_done(kerf):
    result = kerf("run", "--target", install(kerf, "lacks:device"), "--isa", "one", status=3)
    assert "not run" in result.stdout and "there is no device" in result.stderr


def test_pull_request_reports_only_what_it_introduced(kerf):
    night(kerf, "tail:a", status=1)
    history = kerf.rows("SELECT * FROM findings")
    proposed = flags(install(kerf, "tail:a tail:b tail:c"))
    base = install(kerf, "tail:a tail:b", "base/other.so")
    for more, introduced in [((), ["b", "c"]), (("--base", base), ["c"])]:
        kerf("nightly", "--pull-request", *proposed, *more, status=1)
        found = report(kerf, "--dir", "kerf-out/pull-request")["findings"]
        assert [finding["kernel"] for finding in found] == introduced
    kerf("nightly", "--pull-request", *flags(install(kerf, "tail:a tail:b")), "--base", base)
    assert (
        "the base"
        in kerf("nightly", "--pull-request", *proposed, "--base", "./gone.so", status=3).stderr
    )
    assert kerf.rows("SELECT * FROM findings") == history


CONFIG = """\
# What runs each night.
Cases = 400      # in all
lanes = plain
engines = sweep
seed = 1

[./changing.so]
kernels = a, b
isa = two

[accepted]
# Nothing is wrong here.
{accepted}
"""


@pytest.mark.parametrize(
    "encoding, end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_config_is_read_from_its_folder_however_it_was_saved(kerf, encoding, end):
    install(kerf, "tail:a tail:c", 'it\'s a "repo"/changing.so')
    path = kerf.folder / 'it\'s a "repo"' / "kerf.ini"
    path.write_bytes((CONFIG.format(accepted="") + "\n\n").replace("\n", end).encode(encoding))
    kerf("nightly", "--config", path, status=1)
    work = kerf.rows("SELECT kernel, isa, lane, cases FROM kernel_stats ORDER BY 1")
    assert [tuple(row.values()) for row in work] == [(k, "two", "plain", 200) for k in "ab"]


def test_flags_go_over_the_config_and_its_accepted_findings_raise_no_alarm(kerf):
    install(kerf, "tail:a tail:c")
    (kerf.folder / "kerf.ini").write_text(CONFIG.format(accepted=""))
    kerf("nightly", "--dir", "first", status=1)
    [finding] = kerf.findings("first")
    line = f"{finding['id']} = tracked at https://example.org/bugs#7."
    (kerf.folder / "kerf.ini").write_text(CONFIG.format(accepted=line))
    kerf("nightly")
    [finding] = kerf.findings()
    assert (finding["accepted"], finding["accepted_link"]) == (1, "https://example.org/bugs#7")
    kerf("nightly", "--kernel", "c", status=1)
    assert states(kerf) == {"a": "not-run", "c": "new"}


@pytest.mark.parametrize(
    "text, message",
    [
        ("tiem = 5m", "line 1: unknown key 'tiem'; did you mean 'time'"),
        ("\ntime = soon", "line 2: time: 'soon' is not a time"),
        ("time =", "line 1: time: it needs a value"),
        ("time: 5m", "line 1: 'time: 5m': write 'key = value'"),
        ("time = 1\ntime = 2", "line 2: time: it is on line 1 too"),
        ("lanes = asan, plian", "line 1: lanes: unknown lane 'plian'"),
        ("engines = afl+", "line 1: engines: unknown engine"),
        ("dtypes = fp32", "line 1: dtypes: unknown dtype"),
        ("library = x.so", "line 1: library: it belongs under a target"),
        ("accepted = gone.txt", "line 1: accepted: gone.txt"),
        ("[simd]\ntime = 1", "line 2: time: it holds for the whole run"),
        ("[simd]\n[simd]", "line 2: simd is on line 1 too"),
        ("\n[smid]", "line 2: unknown target 'smid'"),
        ("[simd]\nops = gem", "line 2: ops: unknown op 'gem'"),
        ("[simd]\nkernels = none", "line 2: kernels: unknown kernel"),
        ("[simd]\nisa = avx3", "line 2: isa: unknown instruction set"),
        ("[simd]\nweight = 0", "line 2: weight: '0' is not a whole number"),
        ("[simd]\ncontract = gone.ini", "line 2: contract: gone.ini"),
        ("[accepted]\na41f why", "line 2: 'a41f' is not"),
    ],
)
def test_config_error_names_the_line_and_key(kerf, text, message):
    (kerf.folder / "kerf.ini").write_text(text)
    assert f"kerf.ini: {message}" in kerf("nightly", status=2).stderr
    assert not kerf.workspace.exists()


@pytest.mark.parametrize("shard", ["0/4", "5/4", "2", "1/x", "/", "1/99999"])
def test_shard_must_be_one_of_so_many(kerf, shard):
    assert "is not I/N" in kerf("nightly", "--shard", shard, status=2).stderr
