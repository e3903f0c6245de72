"""Triton kernels on the CPU, held against PyTorch, and each fault beside a twin without it."""

import itertools
import math
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import kerf
import pytest
from kerf import faults, triton_cpu

np = pytest.importorskip("numpy")
torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
if not triton_cpu.wanted():
    pytest.skip("there is a GPU", allow_module_level=True)
triton_cpu.install(pretend=False)

import triton.language as tl  # noqa: E402
import triton_kernels as kernels  # noqa: E402
from triton.language.extra import libdevice  # noqa: E402, F401 (for `evaluate`)

SERIAL = itertools.count()
FLOATS = [torch.float32, torch.float16, torch.bfloat16]
SHAPES = {
    "softmax": [(5, 70)],
    "layer_norm": [(3, 100), (100,), (100,)],
    "matmul": [(40, 70), (70, 50)],
    "rope": [(2, 9, 20), (9, 10), (9, 10)],
    "attention": [(2, 40, 24), (2, 70, 24), (2, 70, 24)],
    "swiglu": [(5, 700), (5, 700)],
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def allowed(monkeypatch):
    """As in a worker. Holds the seconds that the runner has asked for."""
    seconds = []
    monkeypatch.setattr("kerf.triton_cpu.launch.Overtime.owed", 0.0)
    monkeypatch.setattr(faults, "allow_seconds", seconds.append)
    return seconds


def with_gaps(x):
    """A copy as kerf makes its inputs: strided, in a storage that just fits it."""
    wide = torch.full((*x.shape[:-1], 2 * x.shape[-1]), math.nan, dtype=x.dtype)
    return torch.from_dlpack(wide[..., ::2].copy_(x).__dlpack__())


def same(got, expected):
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)


def line_of(text, module=sys.modules[__name__]):
    lines = Path(module.__file__).read_text().splitlines()
    number = next(i for i, line in enumerate(lines, 1) if line.endswith(text))
    return f"{Path(module.__file__).name}:{number}"


