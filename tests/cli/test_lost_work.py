"""Work that was not done fails a night with 3, and work that cannot be done here does not."""

import signal
from xml.etree import ElementTree

import nights
import pytest
from scal import accept_all, build, flags, night, wait_for

DECLINES = "if (n > 2) return KERF_UNSUPPORTED; SCALE"
LOSSES = {
    "gone": {"kept": "SCALE"},
    "declines": {"kept": "SCALE", "other": DECLINES},
}


def lost(kerf):
    sql = "SELECT kernel, kind FROM work_not_done WHERE run = (SELECT max(id) FROM runs)"
    return [(row["kernel"], row["kind"]) for row in kerf.rows(sql)]


@pytest.mark.parametrize("kind", LOSSES)
def test_a_lost_kernel_fails_every_night_until_that_is_meant(kerf, kind):
    build(kerf, {"kept": "SCALE", "other": "SCALE"})
    night(kerf, status=0)
    build(kerf, LOSSES[kind])
    for _ in range(2):
        assert "not done: mine: other " in night(kerf, status=3).stderr
        assert lost(kerf) == [("other", kind)]
        assert "other " in kerf("report", "--check", status=3).stderr
    for name in ("report.txt", "report.md", "report.json", "report.html", "report.sarif"):
        text = (kerf.workspace / "reports" / name).read_text()
        assert ("other is gone" if kind == "gone" else "other declines") in text
    assert (
        ElementTree.parse(kerf.workspace / "reports" / "junit.xml").getroot().get("errors") == "1"
    )
    kerf("accept", "--kernel", "oth*", "--because", "dropped")
    night(kerf, status=0)
    (kerf.folder / "kerf-accepted.txt").unlink()
    night(kerf, status=0)


@pytest.mark.parametrize("kind", LOSSES)
def test_a_pull_request_answers_for_a_lost_kernel(kerf, kind):
    build(kerf, {"kept": "SCALE", "other": "SCALE"})
    night(kerf, status=0)
    build(kerf, LOSSES[kind])
    kerf("nightly", "--pull-request", *flags(), status=3)


def test_a_reason_for_declining_does_not_cover_declining_yet_more(kerf):
    build(kerf)
    night(kerf, status=0)
    kerf("accept", "--kernel", "my_scal", "--because", "only even sizes")
    build(kerf, "if (n % 2) return KERF_UNSUPPORTED; SCALE")
    for _ in range(2):
        night(kerf, status=0)
    build(kerf, "if (n != 2) return KERF_UNSUPPORTED; SCALE")
    night(kerf, status=3)


def test_what_stays_as_it_was_or_is_left_out_on_purpose_is_not_lost(kerf):
    build(kerf, {"kept": "SCALE", "other": DECLINES, "never": "return KERF_UNSUPPORTED;"})
    for seed, engine in enumerate(["sweep", "libfuzzer", "sweep,libfuzzer", "sweep"]):
        night(kerf, "--seed", seed, "--engine", engine, status=0)
    night(kerf, "--kernel", "kept", status=0)


def test_a_case_that_is_postponed_is_not_declined(kerf):
    build(kerf)
    night(kerf, status=0)
    build(kerf, DECLINES.replace("UNSUPPORTED", "POSTPONED"))
    night(kerf, status=0)
    [work] = kerf.rows("SELECT * FROM kernel_stats WHERE run = (SELECT max(id) FROM runs)")
    assert work["skipped"] > work["rejected"]


