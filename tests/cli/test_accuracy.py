"""`kerf accuracy`: every input of a kernel of one argument."""

import json
import math
import re
import signal
import struct

import pytest


def accuracy(kerf, target, kernel, *flags, contract=None, status=0):
    """Returns what it printed, and the kernel's row."""
    if contract:
        (kerf.folder / "contract.ini").write_text(contract)
        flags += ("--contract", "contract.ini")
    done = kerf("accuracy", "--target", target, "--kernel", kernel, *flags, status=status)
    return done.stdout + done.stderr, kerf.rows("SELECT * FROM accuracy ORDER BY run")[-1]


def bf16(bits):
    return struct.unpack("f", struct.pack("I", bits << 16))[0]


def test_right_kernels_get_all_inputs_and_the_others_are_named(kerf, planted):
    printed = kerf("accuracy", "--target", planted("inputs"), "--kernel", "*16*").stdout
    rows = {row["kernel"]: row for row in kerf.rows("SELECT * FROM accuracy")}
    assert {name: (row["inputs"], row["tried"], row["wrong"]) for name, row in rows.items()} == {
        name: (65536, 65536, 0) for name in ("exp_bf16", "exp_bf16_tiles", "abs_i16", "widen_bf16")
    }
    assert 0.499 < rows["exp_bf16"]["worst"] <= 0.5
    assert rows["abs_i16"]["worst"] == rows["widen_bf16"]["worst"] == 0
    assert "exp_bf16  on default: all 65,536 inputs\n    worst error 0.5 ULPs at 6.84" in printed
    assert "not run (it does not have one input): planted: add_bf16" in printed
    assert "not run (it is not element-wise): planted: softmax_bf16" in printed


def test_it_is_an_error_if_no_kernel_has_one_argument(kerf, planted):
    done = kerf("accuracy", "--target", planted("inputs"), "--op", "add,softmax", status=2)
    assert "add_bf16" in done.stderr
    assert not kerf.workspace.exists()
    assert "--target" in kerf("accuracy", status=2).stderr


@pytest.mark.parametrize(
    ("kernel", "contract", "at"),
    [
        ("exp_bf16", None, "1.336"),
        ("exp_bf16_tiles", None, "1.336"),
        ("widen_bf16", None, "1.336"),
        ("narrow_f32", None, "1.3476562"),
        ("abs_i16", None, "-12345"),
        ("exp_f32", "[exp_f32]\ninput_min = 1.25\ninput_max = 1.5", "1.3529412"),
        pytest.param("exp_f64", None, "1.9999999999999432", marks=pytest.mark.full),
    ],
)
def test_one_wrong_input_is_one_finding_that_replays(kerf, planted, kernel, contract, at):
    target = planted("inputs", "ONE_INPUT")
    printed, row = accuracy(kerf, target, kernel, contract=contract, status=1)
    assert (row["wrong"], row["tried"]) == (1, row["inputs"])
    assert kerf.rows("SELECT input FROM error_curves WHERE wrong") == [{"input": at}]
    # A tie that goes the wrong way is no further off than the others.
    assert row["input"] == at or (kernel, row["worst"]) == ("narrow_f32", 0.5)
    assert ("not exhaustive" in printed) == (kernel == "exp_f64")
    [finding] = kerf.findings()
    assert finding["kind"] == "mismatch"
    assert at in finding["smallest"]
    assert finding["elements"] == (288 if kernel.endswith("tiles") else 2)
    kerf("replay", finding["id"], status=1)


