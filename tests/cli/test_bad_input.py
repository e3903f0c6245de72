"""Bad input exits 2 with its cause, and leaves no workspace behind."""

import json

import pytest

CASE = {"version": 1, "op": "gemm", "dtype": "f32", "params": {"m": 2, "n": 3, "k": 1}}


def refused(kerf, *arguments):
    result = kerf(*arguments, status=2)
    assert not kerf.workspace.exists()
    return result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("rnu", "did you mean 'run'"),
        ("run --tiem 5", "did you mean '--time'"),
        ("run --time", "--time needs a value"),
        ("run --time soon", "such as 90, 90s"),
        ("run --time 0", "above 0"),
        ("run --cases 1e3", "whole number"),
        ("run --jobs 0", "whole number in 1.."),
        ("run --seed -1", "whole number"),
        ("run blis", "unexpected 'blis'"),
        ("run --target blsi", "did you mean 'blis'"),
        ("run --target cblas", "cblas:PATH"),
        ("run --op gem", "did you mean 'gemm'"),
        ("run --dtype fp32", "did you mean 'f32'"),
        ("run --engine libfuzz", "did you mean 'libfuzzer'"),
        ("run --lane asna", "did you mean 'asan'"),
        ("run --target blis --kernel sgemm", "did you mean 'cblas_sgemm'"),
        ("run --target blis --isa haswel", "did you mean 'haswell'"),
        ("run --library x.so", "exactly one --target"),
        ("run --target cblas:./missing.so", "missing.so"),
        ("run --contract missing.ini", "missing.ini"),
        ("list opz", "did you mean 'ops'"),
        ("list", "usage"),
        ("show 1234", "no workspace"),
        ("report --format jsno", "did you mean 'json'"),
        ("replay missing.json", "missing.json"),
    ],
)
def test_command_line(kerf, arguments, message):
    assert message in refused(kerf, *arguments.split())


@pytest.mark.parametrize("target", ["./notes.txt", "cblas:./notes.txt", "blis:./notes.txt"])
def test_file_that_is_no_library(kerf, target):
    (kerf.folder / "notes.txt").write_text("not a library\n" * 20)
    assert "notes.txt" in refused(kerf, "run", "--target", target)


def test_library_of_the_wrong_sort(kerf, planted):
    assert "CBLAS functions" in refused(kerf, "run", "--target", "cblas:libm.so.6")
    path = planted("blas").removeprefix("cblas:")
    assert f"write cblas:{path}" in refused(kerf, "run", "--target", path)


@pytest.mark.parametrize(
    "fault, message",
    [
        ("WRONG_ABI", "plugin ABI 3"),
        ("WRONG_LIMITS", "did you mean 'rank'"),
        ("CRASHES_ON_OPENING", "died"),
    ],
)
def test_plugin_that_does_not_load(kerf, planted, fault, message):
    target = planted("plugin", fault)
    assert message in refused(kerf, "run", "--target", target)
    # Beside one that loads, it is work not done, and the other still runs.
    kerf("run", "--target", target, "--target", planted("blas"), "--cases", 300, status=3)
    assert kerf.rows("SELECT status, cases FROM runs") == [{"status": "incomplete", "cases": 300}]


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 2}, "upgrade kerf"),
        ({"op": "gemn"}, "did you mean 'gemm'"),
        ({"dtype": "bool"}, "gemm is not defined for bool"),
        ({"parms": {}}, "did you mean 'params'"),
        ({"params": {"m": 2, "n": 3}}, "params.k: missing"),
        ({"params": {"m": -1, "n": 3, "k": 1}}, "params.m: -1 is out of range"),
        ({"params": {"m": 1.5, "n": 3, "k": 1}}, "params.m: must be an integer"),
        ({"params": {"m": 10**6, "n": 10**6, "k": 10**6}}, "past the limits"),
        ({"params": {"m": 1, "n": 1, "k": 1, "layout": "rows"}}, "params.layout"),
        ({"tensors": {"a": {"shape": [9, 9]}}}, "tensors.a: shape: the params give [2,1]"),
        ({"tensors": {"c": {"strides": [2, 1]}}}, "tensors.c: strides"),
        ({"tensors": {"c": {"strides": [0, 1]}}}, "tensors.c.strides"),
        ({"tensors": {"a": {"values": [1]}}}, "list of 2 numbers"),
        ({"tensors": {"a": {"values": [1, 1e39]}}}, "too large for f32"),
        ({"tensors": {"a": {"fill": "random"}}}, "tensors.a: fill"),
    ],
)
def test_malformed_case(kerf, change, message):
    (kerf.folder / "case.json").write_text(json.dumps({**CASE, **change}))
    error = refused(kerf, "replay", "case.json", "--target", "blis")
    assert "case.json" in error
    assert message in error


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"", "neither case JSON nor kerf's bytes"),
        (b"\x00\x01\x02\x03" * 9, "neither case JSON nor kerf's bytes"),
        (b'{"version": 1,\n "op": "gemm",,}', "line 2"),
        (b'{"a":' + b"[" * 100000, "not valid JSON"),
        (b"\x89KRF\x01o\x04ge", "byte 5: the file is cut short"),
        (b"\x89KRF\x07", "version 7"),
        (b" " * (1 << 21), "larger than the limit"),
    ],
    ids=range(7),
)
def test_file_that_is_no_case(kerf, contents, message):
    (kerf.folder / "case").write_bytes(contents)
    assert message in refused(kerf, "replay", "case")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_case_reads_the_same_however_it_was_saved(kerf, planted, encoding):
    text = json.dumps(CASE, indent=2).replace("\n", "\r\n") + "\r\n\r\n"
    (kerf.folder / "it's a case.json").write_bytes(text.encode(encoding))
    assert "m=2 n=3 k=1" in kerf("replay", "it's a case.json", "--target", planted("blas")).stdout


def test_utf16_without_a_byte_order_mark_is_refused_with_the_fix(kerf):
    (kerf.folder / "case").write_bytes(json.dumps(CASE).encode("utf-16-le"))
    assert "save it as UTF-8" in refused(kerf, "replay", "case")


@pytest.mark.parametrize(
    "text, message",
    [
        ("\noverread = 4", "line 2: unknown key 'overread'; did you mean 'overread_bytes'"),
        ("alignment = 24", "line 1: alignment: must be a power of two"),
        ("flush_to_zero", "line 1: write 'key = value'"),
    ],
)
def test_malformed_contract(kerf, text, message):
    (kerf.folder / "c.ini").write_text(text)
    assert f"c.ini: {message}" in refused(kerf, "run", "--contract", "c.ini")


def test_case_file_cannot_make_kerf_load_a_path(kerf, planted):
    (kerf.folder / "case.json").write_text(json.dumps({**CASE, "target": "./libplugin.so"}))
    planted("plugin")
    assert "--target" in refused(kerf, "replay", "case.json")
