import pytest

RUN = ("run", "--op", "gemm", "--cases", 1000)


def test_accepted_finding_stays_visible_and_hides_no_other(kerf, planted):
    kerf(*RUN, "--target", planted("blas", "DROPS_TAIL"), "--dir", "first", status=1)
    [known] = [finding["id"] for finding in kerf.findings("first")]
    reason = "see https://example.org/bugs#1"
    text = f"# ours\r\n\r\n{known.upper()}  {reason}\r\n"
    (kerf.folder / "kerf-accepted.txt").write_bytes(text.encode("utf-8-sig"))

    output = kerf(*RUN, "--target", planted("blas", "DROPS_TAIL"), status=0).stdout
    assert reason in output
    assert "has not come up" not in output

    kerf(*RUN, "--target", planted("blas", "DROPS_TAIL", "FORGETS_TRANSPOSE"), status=1)
    accepted = {finding["id"] == known: finding["accepted"] for finding in kerf.findings()}
    assert accepted == {True: 1, False: 0}

    assert f"kerf-accepted.txt:3: {known}" in kerf(*RUN, "--target", planted("blas")).stdout


@pytest.mark.parametrize(
    "text, message",
    [
        ("a41f why", "line 1: 'a41f' is not"),
        ("\na41f09c2", "line 2: say after"),
        ("a41f09c2 a\ra41f09c2 b", "line 2: a41f09c2 is given twice"),
    ],
)
def test_malformed_file_is_bad_input(kerf, text, message):
    (kerf.folder / "ok.txt").write_text(text)
    assert f"ok.txt: {message}" in kerf("run", "--accepted", "ok.txt", status=2).stderr
    assert not kerf.workspace.exists()
