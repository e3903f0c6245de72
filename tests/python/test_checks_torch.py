"""kerf.check on PyTorch and on Triton."""

import ctypes
import functools
import os
import subprocess
import sys
from pathlib import Path

import kerf
import pytest

torch = pytest.importorskip("torch")
F = torch.nn.functional
ROOT = Path(__file__).parents[2]
check = functools.partial(kerf.check, cases=400, seed=1, arrays="torch")
needs_attention = pytest.mark.skipif(torch.__version__ < "2", reason="it needs PyTorch 2")
pytestmark = [pytest.mark.full, pytest.mark.usefixtures("in_scratch_folder")]


def failure_of(*arguments, **options):
    with pytest.raises(kerf.Failure) as caught:
        check(*arguments, **{"cases": 5000} | options)
    return caught.value


def run_repro(failure):
    Path("bug.py").write_text(failure.repro)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    ran = subprocess.run(
        [sys.executable, "bug.py"], env=environment, capture_output=True, text=True
    )
    return ran.stderr.strip().splitlines()[-1] if ran.returncode else None


class Gate(torch.autograd.Function):
    @staticmethod
    def forward(context, a, g, fault):
        context.save_for_backward(a, g)
        context.fault = fault
        return (a.float() * torch.sigmoid(a.float()) * g.float()).to(a.dtype)

    @staticmethod
    def backward(context, incoming):
        a, g = (each.float() for each in context.saved_tensors)
        if context.fault == "broadcast" and incoming.stride(-1) == 0:
            incoming = incoming * (torch.arange(incoming.shape[-1]) == 0)
        s, dtype = torch.sigmoid(a), incoming.dtype
        slope = s if context.fault == "formula" else s * (1 + a * (1 - s))
        gradients = (incoming * g * slope).to(dtype), (incoming * (a * s)).to(dtype), None
        if context.fault == "overwrites" and incoming.is_contiguous():
            incoming.zero_()
        return gradients


@pytest.mark.parametrize("fault", [None, "formula", "broadcast"])
def test_gradients_are_held_against_autograd(fault):
    arguments = lambda a, g: Gate.apply(a, g, fault), lambda a, g: F.silu(a) * g
    options = {"shapes": {"a": "B H", "g": "B H"}, "dtypes": "f32 bf16", "backward": True}
    if not fault:
        assert check(*arguments, **options).cases > 200
        return
    if fault == "broadcast":
        check(*arguments, **options | {"backward": "contiguous"})
    failure = failure_of(*arguments, **options)
    assert failure.kind == "mismatch" and ".grad[" in str(failure)
    assert len(failure.repro.splitlines()) <= 15 and "AssertionError" in run_repro(failure)


def test_incoming_gradient_must_stay_unless_the_check_allows():
    arguments = lambda a, g: Gate.apply(a, g, "overwrites"), lambda a, g: F.silu(a) * g
    options = {"shapes": {"a": "H", "g": "H"}, "backward": True}
    check(*arguments, **options, inplace="grad")
    assert failure_of(*arguments, **options).kind == "input-modified"


def attention(q, k, v):
    return F.scaled_dot_product_attention(q.float(), k.float(), v.float())


