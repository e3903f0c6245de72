"""KernelBench pairs, on small problems in its format whose sizes are as large as the real ones."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

torch = pytest.importorskip("torch", "2")

from kerf.kernelbench.kinds import Designer  # noqa: E402
from kerf.kernelbench.measure import Meter  # noqa: E402
from kerf.kernelbench.models import Handling, handling_for  # noqa: E402
from kerf.kernelbench.problem import Problem  # noqa: E402
from kerf.kernelbench.shrink import find_ties, shrink  # noqa: E402
from kerf.target import CannotLoad  # noqa: E402


def model(name, forward, arguments="x", init="", parameters=""):
    return f"""\
import torch
from torch import nn
class {name}(nn.Module):
    def __init__(self, {parameters}):
        super().__init__()
{textwrap.indent(init, " " * 8)}
    def forward(self, {arguments}):
{textwrap.indent(forward, " " * 8)}
"""


def problem(forward, sizes, inputs, given="", **options):
    functions = f"def get_inputs():\n    return [{inputs}]\n"
    functions += f"def get_init_inputs():\n    return [{given}]\n"
    return f"{model('Model', forward, parameters=given, **options)}{sizes}\n{functions}"


RELU = problem("return x.relu()", "rows = 4096\nwidth = 3 * 2**17", "torch.rand(rows, width)")
LINEAR = "self.linear = nn.Linear(wide, high)"
GEMM = problem(
    "return self.linear(x)",
    "batch, wide, high = 32, 48, 24",
    "torch.rand(batch, wide)",
    "wide, high",
    init=LINEAR,
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def read(tmp_path):
    def reader(text):
        path = tmp_path / "problem.py"
        path.write_text(text)
        return Problem(path, find_ties(Meter(Problem(path, {}))))

    return reader


@pytest.fixture
def kinds(read):
    def design(text):
        meter = Meter(read(text))
        return {kind.name: kind for kind in Designer(meter, shrink(meter)).kinds()}

    return design


def test_own_sizes_keep_their_remainder_and_other_shapes_do_not(kinds):
    sizes = "n = 65536\nshape = (4095,)"
    made = kinds(problem("return x.sum(1)", sizes, "torch.rand(n, *shape, device='cuda')"))
    assert list(made) == ["own", "other_values", "other_layouts", "other_shapes"]
    assert made["own"].dims == {"n": range(64, 129, 64), "shape_0": range(1023, 2048, 1024)}
    assert [(each[0], each.step) for each in made["other_shapes"].dims.values()] == [(1, 1)] * 2
    assert (made["own"].tensors["x"].min, made["other_values"].tensors["x"].min) == (0, None)


def test_a_square_stays_square_in_own_cases_only(kinds):
    made = kinds(problem("return x", "m = 4096\nn = 4096", "torch.rand(m, n)"))
    assert made["own"].dims["m"] == made["own"].dims["n"]
    assert (made["own"].where, made["other_shapes"].where) == (["n == m"], [])


def test_shapes_follow_derived_globals_and_literals(read):
    sizes = "heads = 8\neach = 64\nwidth = heads * each + 1"
    found = read(problem("return x", sizes, "torch.randn((2, 1, width, 224, 224))"))
    assert found.shapes({"heads": 3, "each": 5, "size_2": 7, "size_224": 9}) == [[7, 1, 16, 9, 9]]


def test_shapes_follow_the_shape_of_another_input(read):
    inputs = "x := torch.rand(n, n**2 // 4), torch.randint(0, 2, x.shape), torch.rand_like(x.T)"
    found = read(problem("return x", "n = 4096", inputs, arguments="x, y, z"))
    assert found.shapes({"n": 6}) == [[6, 9], [6, 9], [9, 6]]


def test_sizes_stay_within_what_the_model_takes(kinds):
    init = "self.conv = nn.Conv2d(3, channels, window)\nself.norm = nn.GroupNorm(groups, channels)"
    sizes = "channels, groups, window, side = 32, 8, 5, 2048"
    inputs, given = "torch.rand(64, 3, side, side)", "channels, groups, window"
    made = kinds(problem("return self.norm(self.conv(x))", sizes, inputs, given, init=init))
    assert "channels" not in made["own"].dims
    assert made["other_shapes"].dims["side"][0] == 5
    assert made["other_shapes"].dims["size_3"] == range(3, 4)
    assert made["other_init"].where == ["channels % groups == 0"]


def test_sizes_that_must_be_equal_become_one(read):
    inputs = "torch.rand(n, *shape), torch.randint(0, 2, (n,)).float() * 2 - 1"
    found = read(problem("return x * y", "n = 32768\nshape = (32768,)", inputs, arguments="x, y"))
    assert found.shapes({"n": 5}) == [[5, 5], [5]]


def test_inputs_keep_the_structure_that_get_inputs_gives_them(read):
    inputs = "torch.rand(n, n).triu(), torch.randint(n, (n,)), torch.rand(n).softmax(0), 0.5"
    found = read(problem("return a", "n = 4096", inputs, arguments="a, i, p, s"))
    assert [each.is_input for each in found.draws] == [False, True, False]
    assert found.ends({"n": 3})[1] == [0, 2]
    given = [-torch.ones(3, 3), torch.arange(3), -torch.ones(3)]
    a, i, p, s = found.inputs(found.globals_at({"n": 3}), given)
    assert (a.sum(), i is given[1], p.sum(), s) == (-6, True, pytest.approx(1), 0.5)


def test_a_gigabyte_of_weights_is_shrunk(read):
    shrunk = shrink(Meter(read(GEMM.replace("32, 48, 24", "1024, 16384, 16384"))))
    assert shrunk.cost.weights <= 1 << 20
    assert shrunk.sizes["wide"] == shrunk.sizes["high"]
    assert all(size % 128 == 0 for size in shrunk.sizes.values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RELU.replace("x.relu()", "x.view(4096, 393216)"), "does not fit: x cannot be made"),
        (GEMM.replace("Linear(wide, high)", "Linear(48, 1 << 23)"), "weights at any sizes"),
        (RELU.replace("torch.rand(rows, width)", "*map(torch.rand, [2] * 9)"), "takes 1 to 8"),
        (RELU.replace("get_init_inputs", "other"), "defines no get_init_inputs"),
        (RELU.replace("rows, width)", "rows, wdith)"), "raises NameError at problem.py:"),
    ],
    ids=["input", "weights", "tensors", "function", "name"],
)
def test_a_problem_that_kerf_cannot_take_says_why(read, text, message):
    with pytest.raises(CannotLoad, match=message):
        shrink(Meter(read(text)))


@pytest.mark.parametrize(
    ("init", "forward", "handling"),
    [
        ("self.f = nn.BatchNorm1d(8)", "return self.f(x)", Handling()),
        ("self.f = nn.Dropout(0.0)", "return self.f(x)", Handling()),
        ("self.f = nn.Dropout(0.2)", "return self.f(x)", Handling(evaluates=True)),
        ("", "return x + torch.randn(8)", Handling()),
        ("self.h = torch.ones(8)", "self.h = self.h + x\nreturn self.h", Handling(resets=True)),
    ],
)
def test_a_model_stays_in_training_mode_unless_that_is_random(read, init, forward, handling):
    found = read(problem(forward, "", "torch.rand(4, 8)", init=init))
    assert handling_for(found, found.own) == handling


TRITON = """\
import triton, triton.language as tl
@triton.jit
def relu(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.maximum(tl.load(x + at, mask=at < n), 0), mask=at < n)
""" + model(
    "ModelNew",
    """\
