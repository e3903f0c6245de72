"""Checks on a CUDA device, against stand-ins for the driver and for PyTorch's CUDA side."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
ROOT = Path(__file__).parents[2]
STAND_IN = Path(__file__).parent / "cuda_stand_in"
DRIVER = ROOT / "build" / "tests" / "cuda" / "lib64"
WAY_OUT = "set CUDA_VISIBLE_DEVICES=-1"
pytestmark = pytest.mark.full


@pytest.fixture
def run(kerf_command, monkeypatch):
    if torch.version.cuda or not (DRIVER / "libcuda.so.1").exists():
        pytest.skip("it needs PyTorch for the CPU, and the driver that `make test-python` builds")
    monkeypatch.setenv("PYTHONPATH", f"{STAND_IN}:{ROOT / 'python'}")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(DRIVER))
    monkeypatch.setenv("STAND_IN_LOG", str(kerf_command.folder / "events"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def run(kernels, cases, status):
        flags = ("--lane", "plain", "--jobs", 1, "--kernel", kernels, "--cases", cases)
        return kerf_command("run", "--target", STAND_IN / "checks.py", *flags, status=status)

    return run


def python(folder, source):
    (folder / "script.py").write_text(source)
    command = [sys.executable, "script.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_right_kernels_are_quiet_and_the_device_is_recorded(run, kerf_command):
    assert "sm_90+cpu" in run("right*,quiet*", 500, 0).stdout
    stats = kerf_command.rows("SELECT kernel, judged FROM kernel_stats")
    assert len(stats) == 11 and all(row["judged"] > 0 for row in stats)
    assert (kerf_command.folder / "events").read_text().count("context") == 1


def test_each_fault_is_found(run, kerf_command):
    run("fault*", 100, 1)
    found = {(row["kernel"], row["summary"]) for row in kerf_command.findings()}
    for fault, summary in {
        "overread": "crashes with an illegal address on the device",
        "swallowed": "crashes with an illegal address on the device",
        "output": "writes 4 bytes past the end of its own allocation",
        "temporary": "writes 4 bytes before the start of its own allocation",
        "gap": "writes between the elements of x, at byte 4",
        "input": "changes its input x, at byte 0",
        "tail": "result[0] is never written",
    }.items():
        assert (f"fault.{fault}_f32", summary) in found
    assert "fault.tf32_f32" in dict(found)


@pytest.mark.parametrize(
    ("kernel", "variable", "words"),
    [
        ("greedy", "STAND_IN_MEMORY=500000000", "no memory to hold a tensor"),
        ("right", "STAND_IN_MEMORY=3000000", "no memory to hold a tensor"),
        ("right", "STAND_IN_NO_DEVICE=1", "CUDA_ERROR_NO_DEVICE"),
        ("right", "STAND_IN_FIXED_ALLOCATOR=1", "cannot set up the GPU (RuntimeError: Can't swap"),
        ("wants_cuda", "", 'pass device="cuda"'),
    ],
)
def test_what_is_not_the_kernels_fault_is_an_error_with_a_way_out(
    run, kerf_command, monkeypatch, kernel, variable, words
):
    if variable:
        monkeypatch.setenv(*variable.split("="))
    ran = run(f"{kernel}*", 20, None)
    assert ran.returncode > 1 and words in ran.stderr and WAY_OUT in ran.stderr, ran.stderr
    assert not (kerf_command.workspace / "db").exists() or kerf_command.findings() == []


SCRIPT = """
import pathlib, torch, kerf

def kernel(x):
    assert x.is_cuda
    return x.as_strided(x.shape, [1]).clone()

try:
    kerf.check(kernel, torch.clone, {"x": "N"}, layouts="step", cases=200, seed=1)
except kerf.Failure as failure:
    pathlib.Path("bug.txt").write_text(failure.repro)
"""


def test_repro_of_kerf_check_names_the_device_and_fails_there(run, kerf_command):
    folder = kerf_command.folder
    assert python(folder, SCRIPT).stderr == ""
    assert kerf_command.rows("SELECT DISTINCT isa FROM kernel_stats") == [{"isa": "sm_90"}]
    repro = (folder / "bug.txt").read_text()
    assert 'device="cuda"' in repro
    (folder / "bug.py").write_text(repro)
    ran = subprocess.run([sys.executable, "bug.py"], cwd=folder, capture_output=True, text=True)
    assert ran.stderr.endswith("AssertionError: nan\n"), ran.stderr


def test_cuda_is_not_asked_for_in_vain():
    import kerf

    assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"
    with pytest.raises(kerf.CheckError, match="no usable CUDA device"):
        kerf.check(torch.clone, torch.clone, {"x": "N"}, arrays="torch", device="cuda")
    with pytest.raises(kerf.CheckError, match="unknown device 'gpu'"):
        kerf.check(torch.clone, torch.clone, {"x": "N"}, arrays="torch", device="gpu")


DOTS = """
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
from kerf.checking import tf32

@triton.jit
def square(x, PRECISION: tl.constexpr):
    places = x + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)
    tl.store(places, tl.dot(tl.load(places), tl.load(places), input_precision=PRECISION))

tf32.install()
triton.knobs.runtime.launch_enter_hook = None  # with one, a launch would load the code
for dtype, precision in ("fp32", None), ("fp32", "ieee"), ("fp32", "tf32x3"), ("fp16", None):
    signature = {"x": "*" + dtype, "PRECISION": "constexpr"}
    source = triton.compiler.ASTSource(square, signature, {"PRECISION": precision})
    tf32.Launches.in_tf32 = False
    triton.compile(source, GPUTarget("cuda", 80, 32)).launch_metadata((1,), 0)
    print(tf32.Launches.in_tf32)
"""


def test_tf32_is_seen_in_what_triton_compiles_for_a_gpu(tmp_path, monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    ran = python(tmp_path, DOTS)
    assert ran.stdout.split() == ["True", "False", "False", "False"], ran.stderr