def rms_norm(x, w):
    return (x.float() * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * w


def gelu_by_sigmoid(x):
    y = x.float()
    return (y * torch.sigmoid(2 * 0.7978845608028654 * (y + 0.044715 * y**3))).to(x.dtype)


RIGHT = {
    "norm": (
        lambda x, w: (x.double() / (x.double().square().mean(-1, True) + 1e-6).sqrt() * w).to(
            x.dtype
        ),
        rms_norm,
        {"x": "B H", "w": "H"},
    ),
    "gelu": (gelu_by_sigmoid, lambda x: F.gelu(x, approximate="tanh"), {"x": "N"}),
    "loss": (
        lambda x, t: (x.float().logsumexp(-1) - x.gather(1, t[:, None])[:, 0]).mean().to(x.dtype),
        F.cross_entropy,
        {"x": "B V", "t": kerf.Index("B", below="V")},
    ),
    "attention": (
        lambda q, k, v: F.scaled_dot_product_attention(q[None], k[None], v[None])[0],
        attention,
        {"q": "H T D", "k": "H S D", "v": "H S D"},
    ),
}


@needs_attention
@pytest.mark.parametrize("name", RIGHT)
def test_other_ways_to_compute_the_same_pass(name):
    layouts = "contiguous" if name == "attention" else None
    assert check(*RIGHT[name], dtypes="f32 bf16", backward=True, layouts=layouts).cases > 150


@needs_attention
def test_kernels_that_round_as_gpu_kernels_do_are_quiet(kerf_command):
    target = Path(__file__).with_name("styles.py")
    kerf_command("run", "--target", target, "--lane", "plain", "--cases", 27 * 60)


@pytest.mark.parametrize("extra, kind", [(0, None), (1, "overwrite"), (-1, "unwritten")])
def test_what_the_kernel_allocates_is_guarded_and_poisoned(extra, kind):
    def copy(x):
        out, source = torch.empty(x.shape), torch.cat([x, x])
        ctypes.memmove(out.data_ptr(), source.data_ptr(), 4 * (len(x) + extra))
        return out

    if not kind:
        check(copy, torch.clone, {"x": "N"})
        return
    failure = failure_of(copy, torch.clone, {"x": "N"})
    assert failure.kind == kind and run_repro(failure)


class Halved(torch.nn.Linear):
    """Right, but for the gradient of its bias."""

    def forward(self, x):
        return F.linear(x, self.weight, self.bias / 2 + self.bias.detach() / 2)


def test_modules_are_converted_and_the_gradients_of_their_weights_count():
    reference, halved = torch.nn.Linear(6, 4), Halved(6, 4)
    halved.load_state_dict(reference.state_dict())
    options = {"like": (torch.ones(3, 6),), "dtypes": "f32 f64"}
    check(halved, reference, **options)
    assert "module.bias.grad" in str(failure_of(halved, reference, **options, backward=True))


def test_reference_that_takes_one_dtype_still_gives_a_tolerance():
    def only_f32(x):
        return torch.from_numpy(x.numpy().view("f").sum(-1))

    check(lambda x: x.flip(-1).sum(-1), only_f32, {"x": "B N"})
    assert failure_of(lambda x: x[:, :64].sum(-1), only_f32, {"x": "B N"}).kind == "mismatch"


@pytest.fixture
def triton_checks(kerf_command):
    pytest.importorskip("triton")
    flags = ("--target", Path(__file__).with_name("triton_checks.py"), "--lane", "plain")
    return functools.partial(kerf_command, "run", *flags, "--jobs", 1)


def test_stray_access_to_the_incoming_gradient_is_named(triton_checks):
    flags = ("--kernel", "swiglu.contiguous_gradient_f32", "--cases", 100)
    assert "past the end of the incoming gradient" in triton_checks(*flags, status=1).stdout


def test_config_of_an_autotuned_kernel_is_part_of_the_case(triton_checks):
    output = triton_checks("--kernel", "matmul.tail_f32", "--cases", 200, status=1).stdout
    assert "autotune=1 M=1 K=17 N=1" in output and "  M=1 K=33 N=1" in output


def test_right_triton_kernels_are_quiet(triton_checks):
    triton_checks("--kernel", "*.right_*", "--cases", 18 * 25)


@pytest.mark.parametrize("fault, words", [("load_mask", "tl.load"), ("store_mask", "tl.store")])
def test_stray_access_in_triton_names_its_line(triton_checks, fault, words):
    flags = ("--kernel", f"softmax.{fault}_f32", "--cases", 200, "--max-findings", 1)
    output = triton_checks(*flags, status=1).stdout
    number = int(output.partition(f"{words} at triton_kernels.py:")[2].split()[0])
    source = Path(__file__).with_name("triton_kernels.py").read_text().splitlines()
    assert words in source[number - 1]