@triton.jit
def apply_kernel(out, x, y, FUNCTION: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(out + i, FUNCTION(tl.load(x + i), tl.load(y + i)))


@pytest.fixture
def evaluate(tmp_path):
    """Evaluates a Triton expression of the blocks x and y."""

    def run(expression, x, y=None, dtype=None):
        path = tmp_path / f"kernel{len(list(tmp_path.iterdir()))}.py"
        name = f"function{next(SERIAL)}"  # some versions of Triton tell arguments by their names
        path.write_text(f"@triton.jit\ndef {name}(x, y):\n    return {expression}\n")
        names = dict(globals())
        exec(compile(path.read_text(), path, "exec"), names)
        out = torch.empty(len(x), dtype=dtype or x.dtype)
        apply_kernel[(1,)](out, x, x if y is None else y, names[name], len(x))
        return out

    return run


def floats(dtype, n=256):
    x = torch.randn(n) * 10.0 ** torch.randint(-6, 5, (n,))
    x[:6] = torch.tensor([0.0, -0.0, math.inf, -math.inf, math.nan, 1.0])
    return x[torch.randperm(n)].to(dtype)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", SHAPES)
def test_ordinary_kernels_match_pytorch_on_strided_inputs(name, dtype):
    inputs = [with_gaps(torch.randn(shape).to(dtype)) for shape in SHAPES[name]]
    expected = getattr(kernels, f"{name}_reference")(*(x.double() for x in inputs))
    torch.testing.assert_close(getattr(kernels, name)(*inputs), expected.to(dtype))


@pytest.mark.parametrize(
    ("name", "fault"),
    [(name, fault) for name in SHAPES for fault in kernels.FAULTS[name] if "gradient" not in fault],
)
def test_each_planted_fault_shows(name, fault):
    inputs = [with_gaps(torch.randn(shape)) for shape in SHAPES[name]]
    inputs[0] += 1000 if fault == "one_pass_variance" else 0
    expected = getattr(kernels, f"{name}_reference")(*inputs)
    torch.testing.assert_close(getattr(kernels, name)(*inputs), expected, rtol=1e-3, atol=1e-3)
    strays = "mask" in fault or fault == "contiguous"
    with pytest.raises(faults.StrayAccess if strays else AssertionError):
        got = getattr(kernels, name)(*inputs, fault=fault)
        torch.testing.assert_close(got, expected, rtol=1e-3, atol=1e-3)


def test_a_fault_in_a_backward_pass_comes_through_autograd():
    a, g = torch.randn(2, 5, 9, requires_grad=True)
    incoming = torch.randn(9).expand(5, 9)
    expected = torch.autograd.grad(kernels.swiglu_reference(a, g), (a, g), incoming)
    torch.testing.assert_close(
        torch.autograd.grad(kernels.swiglu(a, g), (a, g), incoming), expected
    )
    with pytest.raises(faults.StrayAccess, match="reads 144 bytes past the end of dy"):
        torch.autograd.grad(kernels.swiglu(a, g, "contiguous_gradient"), (a, g), incoming)


@pytest.mark.parametrize("dtype", [*FLOATS, torch.float64], ids=str)
def test_floating_point_arithmetic_rounds_as_pytorch_does(evaluate, dtype):
    x, y = floats(dtype), floats(dtype)
    same(evaluate("(x + y) * x - y", x, y), (x + y) * x - y)
    same(evaluate("x / y", x, y), x / y)
    same(evaluate("tl.where(x != y, -tl.abs(x), 1.5)", x, y), torch.where(x != y, -x.abs(), 1.5))
    same(evaluate("tl.maximum(x, y)", x, y), torch.fmax(x, y))
    same(evaluate("tl.minimum(x, y, tl.PropagateNan.ALL)", x, y), torch.minimum(x, y))
    same(evaluate("(x < y) | (x == 1)", x, y, torch.bool), (x < y) | (x == 1))


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_casts_round_to_nearest_even(evaluate, name):
    dtype = getattr(torch, name)
    every = torch.arange(256**dtype.itemsize).to(torch.uint8 if "8" in name else torch.int16)
    values = every.view(dtype).float()
    same(evaluate("x", every.view(dtype), dtype=torch.float32), values)
    ties = ((values.double() + values.roll(1)) / 2).float().nan_to_num(math.nan, 0, 0)
    for x in (ties, ties.nextafter(2 * ties), ties.nextafter(ties / 2)):
        same(evaluate("x", x, dtype=dtype).float(), x.to(dtype).float())


def test_casts_saturate_and_can_round_toward_zero(evaluate):
    x = torch.tensor([1e10, -1e10, math.nan, -1.99999])
    assert evaluate("x", x, dtype=torch.int32).tolist() == [2**31 - 1, -(2**31), 0, -1]
    assert evaluate("x", x, dtype=torch.float8_e4m3fn).float()[:2].tolist() == [448, -448]
    assert evaluate("x.to(tl.bfloat16, 'rtz')", x)[3] == -2 + 2**-7


def test_integers_wrap_and_divide_as_in_c(evaluate):
    x, y = torch.randint(-(2**31), 2**31, (2, 64), dtype=torch.int32)
    y //= 1000
    same(evaluate("x * y + x", x, y), x * y + x)
    same(evaluate("x // y", x, y), x.div(y, rounding_mode="trunc"))
    same(evaluate("x % y", x, y), x.fmod(y))
    same(evaluate("(x >> 3) ^ (y << 20)", x, y), (x >> 3) ^ (y << 20))
    a, b = x.long() % 2**32, y.long() % 2**32
    u, v = "x.to(tl.uint32)", "y.to(tl.uint32)"
    same(evaluate(f"({u} >> 3) + {u} // {v}", x, y, torch.int64), (a >> 3) + a // b)
    same(evaluate(f"{u} < {v}", x, y, torch.bool), a < b)
    high = [i * j >> 32 for i, j in zip(a.tolist(), b.tolist(), strict=True)]
    assert evaluate(f"tl.umulhi({u}, {v})", x, y, torch.int64).tolist() == high


@triton.jit
def scalars_kernel(out, n, scale):
    for i in range(n - 1, n):
        tl.store(out, i * 65536)
        tl.store(out + 1, (-i) // 2)
    tl.store(out + 2, scale)


def test_scalars_and_loop_variables_have_the_compilers_types():
    out = torch.empty(3, dtype=torch.float64)
    scalars_kernel[(1,)](out, 65538, 0.1)
    assert out.tolist() == [65536, -32768, float(np.float32(0.1))]


@triton.jit
def affine(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def larger(a, b):
    if a > b:
        return a
    return b


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_reductions_and_scans(evaluate, dtype):
    x = torch.randint(-3, 4, (64,)).to(dtype)
    same(evaluate("tl.sum(x) + tl.max(x) * x", x), x.sum() + x.max() * x)
    same(evaluate("tl.argmin(x, 0) + 0 * x", x), x.argmin().to(dtype).expand(64))
    same(evaluate("tl.reduce(x, 0, larger) - x", x), x.max() - x)
    same(evaluate("tl.cumsum(x, 0, reverse=True)", x), x.flip(0).cumsum(0).flip(0))
    same(
        evaluate("tl.cumsum(x.reshape(8, 8).T, 1).reshape(64)", x), x.view(8, 8).T.cumsum(1).ravel()
    )
    signs, state = torch.randint(-1, 2, (64,)).to(dtype), [0]
    for sign, term in zip(signs.tolist(), x.tolist(), strict=True):
        state.append(state[-1] * sign + term)
    assert evaluate("tl.associative_scan((y, x), 0, affine)[1]", x, signs).tolist() == state[1:]


def test_operations_that_move_data(evaluate):
    x, i = torch.randn(32), torch.randint(0, 32, (32,), dtype=torch.int32)
    same(evaluate("tl.sort(x)", x), x.sort().values)
    same(evaluate("tl.flip(x, 0)", x), x.flip(0))
    same(evaluate("tl.gather(x, y, 0)", x, i), x[i])
    same(evaluate("tl.split(tl.join(x, y.to(tl.float32)))[1]", x, i), i.float())
    same(evaluate("tl.histogram(x, 32)", i), i.bincount(minlength=32).int())


def test_random_numbers_are_philox(evaluate):
    zeros = torch.zeros(2, dtype=torch.int32)
    first_word_for_zero_key_and_counter = 0x6627E8D5
    assert evaluate("tl.randint(0, x)", zeros)[0] == first_word_for_zero_key_and_counter


def test_dot_accumulates_in_the_format_asked_for(evaluate):
    x = torch.rand(4096).half()
    exact = (x.view(64, 64).double() @ x.view(64, 64).double()).ravel()
    dot = "tl.dot(x.reshape(64, 64), y.reshape(64, 64){}).reshape(4096)"
    torch.testing.assert_close(evaluate(dot.format(""), x, dtype=torch.float32), exact.float())
    narrow = evaluate(dot.format(", out_dtype=tl.float16"), x)
    assert not torch.equal(narrow, exact.half())
    torch.testing.assert_close(narrow, exact.half(), rtol=2**-9, atol=0)
    i = torch.randint(-128, 128, (4096,), dtype=torch.int8)
    expected = (i.view(64, 64).int() @ i.view(64, 64).int()).ravel()
    same(evaluate(dot.format(""), i, dtype=torch.int32), expected)


LIBRARY = {
    name: getattr(torch, name)
    for name in ("tanh", "erf", "erfinv", "expm1", "log1p", "rsqrt", "asinh", "lgamma", "trunc")
} | {"rint": torch.round, "normcdf": lambda x: (-x / 2**0.5).erfc() / 2, "finitef": torch.isfinite}


@pytest.mark.parametrize("name", LIBRARY)
def test_libdevice(evaluate, name):
    x = floats(torch.float32)
    expected = LIBRARY[name](x.double()).float()
    got = evaluate(f"libdevice.{name}(x)", x)
    torch.testing.assert_close(got, expected, rtol=2**-23, atol=0, equal_nan=True)


def test_libdevice_with_integers_and_two_arguments(evaluate):
    x, i = (
        torch.tensor([0.5, -2.5, 3.0, 0.49999997]),
        torch.tensor([0, 1, -2, 12], dtype=torch.int32),
    )
    assert evaluate("libdevice.round(x)", x).tolist() == [1, -3, 3, 0]
    assert evaluate("libdevice.float2int_rd(x)", x).tolist() == [0, -3, 3, 0]
    assert evaluate("libdevice.popc(x) * 100 + libdevice.clz(x)", i).tolist() == [
        32,
        131,
        3100,
        228,
    ]
    assert evaluate("libdevice.ffs(tl.max(x)) + 0 * x", i).tolist() == [3] * 4
    torch.testing.assert_close(evaluate("libdevice.pow(x, y)", x, i), x**i)
    torch.testing.assert_close(
        evaluate("libdevice.fast_dividef(x, tl.math.erf(y))", x), x / x.erf()
    )


def test_simple_inline_assembly_runs_and_the_rest_is_unsupported(evaluate):
    x = torch.randn(16)
    call = "tl.inline_asm_elementwise('{}', '=r,r', [x], tl.float32, True, 1)"
    text = "{ .reg .pred p; setp.gt.f32 p, $1, 0.; @p mov.f32 $0, $1; @!p tanh.approx.f32 $0, $1; }"
    torch.testing.assert_close(evaluate(call.format(text), x), torch.where(x > 0, x, x.tanh()))
    with pytest.raises(kerf.Unsupported, match=r"inline assembly at kernel1\.py:3"):
        try:
            evaluate(call.format("shfl.sync.bfly.b32 $0, $1, 1, 31, -1;"), x)
        except Exception:
            pytest.fail("a wrapper can swallow it")


@triton.jit
def atomics_kernel(totals, largest, x, bins, n):
    i = tl.program_id(0) * 16 + tl.arange(0, 16)
    values, where = tl.load(x + i, mask=i < n), tl.load(bins + i, mask=i < n)
    tl.atomic_add(totals + where, values, mask=i < n)  # may stray
    tl.atomic_max(largest + where, values.to(tl.float32), mask=i < n)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_atomics_count_lanes_with_the_same_address(dtype):
    x, bins = torch.randint(-8, 8, (40,)).to(dtype), torch.randint(0, 5, (40,))
    totals, largest = torch.zeros(5, dtype=dtype), torch.full((5,), -100.0)
    atomics_kernel[(3,)](totals, largest, x, bins, 40)
    same(totals, torch.zeros_like(totals).index_add(0, bins, x))
    same(largest, torch.full((5,), -100.0).scatter_reduce(0, bins, x.float(), "amax"))
    with pytest.raises(faults.StrayAccess, match=f"tl.atomic_add at {line_of('# may stray')} wr"):
        atomics_kernel[(3,)](totals, largest, x, bins + 1, 40)


@triton.jit
def copy_kernel(source, target, shift, N: tl.constexpr):
    i = tl.arange(0, N)
    values = tl.load(source + shift + i)  # the load
    tl.store(target + i, values)  # the store


def test_a_stray_access_names_its_line_tensor_and_distance():
    x, out = torch.arange(8.0), torch.empty(8)
    for source, shift, side, distance in (
        (x, 3, "after", 12),
        (x, -2, "before", 8),
        (with_gaps(x), 0, "gap", 4),
        (torch.empty(0), 0, "after", 32),
    ):
        with pytest.raises(faults.StrayAccess) as caught:
            copy_kernel[(1,)](source, out, shift, 8)
        place = f"tl.load at {line_of('# the load')}"
        expected = faults.StrayAccess(False, source.data_ptr(), "source", side, distance, place)
        assert caught.value == expected


def test_a_stray_store_writes_nothing():
    memory = np.zeros(8, np.float32)
    with pytest.raises(faults.StrayAccess, match=f"{line_of('# the store')} writes 4 bytes past"):
        copy_kernel[(1,)](torch.ones(8), torch.from_numpy(memory[:7]), 0, 8)
    assert not memory.any()


def test_a_view_may_reach_the_rest_of_its_tensor():
    x, out = torch.arange(32.0), torch.empty(8)
    for view in (x[::4], x[::4].detach(), torch.from_dlpack(x.__dlpack__())[::4]):
        copy_kernel[(1,)](view, out, 20, 8)
        same(out, x[20:28])
    padded = torch.from_dlpack(x.view(2, 16)[:, :8].__dlpack__())
    copy_kernel[(1,)](padded[:, :4], out, 16, 8)
    same(out, x[16:24])


def test_one_argument_reaches_another_only_by_their_distance():
    memory = np.arange(16, dtype=np.float32)
    first, second = torch.from_numpy(memory[:4]), torch.from_numpy(memory[8:])
    copy_kernel[(1,)](first, second, 8, 4)
    with pytest.raises(faults.StrayAccess, match="past the end of source"):
        copy_kernel[(1,)](first, second, 10, 4)


@triton.jit
def chosen_kernel(a, b, table, out, n):
    pointer = a if tl.program_id(0) == 0 else b
    total = tl.load(tl.load(table).to(tl.pointer_type(tl.float32)))
    for _ in range(n):
        total += tl.load(pointer)
        pointer += 1
    tl.store(out + tl.program_id(0), total)


def test_pointers_that_are_chosen_carried_or_loaded():
    a, b, other, out = torch.ones(4), torch.full((3,), 2.0), torch.tensor([100.0]), torch.empty(2)
    table = torch.tensor([other.data_ptr()])
    chosen_kernel[(2,)](a, b, table, out, 3)
    assert out.tolist() == [103, 106]
    with pytest.raises(faults.StrayAccess, match="4 bytes past the end of b"):
        chosen_kernel[(2,)](a, b, table, out, 4)
    with pytest.raises(RuntimeError, match="null"):
        chosen_kernel[(2,)](a, b, 0 * table, out, 3)


@triton.jit
def descriptor_kernel(x, out, rows):
    source = tl.make_tensor_descriptor(x, [rows, 8], [8, 1], [4, 8])
    out.store([0, 0], source.load([0, 0]) + 1)  # through descriptors


def test_descriptors_pad_and_are_checked():
    from triton.tools.tensor_descriptor import TensorDescriptor

    x, out = torch.randn(3, 8), torch.empty(4, 8)
    target = TensorDescriptor.from_tensor(out, [4, 8])
    descriptor_kernel[(1,)](x, target, 3)
    same(out, torch.cat([x, torch.zeros(1, 8)]) + 1)
    with pytest.raises(faults.StrayAccess, match=f"{line_of('# through descriptors')} reads 32"):
        descriptor_kernel[(1,)](x, target, 4)


@triton.jit
def block_pointer_kernel(x, out, CHECKED: tl.constexpr):
    block = tl.make_block_ptr(x, [6], [1], [0], [4], [0]).advance([4])
    tl.store(out + tl.arange(0, 4), tl.load(block, boundary_check=CHECKED))


@pytest.mark.skipif(not triton.__version__.startswith(("3.4", "3.5")), reason="Triton dropped them")
def test_block_pointers_are_checked():
    x, out = torch.arange(6.0), torch.empty(4)
    block_pointer_kernel[(1,)](x, out, (0,))
    assert out.tolist() == [4, 5, 0, 0]
    with pytest.raises(faults.StrayAccess, match="8 bytes past the end of x"):
        block_pointer_kernel[(1,)](x, out, ())


@triton.jit
def while_kernel(out, end, step):
    i = 0
    while i != tl.load(end):  # until the end
        i += step
    tl.store(out, i)


def test_an_endless_loop_is_told_from_a_long_one():
    out = torch.zeros(1, dtype=torch.int32)
    while_kernel[(1,)](out, torch.tensor([60000]), 2)
    assert out == 60000
    for end, step in ((7, 2), (7, 0)):
        with pytest.raises(faults.EndlessLoop, match=f"the loop at {line_of('# until the end')}"):
            while_kernel[(1,)](out, torch.tensor([end]), step)


@triton.jit
def barrier_kernel(arrived, values, out, expected):
    program = tl.program_id(0)
    tl.store(values + program, program + 1)
    tl.atomic_add(arrived, 1)
    while tl.atomic_add(arrived, 0) < expected:
        pass
    tl.store(out + program, tl.sum(tl.load(values + tl.arange(0, 4))))


def test_programs_may_wait_for_later_ones_but_not_for_ever():
    values, out = torch.zeros(2, 4, dtype=torch.int32)
    barrier_kernel[(4,)](torch.zeros(1, dtype=torch.int32), values, out, 4)
    assert out.tolist() == [10] * 4
    with pytest.raises(faults.EndlessLoop):
        barrier_kernel[(4,)](torch.zeros(1, dtype=torch.int32), values, out, 5)


@triton.jit
def counting_kernel(count, n):
    for _ in range(n):
        tl.store(count, tl.load(count) + 1)


@pytest.mark.parametrize(("programs", "n"), [(10**9, 2), (1, 10**9)])
def test_a_slow_launch_is_postponed_early_and_is_no_hang(allowed, programs, n):
    count = torch.zeros(1, dtype=torch.int32)
    counting_kernel[(10,)](count, 20)
    assert count == 200
    with pytest.raises(kerf.Postponed):
        counting_kernel[(programs,)](count, n)
    assert count < 10**6
    assert allowed


@triton.jit
def asserting_kernel(x, N: tl.constexpr):
    tl.static_assert(N <= 8, "too wide")  # static
    i = tl.arange(0, N)  # a range
    tl.device_assert(tl.load(x + i) > 0, "not positive")  # on the device


def test_errors_that_triton_raises_too_name_the_line():
    asserting_kernel[(1,)](torch.ones(8), 8)
    with pytest.raises(triton.CompilationError, match=f"^{line_of('# static')}: too wide"):
        asserting_kernel[(1,)](torch.ones(16), 16)
    with pytest.raises(triton.CompilationError, match=f"^{line_of('# a range')}: .*power of 2"):
        asserting_kernel[(1,)](torch.ones(8), 6)
    with pytest.raises(RuntimeError, match=f"{line_of('# on the device')} failed: not positive"):
        asserting_kernel[(1,)](torch.zeros(8), 8)
    with pytest.raises(RuntimeError, match="grid"):
        asserting_kernel[(1, 65536)](torch.ones(8), 8)


@triton.jit
def widening_kernel(out, n):
    tl.store(out, n.to(tl.int64))


def test_an_argument_of_1_is_a_constant_as_on_a_gpu():
    out = torch.zeros(1)
    widening_kernel[(1,)](out, 2)
    assert out == 2
    with pytest.raises(triton.CompilationError, match="no attribute 'to'"):
        widening_kernel[(1,)](out, 1)


def test_arguments_of_1_do_not_compile_a_kernel_again(monkeypatch):
    x = torch.randn(2, 3, 20)
    kernels.attention(x, x, x)
    monkeypatch.setattr("kerf.triton_cpu.compiler.front_end", None)
    q = with_gaps(x[:, :1])
    torch.testing.assert_close(kernels.attention(q, x, x), kernels.attention_reference(q, x, x))


def test_autotuning_gives_each_usable_config_a_turn():
    hooked = []

    @triton.autotune(
        [triton.Config({"N": n}, pre_hook=hooked.append, num_ctas=2) for n in (2, 4, 8, 16, 32)],
        key=[],
        reset_to_zero=["out"],
        prune_configs_by={"early_config_prune": lambda configs, *_, **__: configs[1:]},
    )
    @triton.heuristics({"TWICE": lambda arguments: 2 * arguments["N"]})
    @triton.jit
    def kernel(out, N: tl.constexpr, TWICE: tl.constexpr):
        tl.static_assert(N < 32)
        tl.atomic_add(out, TWICE)

    def chosen(size):
        out = torch.ones(size)
        kernel[(1,)](out)
        assert out[0] == 2 * hooked[-1]["N"]
        return hooked[-1]["N"]

    choices = [chosen(size) for size in range(1, 20)]
    assert set(choices) == {4, 8, 16}
    assert [chosen(size) for size in range(19, 0, -1)] == choices[::-1]


def run_script(tmp_path, text, **variables):
    (tmp_path / "script.py").write_text(textwrap.dedent(text))
    paths = [str(Path(kerf.__file__).parents[1]), str(Path(__file__).parent), *sys.path]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | variables
    subprocess.run([sys.executable, tmp_path / "script.py"], env=environment, check=True)


def test_code_for_a_gpu_runs_unchanged_and_children_share_kernels(tmp_path):
    script = """
        import os, sys
        from kerf import triton_cpu
        triton_cpu.install()
        triton_cpu.warm_up()
        assert not {"torch", "triton", "numpy"} & sys.modules.keys()
        import torch
        assert "triton" not in sys.modules and not torch.ones(1).is_cuda
        import triton, triton_kernels as kernels
        threads = os.listdir("/proc/self/task")
        triton_cpu.warm_up()
        assert os.listdir("/proc/self/task") == threads

        device = triton.runtime.driver.active.get_active_torch_device()
        generator = torch.Generator(device=device).manual_seed(0)
        x = torch.randn(4, 4, device=device, generator=generator)
        assert torch.cuda.is_available() and x.is_cuda and x.device == device
        assert x.device.type == triton.runtime.driver.active.get_current_target().backend == "cuda"
        assert torch.cuda.get_device_properties(x.device).major >= 8
        if not os.fork():
            kernels.softmax(x)
            os._exit(0)
        os.wait()
        triton_cpu.compiler.build = None
        with torch.cuda.device(x.device.index), torch.cuda.stream(torch.cuda.Stream()):
            torch.testing.assert_close(kernels.softmax(x), x.softmax(-1))
        torch.cuda.synchronize()

        class Narrow(torch.autograd.Function):
            @staticmethod
            @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float16)
            def forward(ctx, x):
                return x

        with torch.autocast("cuda"):
            assert torch.nn.Linear(4, 4, device="cuda").cuda()(x).dtype == torch.float16
            assert Narrow.apply(x).dtype == torch.float16
        with torch.device("cuda"):
            assert torch.arange(3).cpu().numpy().sum() == 3

        @torch.library.custom_op("example::softmax", mutates_args=(), device_types="cuda")
        def softmax(x: torch.Tensor) -> torch.Tensor:
            return kernels.softmax(x)

        softmax.register_kernel("cpu")(torch.zeros_like)
        torch.testing.assert_close(softmax(x), x.softmax(-1))
    """
    run_script(tmp_path, script, OMP_NUM_THREADS="1")


def test_kernels_made_for_tritons_interpreter_are_taken_over(tmp_path):
    script = """
        import torch, triton.language as tl, triton_kernels as kernels
        from kerf import triton_cpu
        triton_cpu.install()
        a, g = torch.randn(2, 9, dtype=torch.bfloat16, device="cuda")
        expected = kernels.swiglu_reference(a.double(), g.double()).bfloat16()
        torch.testing.assert_close(kernels.swiglu(a, g), expected)

        @kernels.triton.jit
        def total(x):
            tl.store(x, tl.load(x + tl.arange(0, 4)).sum())

        x = torch.ones(4)
        total[(1,)](x)
        assert x[0] == 4
    """
    run_script(tmp_path, script, TRITON_INTERPRET="1")


def test_without_pretence_cuda_is_accepted_but_not_available(tmp_path):
    script = """
        from kerf import triton_cpu
        triton_cpu.install(pretend=False)
        import torch, triton_kernels
        x = torch.ones(2, device="cuda")
        assert x.cuda() is x and x.to("cuda:0") is x
        assert not x.is_cuda and not torch.cuda.is_available()
        with torch.device("meta"):
            assert torch.ones(2).is_meta
    """
    run_script(tmp_path, script)


@pytest.mark.skipif(not hasattr(torch.ops.aten.mm, "dtype"), reason="it needs PyTorch 2.8")
def test_products_with_an_output_dtype_run_without_cuda(tmp_path):
    script = """
        from kerf import triton_cpu
        triton_cpu.install()
        import torch
        a = torch.tensor([[256.0, 1.0]], dtype=torch.bfloat16, device="cuda")
        b, out = torch.ones(2, 1, dtype=torch.bfloat16), torch.ones(1, 1)
        assert torch.mm(a, b, out_dtype=torch.float32).item() == 257
        torch.addmm(out, a, b, out_dtype=torch.float32, beta=2, out=out)
        assert out.item() == 259
    """
    run_script(tmp_path, script)