assert x.is_cuda
x, y = x.contiguous(), torch.empty(x.shape, device="cuda")
relu[(triton.cdiv(x.numel(), 4096),)](x, y, x.numel(), BLOCK=4096)
return y""",
)
CUDA = """\
from torch.utils.cpp_extension import load_inline
try:
    load_inline("relu", "", cuda_sources="__global__ void relu() {}")
except Exception:
    pass
""" + model("ModelNew", "return x.relu()")
SMALL_RELU = RELU.replace("4096", "4").replace("3 * 2**17", "64")


def gemm(forward="return self.linear(x)", init=LINEAR, before=""):
    return before + model("ModelNew", forward, init=init, parameters="wide, high")


@pytest.fixture
def judge(kerf_command):
    def run(solution, text, status, *flags):
        (kerf_command.folder / "my solution.py").write_text(solution)
        (kerf_command.folder / "problem.py").write_text(text, "utf-8-sig", newline="\r\n")
        pair = ["--target", "my solution.py", "--reference", "problem.py"]
        return kerf_command("run", *pair, *BUDGET, *flags, status=status)

    return run


BUDGET = ["--lane", "plain", "--jobs", 1, "--cases", 100]


def verdict(kerf_command):
    return kerf_command.rows("SELECT * FROM pairs ORDER BY run")[-1]["verdict"]


def test_an_identity_fails_as_relu_and_its_finding_needs_no_flags(judge, kerf_command, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "python"))  # for the repro
    printed = judge(model("ModelNew", "return x.clone()"), SMALL_RELU, 1).stdout
    [finding] = kerf_command.findings()
    assert f"{finding['id']}  mismatch  py:my solution.py  other_values_f32" in printed
    assert "my solution.py  fails other_values  passes  mismatch" in printed
    kerf_command("replay", finding["id"], status=1)
    kerf_command("minimize", finding["id"], "-o", "case.json")
    kerf_command("repro", finding["id"], "-o", "repro.py")
    script = [sys.executable, "repro.py"]
    ran = subprocess.run(script, cwd=kerf_command.folder, capture_output=True, text=True)
    assert "AssertionError: -" in ran.stderr

    (kerf_command.folder / "my solution.py").write_text(model("ModelNew", "return x.clamp(0)"))
    assert subprocess.run(script, cwd=kerf_command.folder).returncode == 0
    kerf_command("replay", finding["id"])


@pytest.mark.full
@pytest.mark.parametrize(
    ("solution", "text", "expected"),
    [
        (gemm("return self.linear(x) * 1.01"), GEMM, "fails own"),
        (
            gemm("return self.linear(x.as_strided(x.shape, (x.shape[1], 1)))"),
            GEMM,
            "fails other_layouts",
        ),
        (gemm("return self.linear(x.reshape(32, -1))"), GEMM, "fails other_shapes"),
        (gemm("return self.linear(x)[:, :24]"), GEMM, "fails other_init"),
        # Its own copy of the sizes, and one that follows from them.
        (
            gemm(
                "return self.linear(x.reshape(total).view(batch, -1))",
                before="batch, wide = 32, 48\ntotal = batch * wide\n",
            ),
            GEMM,
            "passes",
        ),
        # The seed gives it other weights.
        (gemm(init=f"self.unused = torch.randn(3)\n{LINEAR}"), GEMM, "passes"),
        # It has changed its weights on purpose.
        (gemm("return self.linear(x / 2)", f"{LINEAR}\nself.linear.weight *= 2"), GEMM, "passes"),
        (
            model("ModelNew", "return x.reshape(-1, 64 * 1024).relu().view(x.shape)"),
            RELU.replace("4096", "16"),
            "fails other_shapes",
        ),
        (
            model("ModelNew", "return x.view(-1)"),
            problem("return x.view(-1)", "", "torch.rand(4, 8)"),
            "passes",
        ),
        (model("ModelNew", "return x.relu_()"), SMALL_RELU.replace("relu", "relu_"), "passes"),
        (model("ModelNew", "return x.relu_()"), SMALL_RELU, "fails other_values"),
    ],
    ids=[
        "own",
        "layouts",
        "shapes",
        "init",
        "globals",
        "order",
        "folded",
        "blocks",
        "view",
        "both_write",
        "one_writes",
    ],
)
def test_a_failure_is_named_for_its_kind_of_case(judge, kerf_command, solution, text, expected):
    judge(solution, text, int(expected != "passes"), "--cases", 400)
    assert verdict(kerf_command) == expected


@pytest.mark.full
@pytest.mark.parametrize(
    ("weights", "expected"),
    [(", self.norm.weight, self.norm.bias", "passes"), ("", "fails other_values")],
)
def test_the_scale_and_shift_of_a_norm_must_be_used(judge, kerf_command, weights, expected):
    init = "self.norm = nn.LayerNorm(8)"
    text = problem("return self.norm(x)", "", "torch.rand(4, 8)", init=init)
    solution = model("ModelNew", f"return torch.layer_norm(x, [8]{weights})", init=init)
    judge(solution, text, int(expected != "passes"))
    assert verdict(kerf_command) == expected


@pytest.mark.full
def test_sizes_too_large_to_keep_are_not_blamed_on_the_solution(judge, kerf_command):
    solution = model("ModelNew", "return x.view(4096, 393216).relu()")
    assert "seems to need rows = 4096, width = 393216" in judge(solution, RELU, 3).stderr
    assert verdict(kerf_command) == "fails other_shapes"


@pytest.mark.full
def test_a_folder_gives_a_table_and_json(kerf_command):
    pytest.importorskip("triton")
    files = {
        "problems/level1/19_ReLU.py": RELU,
        "problems/level2/19_Gemm.py": GEMM,
        "runs/common.py": "BLOCK = 64\n",
        "runs/level1/19_ReLU.py": TRITON,
        "runs/level_1_problem_19_sample_0_kernel.py": TRITON.replace(", mask=at < n", ""),
        "runs/level_1_problem_19_sample_1_kernel.py": CUDA,
        "runs/level_2_problem_19_sample_0_kernel.py": "class ModelNew(",
    }
    for name, text in files.items():
        (kerf_command.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (kerf_command.folder / name).write_text(text)
    ran = kerf_command("run", "--target", "runs", "--reference", "problems", *BUDGET, status=3)
    pairs = json.loads(kerf_command("report", "--json").stdout)["pairs"]
    verdicts = ["passes", "fails other_shapes", "not run", "not run"]
    assert [each["verdict"] for each in pairs] == verdicts
    assert pairs[1]["own"] == "passes"
    assert "compiles CUDA with load_inline" in pairs[2]["reason"]
    assert "SyntaxError" in pairs[3]["reason"]
    assert pairs[3]["problem"].endswith("19_Gemm.py")
    assert "level_1_problem_19_sample_0_kernel.py  fails other_shapes  passes" in ran.stdout


def test_cuda_sources_are_work_that_is_not_done(judge, kerf_command):
    assert "compiles CUDA with load_inline" in judge(CUDA, RELU, 3).stderr
    assert (verdict(kerf_command), kerf_command.findings()) == ("not run", [])


@pytest.mark.full
def test_a_night_takes_a_pair_from_its_config(kerf_command):
    (folder := kerf_command.folder / "ci").mkdir()
    (folder / "new.py").write_text(model("ModelNew", "return x.clone()"))
    (folder / "relu.py").write_text(SMALL_RELU)
    (folder / "kerf.ini").write_text("seed = 1\nengines = sweep\n[new.py]\nreference = relu.py\n")
    kerf_command("nightly", "--config", "ci/kerf.ini", *BUDGET, status=1)
    assert verdict(kerf_command) == "fails other_values"


@pytest.mark.full
def test_solutions_of_one_name_have_findings_of_their_own(kerf_command):
    (kerf_command.folder / "relu.py").write_text(SMALL_RELU)
    for name in "ab":
        (folder := kerf_command.folder / "runs" / name).mkdir(parents=True)
        (folder / "new.py").write_text(model("ModelNew", "return x.clone()"))
    flags = ["--target", "runs", "--reference", "relu.py", "--kernel", "other_values*"]
    kerf_command("run", *flags, *BUDGET, status=1)
    targets = sorted(each["target"] for each in kerf_command.findings())
    assert targets == ["py:runs/a/new.py", "py:runs/b/new.py"]