def test_the_worst_error_is_that_of_a_plain_loop(kerf, planted):
    def error(x):
        k = round(x / math.log(2))
        held = math.ldexp(1 + (x - k * math.log(2)), k)
        step = 2.0 ** (math.frexp(held)[1] - 8)
        return abs(round(held / step) * step - math.exp(x)) / 2.0 ** (
            math.frexp(math.exp(x))[1] - 8
        )

    errors = [error(x) for x in map(bf16, range(1 << 16)) if abs(x) < 80]
    target = planted("inputs", "MANY_INPUTS")
    for jobs in (1, 3):
        _, row = accuracy(kerf, target, "exp_bf16", "--jobs", jobs, status=1)
        assert row["worst"] == pytest.approx(max(errors), rel=1e-9)
        assert sum(each > 1.5 for each in errors) <= row["wrong"] <= sum(e > 0.5 for e in errors)
        assert len(kerf.findings()) == 1
    _, row = accuracy(kerf, target, "exp_bf16", contract="relative_error = 0.08")
    assert (row["wrong"], row["worst"]) == (0, pytest.approx(max(errors), rel=1e-9))
    accuracy(kerf, target, "exp_bf16", contract="relative_error = 0.06", status=1)


@pytest.mark.parametrize(("low", "high"), [(-1, 1), (0, 2), (0.9, 1.33), (-7, -0.5), (-3, 0)])
def test_only_the_inputs_of_the_contract_are_tried(kerf, planted, low, high):
    target = planted("inputs", "ONE_INPUT")
    inside = sum(low <= bf16(bits) <= high for bits in range(1 << 16))
    wrong = int(low <= 1.3359375 <= high)
    contract = f"input_min = {low}\ninput_max = {high}"
    _, row = accuracy(kerf, target, "exp_bf16", contract=contract, status=wrong)
    assert (row["inputs"], row["tried"], row["wrong"]) == (inside, inside, wrong)
    _, row = accuracy(kerf, target, "abs_i16", contract=contract)
    assert row["tried"] == math.floor(high) - math.ceil(low) + 1


def test_flushing_and_nan_count_only_where_the_contract_lacks_them(kerf, planted):
    target = planted("inputs", "FLUSHES")
    _, row = accuracy(kerf, target, "exp_bf16", status=1)
    assert row["worst"] > 100
    _, row = accuracy(kerf, target, "exp_bf16", contract="flush_to_zero = true")
    assert row["worst"] <= 0.5
    target = planted("inputs", "LOSES_NAN", path="nan.so")
    printed, row = accuracy(kerf, target, "exp_bf16", status=1)
    assert (row["wrong"], row["worst"]) == (254, math.inf)
    assert "worst error without bound at nan" in printed
    _, row = accuracy(kerf, target, "exp_bf16", contract="finite_inputs = true")
    assert row["tried"] == 65536 - 256


def test_a_crash_at_one_input_hides_none_of_its_neighbours(kerf, planted):
    _, row = accuracy(kerf, planted("inputs", "CRASHES"), "exp_bf16", status=1)
    assert (row["tried"], row["faults"], row["wrong"]) == (65536, 1, 1)
    assert {finding["kind"]: finding["smallest"] for finding in kerf.findings()} == {
        "abort": "shape=[1], input=[1.336]",
        "mismatch": "shape=[1], input=[1.34]",
    }


def test_a_hang_at_one_input_is_a_finding(kerf, planted):
    _, row = accuracy(kerf, planted("inputs", "HANGS"), "exp_bf16", "--timeout", 0.1, status=1)
    [finding] = kerf.findings()
    assert (finding["kind"], finding["smallest"]) == ("hang", "shape=[1], input=[1.336]")
    assert row["tried"] == 65536


def test_inputs_without_a_result_are_not_counted_as_tried(kerf, planted):
    printed, row = accuracy(kerf, planted("inputs", "DECLINES"), "exp_bf16", status=3)
    assert (row["tried"], row["declined"]) == (65536 - 4096, 1)
    assert "only 93.7% of its inputs" in printed
    target = planted("inputs", "READS_PAST", path="past.so")
    _, row = accuracy(kerf, target, "exp_bf16", status=1)
    assert row["tried"] == 0
    assert [finding["kind"] for finding in kerf.findings()] == ["overread"]


def test_a_run_that_is_out_of_time_does_not_pass(kerf, planted):
    printed, row = accuracy(kerf, planted("inputs"), "exp_f64", "--time", 0.2, status=3)
    assert 0 < row["tried"] < row["inputs"]
    assert "f64 is not exhaustive" in printed
    assert [run["status"] for run in kerf.rows("SELECT status FROM runs")] == ["incomplete"]
    assert "Not done\n  planted: exp_f64 was tried on only" in kerf("report").stdout
    kerf("report", "--check", status=3)


