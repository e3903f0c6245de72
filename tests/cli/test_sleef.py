"""SLEEF, as Debian 12 ships it."""

import json

import pytest
from libraries import FINDINGS, require_fault
from repros import check_passing_repro, kernels_of, run_repro


def runnable_isas(kerf):
    [target] = json.loads(kerf("list", "targets", "--target", "sleef", "--json").stdout)
    return target["isas"]


def replay(kerf, kernel, op, status, **inputs):
    dtype = "f32" if kernel.split("_")[1].endswith("f") else "f64"
    tensors = {name: {"values": [value]} for name, value in inputs.items()}
    case = {"version": 1, "target": "sleef", "kernel": kernel, "op": op, "dtype": dtype}
    text = json.dumps({**case, "params": {"shape": [1]}, "tensors": tensors})
    (kerf.folder / "case.json").write_text(text)
    kerf("replay", "case.json", "--isa", "sse2", status=status)


def test_log1pf_overflows_on_every_vector_width(kerf):
    require_fault(kerf, FINDINGS / "sleef-log1p-overflows")
    flags = ("--target", "sleef", "--op", "log1p", "--dtype", "f32", "--cases", 4000)
    kerf("run", *flags, status=1)
    [finding] = kerf.findings()
    assert (finding["kernel"], finding["got"]) == ("Sleef_log1pf_u10", "inf")
    assert 87.4 < float(finding["expected"]) < 88.8
    assert set(finding["isa"].split(",")) == set(runnable_isas(kerf))
    assert finding["library_version"].startswith("SLEEF 3.")
    kerf("repro", finding["id"], "-o", "bug.c")
    assert run_repro(kerf.folder / "bug.c").returncode == 1


def test_sine_misses_its_bound_near_large_multiples_of_pi(kerf):
    if "3.5.1" not in kerf("list", "targets", "--target", "sleef", "--json").stdout:
        pytest.skip("this is a fault of SLEEF 3.5.1")
    flags = ("--kernel", "Sleef_sin_u10", "--isa", "sse2", "--cases", 4000, "--max-findings", 1)
    kerf("run", "--target", "sleef", *flags, status=1)
    [finding] = kerf.findings()
    assert 0 < abs(float(finding["expected"])) < 1e-9


def test_each_form_of_call_is_clean_on_every_vector_width(kerf):
    kerf("run", "--target", "sleef", "--op", "frac,sinh,fmod,maximum", "--cases", 12000)
    stats = kerf.rows("SELECT kernel, isa, cases - trivial AS proved FROM kernel_stats")
    assert {row["isa"] for row in stats} == set(runnable_isas(kerf))
    assert min(row["proved"] for row in stats) > 10


@pytest.mark.parametrize(
    "kernel, op, inside, outside",
    [
        ("Sleef_sinhf_u10", "sinh", {"input": -88.5}, {"input": -89.4}),
        ("Sleef_asinh_u10", "asinh", {"input": 1e154}, {"input": 1e200}),
        ("Sleef_fmodf", "fmod", {"a": 1e30, "b": 3}, {"a": 1e30, "b": 3e-20}),
    ],
)
def test_only_what_the_manual_leaves_open_goes_unjudged(kerf, kernel, op, inside, outside):
    replay(kerf, kernel, op, 0, **inside)
    replay(kerf, kernel, op, 125, **outside)


def test_library_that_is_not_sleef_is_refused(kerf, planted):
    library = planted("blas").removeprefix("cblas:")
    error = kerf("run", "--target", "sleef", "--library", library, status=2).stderr
    assert "no function such as Sleef_sin_u10" in error


@pytest.mark.parametrize(
    "kernel, isa",
    [("Sleef_sincosf_u10.cos", "avx"), ("Sleef_fmod", "sse2"), ("Sleef_rint", "scalar")],
)
def test_repro_makes_the_same_call(kerf, kernel, isa):
    if isa not in runnable_isas(kerf):
        pytest.skip(f"this CPU lacks {isa}")
    check_passing_repro(kerf, "sleef", kernel, "--isa", isa)


@pytest.mark.full
def test_every_function_has_a_passing_repro(kerf):
    isas = runnable_isas(kerf)
    for number, kernel in enumerate(kernels_of(kerf, "sleef")):
        check_passing_repro(kerf, "sleef", kernel["name"], "--isa", isas[number % len(isas)])
