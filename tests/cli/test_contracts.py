"""Judged cases, the keys of a contract that allow errors, and the clauses that kerf suggests."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import scal

ROOT = Path(__file__).parents[2]
QUICK = "--jobs", 1, "--lane", "plain", "--engine", "sweep"


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    """The plugin of a file in bench/styles, by its name."""
    folder = tmp_path_factory.mktemp("styles")

    def plugin(name):
        path = folder / f"{name}.so"
        flags = ["-O2", "-ffp-contract=off", "-shared", "-fPIC", f"-I{ROOT}/include"]
        if not path.exists():
            source = ROOT / "bench" / "styles" / f"{name}.c"
            subprocess.run(["clang", *flags, source, "-lm", "-o", path], check=True)
        return path

    return plugin


def run_under(kerf, target, clauses, *flags, status):
    (kerf.folder / "contract.ini").write_text(clauses.replace(", ", "\n"))
    return kerf(
        "run", "--target", target, "--contract", "contract.ini", *QUICK, *flags, status=status
    )


@pytest.mark.parametrize(
    "file, kernel, key",
    [
        ("convolutions", "right_winograd_4_3", "normwise"),
        ("products", "right_3m", "normwise"),
        ("products", "right_fixed_point_requantizing", "codes_off"),
        ("sums", "right_kahan", "finite_inputs"),
        ("norms", "right_stated_naive_variance", "naive_variance"),
        ("functions", "right_sigmoid_from_tanh", "absolute_error"),
        ("functions", "right_rsqrt_estimate", "relative_error"),
        ("functions", "right_exp_without_special_cases", "input_max"),
    ],
)
def test_a_correct_style_is_quiet_under_the_suggested_clauses(kerf, styles, file, kernel, key):
    flags = "--kernel", kernel, "--cases", 1500
    printed = run_under(kerf, styles(file), "", *flags, "--max-findings", 1, status=1).stdout
    clauses = re.search(r"passes with +(.*)", printed)[1]
    assert key in clauses
    assert clauses in [finding["passes_with"] for finding in kerf.findings()]
    run_under(kerf, styles(file), clauses, *flags, "--seed", 2, "--dir", "again", status=0)


@pytest.mark.parametrize(
    "file, kernel",
    [
        ("convolutions", "wrong_winograd_last_tile"),
        ("products", "wrong_multiplier_of_6_bits"),
        ("functions", "wrong_silu_cut_off_early"),
        ("functions", "wrong_log1p_by_addition"),
        ("functions", "wrong_exp_at_the_end_of_its_domain"),
    ],
)
def test_a_kernel_that_breaks_its_wider_contract_still_fails(kerf, styles, file, kernel):
    flags = "--kernel", kernel, "--cases", 50_000, "--max-findings", 1
    assert ", allowed " in run_under(kerf, styles(file), "", *flags, status=1).stdout


def test_no_clause_is_suggested_for_a_lost_term(kerf, styles):
    flags = "--kernel", "wrong_chunks_overlap_by_one", "--time", 120, "--max-findings", 1
    run_under(kerf, styles("sums"), "", *flags, status=1)
    assert kerf.findings()[0]["passes_with"] == "no clause of a contract"


def test_cases_keep_inside_the_stated_inputs(kerf):
    target = scal.build(kerf, "EACH if (!(X(i) >= -2.5F && X(i) <= 7)) abort(); SCALE")
    run_under(kerf, target, "input_min = -2.5, input_max = 7", "--cases", 5000, status=0)
    run_under(kerf, target, "input_min = -2.5, input_max = 7.5", "--cases", 5000, status=1)
    [finding] = kerf.findings()
    assert kerf("replay", finding["id"], status=1)


def test_a_bound_that_accepts_a_spoiled_answer_judges_nothing(kerf):
    target = scal.build(kerf)
    printed = run_under(kerf, target, "", "--cases", 1000, "--dir", "strict", status=0).stdout
    [row] = kerf.rows("SELECT * FROM kernel_stats", "strict")
    assert row["judged"] > row["cases"] / 2 and row["largest"] > 1000
    assert f"at sizes up to {row['largest']:,}" in printed
    for format in ("text", "md"):
        assert f"{row['largest']:,}" in kerf("report", "--dir", "strict", "--format", format).stdout
    report = json.loads(kerf("report", "--dir", "strict", "--format", "json").stdout)
    assert [each["largest"] for each in report["judged"]] == [row["largest"]]

    run_under(kerf, target, "relative_error = 0.2", "--cases", 1000, status=3)
    assert kerf.rows("SELECT judged, largest FROM kernel_stats") == [{"judged": 0, "largest": 0}]


def test_each_kernel_lists_its_contract_as_a_file_would_state_it(kerf, styles):
    listed = json.loads(kerf("list", "kernels", "--target", styles("functions"), "--json").stdout)
    [text] = [each["contract"] for each in listed if "end_of_its_domain" in each["name"]]
    assert text == "ulps = 4\ninput_min = -87\ninput_max = 88.7\n"


@pytest.mark.parametrize(
    "clauses, message",
    [
        ("input_min = 3, input_max = 2", "line 2: input_max: input_min is 3 and input_max is 2"),
        ("absolute_error = -1", "absolute_error: must be a number of 0 or more"),
        ("normwise = winograd", "normwise: must be true, false or a number"),
        ("block_sizes = 1 2 3 4 5", "block_sizes: must be at most 4 sizes"),
    ],
)
def test_a_bad_value_is_named(kerf, clauses, message):
    assert message in run_under(kerf, "simd", clauses, "--cases", 1, status=2).stderr


@pytest.mark.parametrize("kernel, is_off", [("right_sum_in_bf16", True), ("right_pairwise", False)])
def test_the_error_of_a_long_sum_is_given_though_it_passes(kerf, styles, kernel, is_off):
    printed = run_under(kerf, styles("sums"), "", "--kernel", kernel, "--cases", 30_000, status=0)
    [row] = kerf.rows("SELECT long_sum_error FROM kernel_stats")
    assert (row["long_sum_error"] > 0.001) == ("long sums are up to" in printed.stdout) == is_off