def test_a_run_that_is_interrupted_says_what_share_it_tried(kerf, planted):
    target = planted("inputs", "MANY_INPUTS")
    with kerf.start("accuracy", "--target", target, "--kernel", "exp_f32") as process:
        assert any(line.startswith("found") for line in process.stdout)
        process.send_signal(signal.SIGINT)
        printed = process.stdout.read()
    [row] = kerf.rows("SELECT * FROM accuracy")
    assert 0 < row["tried"] < row["inputs"] == 1 << 32
    assert re.search(r"only [\d.]+% of 4,294,967,296 inputs", printed)


def test_the_curve_is_in_the_report_and_outlives_a_merge(kerf, planted):
    accuracy(kerf, planted("inputs", "ONE_INPUT"), "exp_bf16", status=1)
    curve = kerf.rows("SELECT * FROM error_curves ORDER BY bin")
    assert [point["input"] for point in curve if point["wrong"]] == ["1.336"]
    inputs = [float(point["input"]) for point in curve]
    assert len(inputs) > 40
    assert inputs == sorted(inputs)
    kerf("merge", "kerf-out", "--dir", "all", status=None)
    for view in ("accuracy", "error_curves"):
        assert kerf.rows(f"SELECT * FROM {view}", "all") == kerf.rows(f"SELECT * FROM {view}")
    [shown] = json.loads(kerf("report", "--json", "--dir", "all").stdout)["accuracy"]
    assert len(shown["curve"].split(",")) == len(curve)
    assert shown["curve"] in kerf("report", "--format", "html", "--dir", "all").stdout


def test_a_check_gets_all_inputs_in_the_range_that_it_states(kerf, planted):
    printed = kerf("accuracy", "--target", planted("unary_checks")).stdout
    in_range = sum(-1 <= bf16(bits) <= 2 for bits in range(1 << 16))
    assert {row["kernel"]: row["tried"] for row in kerf.rows("SELECT * FROM accuracy")} == {
        "huge_input": 65536,
        "nan_input": 65536,
        "tiny_in_range": in_range,
        "outside_range": in_range,
        "nan_beside_range": in_range + 254,
        "in_place": 65536,
        "returned": 256,
    }
    assert re.search(r"not run \(it does not have one result for each input\).*: reduces", printed)
    assert re.search(r"not run \(it has a size that does not set .*: reads_a_part", printed)


def test_a_check_that_is_wrong_at_one_input_is_found_outside_its_default_range(kerf, planted):
    target = planted("unary_checks", "1")
    kerf("accuracy", "--target", target, status=1)
    rows = kerf.rows("SELECT * FROM accuracy WHERE wrong > 0")
    assert {row["kernel"]: (row["wrong"], row["worst"], row["input"]) for row in rows} == {
        "huge_input": (1, 4, "1.585e+29"),
        "nan_input": (1, math.inf, "nan:0xffc5"),
        "tiny_in_range": (1, 4, "3.94e-31"),
        "nan_beside_range": (1, math.inf, "nan:0xffc5"),
        "in_place": (1, 12345, "-12345"),
        "returned": (1, 10737418, "200"),
    }
    findings = kerf.findings()
    assert sorted(each["kernel"] for each in findings) == sorted(row["kernel"] for row in rows)
    for finding in findings:
        lifted = finding["kernel"] in ("huge_input", "nan_input", "tiny_in_range")
        assert json.loads(finding["case_json"]).get("all_values", False) == lifted
        kerf("replay", finding["id"], status=1)
    assert "n=1, x=[1.585e+29]" in [finding["smallest"] for finding in findings]


def test_a_contract_file_limits_the_inputs_of_a_check(kerf, planted):
    target = planted("unary_checks", "1")
    _, row = accuracy(kerf, target, "nan_input", contract="finite_inputs = true")
    assert row["tried"] == 65536 - 256
