"""A night fails while any finding fails that is not accepted."""

import json
import signal

import pytest
from scal import accept_all, build, flags, night, wait_for

TAIL = "SCALE if (n % 8 == 7) X(n - 1) += 1;"
TWO = {"one": TAIL, "two": "SCALE if (n > 4) abort();"}


def ids(kerf):
    return {finding["kernel"]: finding["id"] for finding in kerf.findings()}


def listed(kerf, name="kerf-accepted.txt"):
    lines = (kerf.folder / name).read_text().splitlines()
    return [line for line in lines if not line.startswith("#kerf-extent ")]


def test_the_same_broken_commit_fails_every_time(kerf):
    build(kerf, TAIL)
    for _ in range(3):
        assert "kerf accept" in night(kerf, "--revision", "same", status=1).stdout
        kerf("report", "--check", status=1)
    accept_all(kerf)
    kerf("report", "--check", status=0)
    night(kerf, status=0)


def test_the_night_after_one_that_was_killed_fails(kerf):
    build(kerf, TAIL)
    with kerf.start("nightly", *flags("--cases", None, "--time", 60)) as process:
        wait_for(kerf, "SELECT 1 FROM findings")
        process.send_signal(signal.SIGKILL)
    kerf("report", "--check", status=3)
    night(kerf, status=1)
    kerf("report", "--check", status=1)


def test_a_pull_request_does_not_answer_for_what_the_nights_know(kerf):
    build(kerf, {**TWO, "two": "SCALE"})
    night(kerf, status=1)
    kerf("nightly", "--pull-request", *flags(), status=0)
    kerf("report", "--check", "--dir", "kerf-out/pull-request", status=0)
    build(kerf, TWO)
    kerf("nightly", "--pull-request", *flags(), status=1)
    kerf("report", "--check", "--dir", "kerf-out/pull-request", status=1)


def test_accept_takes_only_the_ids_that_it_is_given(kerf):
    build(kerf, TWO)
    night(kerf, status=1)
    one, two = ids(kerf)["one"], ids(kerf)["two"]
    kerf("accept", one[:6].upper(), "--because", "see\nhttps://example.org/1 ")
    assert listed(kerf) == [f"{one}  see https://example.org/1"]
    night(kerf, status=1)
    accept_all(kerf)
    assert listed(kerf) == [f"{one}  see https://example.org/1", f"{two}  known"]
    night(kerf, status=0)
    assert "No finding is left" in accept_all(kerf).stdout


def test_taking_a_line_out_of_the_file_ends_the_acceptance(kerf):
    build(kerf, TAIL)
    night(kerf, status=1)
    accept_all(kerf)
    night(kerf, status=0)
    path = kerf.folder / "kerf-accepted.txt"
    path.write_text(path.read_text().partition("\n")[2])
    night(kerf, status=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_accept_keeps_the_other_lines_and_the_line_ends(kerf, encoding):
    path = kerf.folder / "kerf-accepted.txt"
    path.write_bytes("# für uns\r\n0000abcd  other".encode(encoding))
    build(kerf, TAIL)
    night(kerf, status=1)
    accept_all(kerf)
    assert listed(kerf) == ["# für uns", "0000abcd  other", f"{ids(kerf)['my_scal']}  known"]
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    night(kerf, status=0)


def test_accept_writes_to_the_file_that_the_config_names(kerf):
    build(kerf, TAIL)
    (kerf.folder / "kerf.ini").write_text("accepted = known.txt\n")
    (kerf.folder / "known.txt").touch()
    night(kerf, status=1)
    accept_all(kerf)
    assert len(listed(kerf, "known.txt")) == 1
    night(kerf, status=0)


def test_a_request_that_is_wrong_accepts_nothing(kerf):
    build(kerf, TWO)
    night(kerf, status=1)
    build(kerf, {**TWO, "two": "SCALE"})
    night(kerf, status=1)
    one, fixed = ids(kerf)["one"], ids(kerf)["two"]
    for arguments, message in [
        ([one], "--because"),
        ([one, "--because", " \n"], "--because"),
        (["--because", "x"], "give ids"),
        ([one, "--all", "--because", "x"], "give ids"),
        ([one, "ffffffff", "--because", "x"], "ffffffff"),
        ([one, fixed, "--because", "x"], "is fixed"),
        (["--kernel", "a b", "--because", "x"], "--kernel"),
    ]:
        assert message in kerf("accept", *arguments, status=2).stderr
        assert not (kerf.folder / "kerf-accepted.txt").exists()


def test_an_id_that_is_typed_into_the_file_is_as_narrow(kerf):
    build(kerf, TAIL)
    night(kerf, status=1)
    (kerf.folder / "kerf-accepted.txt").write_text(f"{ids(kerf)['my_scal']} known\n")
    night(kerf, status=0)
    build(kerf, TAIL.replace("== 7", ">= 6"))
    night(kerf, status=1)
    report = json.loads(kerf("report", "--json").stdout)
    assert [f["state"] for f in report["findings"] if not f["accepted"]] == ["new"]