@pytest.mark.parametrize("command", ["run", "nightly"])
def test_a_kernel_that_passes_only_empty_cases_has_not_passed(kerf, command):
    build(kerf, {"kept": "SCALE", "empty": "if (n > 0) return KERF_UNSUPPORTED;"}, takes="n=0..")
    assert "empty passed only cases that prove" in kerf(command, *flags(), status=3).stderr
    assert lost(kerf) == [("empty", "unproved")]
    kerf("accept", "--kernel", "mine:empty", "--because", "not written yet")
    kerf(command, *flags(), status=0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_night_that_a_signal_stops_has_not_passed(kerf, number):
    build(kerf)
    with kerf.start("nightly", *flags("--cases", None, "--time", 120)) as process:
        wait_for(kerf, "SELECT 1 FROM runs WHERE cases > 0")
        process.send_signal(number)
        assert "a signal stopped the run" in process.communicate()[1]
    assert process.returncode == 3
    kerf("report", "--check", status=3)
    night(kerf, status=0)


def test_known_findings_that_use_up_max_findings_lose_the_night(kerf):
    build(kerf, {"one": "SCALE X(0) += 1;", "two": "SCALE X(0) += 1;", "kept": "SCALE"})
    night(kerf, status=1)
    limited = ["--max-findings", 2, "--cases", None, "--time", 60]
    assert "max-findings stopped the run" in night(kerf, *limited, status=3).stderr
    accept_all(kerf)
    night(kerf, "--max-findings", 2, status=0)


def test_a_hang_is_stored_before_it_is_examined(kerf):
    build(kerf, "while (n > 4) pause(); SCALE")
    slow = flags("--cases", None, "--time", 120, "--timeout", 2)
    with kerf.start("nightly", *slow) as process:
        wait_for(kerf, "SELECT 1 FROM findings")
        process.send_signal(signal.SIGKILL)
    [finding] = kerf.findings()
    assert finding["kind"] == "hang" and "before this case was minimized" in finding["needs"]
    night(kerf, "--timeout", 0.1, "--cases", 50, status=1)
    [examined] = kerf.findings()
    assert examined["id"] == finding["id"] and "n >= 5" in examined["needs"]


def test_a_hang_that_is_being_examined_when_time_ends_is_kept(kerf):
    build(kerf, "while (n > 4) pause(); SCALE")
    assert night(kerf, "--cases", None, "--time", 4, "--timeout", 2, status=None).returncode != 0
    assert [finding["kind"] for finding in kerf.findings()] == ["hang"]


@pytest.mark.parametrize("command", ["run", "nightly"])
def test_an_instruction_set_without_the_dtype_is_not_run_and_fails_nothing(kerf, command):
    target = nights.install(kerf, "lacks:wide@two")
    result = kerf(command, *nights.flags(target, "--isa", None, "--dtype", "f64"), status=0)
    assert "none of the selected kernels" in result.stdout
    assert kerf.rows("SELECT isa FROM libraries WHERE cases > 0") == [{"isa": "one"}]


def test_a_kernel_that_is_gone_from_one_instruction_set_is_lost(kerf):
    nights.night(kerf, "", "--isa", None)
    nights.night(kerf, "lacks:wide@two", "--isa", None, status=3)
    assert lost(kerf) == [("wide", "gone")]


def test_known_findings_that_are_slow_to_replay_leave_time_to_fuzz(kerf, monkeypatch):
    slow = 'if (getenv("BUSY") && n == 1) usleep(300000); SCALE X(0) += 1;'
    known = {f"known_{i}": slow for i in range(10)}
    build(kerf, {"last": "SCALE", **known})
    night(kerf, "--lane", "plain", status=1)
    accept_all(kerf)
    monkeypatch.setenv("BUSY", "1")
    kerf("run", *flags("--lane", "plain", "--cases", None, "--time", 3), status=0)
    sql = "SELECT sum(cases) AS n FROM kernel_stats WHERE run = (SELECT max(id) FROM runs)"
    assert kerf.rows(sql)[0]["n"] > 0


@pytest.mark.parametrize(
    "guard, takes",
    [
        ("if (n == 37) return KERF_UNSUPPORTED;", "n=1.."),
        ("if (n == 37) return KERF_POSTPONED;", "n=1.."),
        ("", "n=1.. where n != 37"),
    ],
)
def test_turning_away_the_case_of_a_finding_does_not_pass_the_night(kerf, guard, takes):
    fault = "SCALE if (n == 37) X(0) += 1;"
    build(kerf, fault)
    night(kerf, "--cases", 8000, status=1)
    build(kerf, guard + fault, takes=takes)
    for _ in range(2):
        assert "no longer takes the case" in night(kerf, status=3).stderr
    kerf("accept", kerf.findings()[0]["id"], "--because", "37 is not supported")
    night(kerf, status=0)


@pytest.mark.parametrize("command", [["run"], ["nightly"], ["nightly", "--pull-request"]])
def test_a_kernel_that_postpones_every_case_has_not_passed(kerf, command):
    build(kerf, {"kept": "SCALE", "later": "return KERF_POSTPONED;"})
    assert "later postponed every case" in kerf(*command, *flags(), status=3).stderr
