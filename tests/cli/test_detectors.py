"""Each detector finds a kernel that has its fault, and passes the twin that has not."""

import json

import pytest

ONE_JOB = ("--jobs", 1)


def only_finding(kerf):
    findings = kerf.findings()
    assert len(findings) == 1, [(f["kind"], f["summary"], f["smallest"]) for f in findings]
    return findings[0]


@pytest.mark.parametrize(
    "fault, op, kind, summary, smallest",
    [
        ("DROPS_TAIL", "gemm", "mismatch", "c[0,0] is 4, expected 5", "m=1 n=1 k=5"),
        ("READS_C_AT_BETA_0", "gemm", "mismatch", "c[0,0] is nan, expected 1", "c=[nan]"),
        ("MISTAKES_ROUND_STRIDE", "gemm", "mismatch", "expected 1", "a.strides=[256,1]"),
        ("NARROW_ACCUMULATOR", "dot", "mismatch", "expected", "n=1"),
        ("LOSES_LONG_TERM", "dot", "mismatch", "result is 4096, expected 4097", "n=4097"),
        ("NEEDS_ALIGNMENT", "axpy", "mismatch", "y[0] is 3, expected 2", "y.place=start+4"),
        ("WRAPS_ADDRESS", "axpy", "mismatch", "y[0] is 3, expected 2", "y.place=across_4g"),
        ("READS_PAST_X", "axpy", "overread", "reads 4 bytes past the end of x", "n=7"),
        ("READS_BEFORE_X", "axpy", "overread", "reads 4 bytes before the start of x", "n=7"),
        ("WRITES_PAST_Y", "axpy", "overwrite", "writes 4 bytes past the end of y", "n=7"),
        ("WRITES_GAP", "axpy", "overwrite", "between the elements of y", "y.strides=[2]"),
        ("CHANGES_X", "axpy", "input-modified", "changes its input x", "n=7"),
        ("NULL_POINTER", "axpy", "crash", "SIGSEGV", "n=7"),
        ("ABORTS", "axpy", "abort", "calls abort", "n=7"),
        ("EXITS", "axpy", "abort", "calls exit with status 0", "n=7"),
        ("SPINS", "axpy", "hang", "does not return", "n=7"),
        ("BLOCKS", "axpy", "hang", "does not return", "n=7"),
        ("SETS_ROUNDING", "axpy", "fp-env", "floating-point mode", "n=7"),
    ],
)
def test_fault_in_prebuilt_code_is_one_small_finding(
    kerf, planted, fault, op, kind, summary, smallest
):
    run = ("run", "--target", planted("blas", fault), "--op", op, *ONE_JOB, "--timeout", 0.2)
    cases = 500 if smallest == "n=7" else 4000  # a small size comes soon
    kerf(*run, "--cases", cases, status=1)
    finding = only_finding(kerf)
    assert finding["kind"] == kind
    assert summary in finding["summary"]
    assert smallest in finding["smallest"]
    assert kerf.rows("SELECT cases FROM runs") == [{"cases": cases}], "the run must go on"
    kerf("replay", finding["id"], "--timeout", 0.2, status=1)
    kerf("replay", finding["id"], "--target", planted("blas", path="twin.so"), status=0)


@pytest.mark.parametrize(
    "fault, kind, summary, report",
    [
        (
            "OVERFLOWS_INT",
            "sanitizer",
            "signed-integer-overflow at planted_blas.c",
            "runtime error",
        ),
        ("OVERRUNS_MALLOC", "overwrite", "past the end of its own allocation", "AddressSanitizer"),
    ],
)
def test_sanitizer_report_is_stored_with_symbols(kerf, planted, fault, kind, summary, report):
    target = planted("blas", fault, instrumented=True)
    kerf("run", "--target", target, "--op", "axpy", *ONE_JOB, "--cases", 500, status=1)
    finding = only_finding(kerf)
    assert finding["kind"] == kind
    assert summary in finding["summary"]
    assert report in finding["report"]
    assert "in cblas_saxpy" in finding["report"]
    assert "harness/" not in finding["report"]


@pytest.mark.parametrize(
    "fault, instrumented, kind, summary",
    [
        ("SKIPS_LAST", False, "unwritten", "output[0,2] is never written"),
        ("OVERRUNS_SCRATCH", False, "overwrite", "past the end of its own allocation"),
        ("READS_PAST_SCRATCH", False, "overread", "past the end of its own allocation"),
        ("READS_MORE_THAN_ALLOWED", False, "overread", "reads 12 bytes past the end of input"),
        ("READS_GAP", True, "overread", "between the elements of input"),
        ("CLEARS_OUTPUT_FIRST", False, "mismatch", "output[0,0] is 0, expected 1"),
        ("DAMAGES_WORKER", False, "crash", "damage to the worker"),
    ],
)
def test_fault_in_a_plugin_is_one_finding(kerf, planted, fault, instrumented, kind, summary):
    target = planted("plugin", fault, instrumented=instrumented)
    kerf("run", "--target", target, *ONE_JOB, "--cases", 1000, status=1)
    finding = only_finding(kerf)
    assert (finding["kind"], finding["target"]) == (kind, "planted")
    assert summary in finding["summary"]


@pytest.mark.parametrize("instrumented", [False, True])
@pytest.mark.parametrize("fixture", [("blas",), ("plugin",), ("plugin", "READS_ALLOWED_BYTES")])
def test_twin_gives_no_finding(kerf, planted, fixture, instrumented):
    kerf("run", "--target", planted(*fixture, instrumented=instrumented), *ONE_JOB, "--cases", 6000)
    assert kerf.findings() == []


def test_plain_lane_still_has_guard_pages(kerf, planted):
    target = planted("blas", "READS_PAST_X")
    kerf(
        "run",
        "--target",
        target,
        "--op",
        "axpy",
        "--lane",
        "plain",
        *ONE_JOB,
        "--cases",
        1000,
        status=1,
    )
    finding = only_finding(kerf)
    assert (finding["kind"], finding["lane"]) == ("overread", "plain")


def test_fault_that_shows_only_sometimes_is_flaky(kerf, planted):
    target = planted("blas", "SOMETIMES_WRONG")
    kerf("run", "--target", target, "--op", "axpy", *ONE_JOB, "--cases", 3000, status=1)
    assert only_finding(kerf)["state"] == "flaky"


def test_contract_file_relaxes_only_what_it_names(kerf, planted):
    target = planted("blas", "READS_PAST_X")
    run = (
        "run",
        "--target",
        target,
        "--op",
        "axpy",
        *ONE_JOB,
        "--cases",
        1000,
        "--contract",
        "c.ini",
    )
    (kerf.folder / "c.ini").write_text("[cblas_?axpy]\noverread_bytes = 4  # documented\n")
    kerf(*run, status=0)
    (kerf.folder / "c.ini").write_text("[cblas_?gemm]\noverread_bytes = 4\n")
    kerf(*run, status=1)
    assert json.loads(only_finding(kerf)["case_json"])["params"]["n"] == 7
