"""kerf.check on a real GPU. `make test-gpu` runs these, in a Python that has PyTorch and Triton."""

import functools
import importlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import kerf
import pytest

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
tl = triton.language
ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests" / "python"))
kernels = importlib.import_module("triton_kernels")
check = functools.partial(kerf.check, cases=150, seed=1, arrays="torch")
pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device"),
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def place_of_run():
    with closing(sqlite3.connect("kerf-out/db/kerf.sqlite")) as db:
        return db.execute("SELECT isa FROM kernel_stats").fetchone()[0]


def test_swiglu_is_quiet_forward_and_backward():
    shapes = {"a": "B H", "g": "B H"}
    check(kernels.swiglu, kernels.swiglu_reference, shapes, dtypes="f32 f16", backward=True)
    assert place_of_run() == "sm_{}{}".format(*torch.cuda.get_device_capability())


@triton.jit
def square_kernel(x, y):
    places = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)
    tl.store(y + places, tl.dot(tl.load(x + places), tl.load(x + places)))


def test_tf32_is_no_finding():
    def square(x):
        square_kernel[(1,)](x, y := torch.empty_like(x))
        return y

    assert check(square, lambda x: x @ x, {"x": "32 32"}, layouts="contiguous").cases > 0


@pytest.mark.parametrize(
    ("fault", "kinds"),
    [("load_mask", ["crash"]), ("store_mask", ["overwrite", "crash", "mismatch"])],
)
def test_missing_mask_is_found_and_spoils_no_later_check(fault, kinds):
    kernel = functools.partial(kernels.softmax, fault=fault)
    shapes, dims = {"x": "1 N"}, {"N": range(1, 9)}
    with pytest.raises(kerf.Failure) as caught:
        check(kernel, kernels.softmax_reference, shapes, dims=dims, layouts="contiguous")
    assert caught.value.kind in kinds and 'device="cuda"' in caught.value.repro
    check(kernels.softmax, kernels.softmax_reference, shapes, dims=dims)


def test_unwritten_output_is_found():
    with pytest.raises(kerf.Failure) as caught:
        check(lambda x: torch.empty(x.shape, device=x.device), torch.clone, {"x": "N"})
    assert caught.value.kind == "unwritten"


def test_wrong_result_has_a_repro():
    with pytest.raises(kerf.Failure) as caught:
        check(torch.abs, torch.relu, {"x": "N"})
    Path("bug.py").write_text(caught.value.repro)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    ran = subprocess.run([sys.executable, "bug.py"], env=environment, capture_output=True)
    assert ran.stderr.splitlines()[-1].startswith(b"AssertionError")


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_reference_may_capture_tensors_on_either_device(device):
    weight = torch.randn(24, 8, device=device)
    there = weight.cuda()
    assert check(lambda x: (there.T @ x.T).T, lambda x: x @ weight, {"x": "B 24"}).cases > 0


def test_module_is_moved_to_the_device():
    module = torch.nn.Sequential(torch.nn.Conv1d(4, 6, 3), torch.nn.GELU())
    check(module, module, {"x": "B 4 T+2"}, backward=True)
    assert place_of_run().startswith("sm_") and module[0].weight.is_cpu


def test_kernel_for_the_cpu_stays_there():
    def negate(x):
        return torch.from_numpy(-x.numpy())

    with pytest.raises(kerf.CheckError, match='pass device="cpu"'):
        check(negate, torch.neg, {"x": "N"}, dir="elsewhere")
    check(negate, torch.neg, {"x": "N"}, device="cpu")
    assert place_of_run() == "default"


def test_running_out_of_memory_is_no_finding():
    with pytest.raises(kerf.CheckError, match="no memory"):
        check(lambda x: x + torch.empty(1 << 40, device=x.device)[0], torch.clone, {"x": "N"})
