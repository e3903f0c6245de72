"""The target `inductor`: the C++ that torch.compile generates for the CPU.

Compiling takes seconds, so sizes are dynamic, and one compilation serves a class of shapes.
"""

import contextlib
import functools
import importlib
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from kerf.buffers import Postponed, Unsupported, views
from kerf.pytorch.batches import Batches, Job
from kerf.pytorch.common import TorchKernel, apply_clauses, import_torch, torch_library
from kerf.pytorch.contracts import INDUCTOR
from kerf.pytorch.definition import Case, definitions, require
from kerf.pytorch.expression import PRELUDE, evaluate, literal, namespace
from kerf.pytorch.failures import Failures, complaint
from kerf.pytorch.isas import CAPABILITY, best_capability, full_name
from kerf.pytorch.toolchain import COMPILE, Toolchain, compiled
from kerf.pytorch.unsigned import has_kernel
from kerf.target import BuildFailure, Call, CannotLoad, Library, Request

# Besides the pointwise ops. For most others, Inductor calls ATen.
GENERATED = """cast sum mean prod amax amin var logsumexp any all argmax argmin softmax log_softmax
    softmax_backward log_softmax_backward layer_norm rms_norm group_norm pad transpose cat flip roll
    repeat gather index_select embedding scatter scatter_add tril triu pixel_shuffle pixel_unshuffle
    max_pool2d avg_pool2d upsample_nearest2d upsample_bilinear2d glu glu_backward mse_loss l1_loss
    smooth_l1_loss huber_loss binary_cross_entropy binary_cross_entropy_with_logits kl_div
    soft_margin_loss nll_loss cross_entropy mse_loss_backward smooth_l1_loss_backward
    huber_loss_backward binary_cross_entropy_backward soft_margin_loss_backward std vector_norm
    nansum count_nonzero index index_put index_put_add index_add index_copy index_fill masked_fill
    take diagonal diagonal_scatter select_scatter slice_scatter scatter_reduce upsample_nearest1d
    upsample_nearest3d upsample_linear1d upsample_trilinear3d upsample_bicubic2d grid_sample2d"""

ENVIRONMENT = {
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    # The probe for vector instructions can fail without a word, and the code is then scalar.
    "TORCHINDUCTOR_VEC_ISA_OK": "1",
}
CACHE = "TORCHINDUCTOR_CACHE_DIR"
# A repro shares its cache with the user's other work, which may be on another instruction set.
WITHOUT_CACHED_GRAPHS = {"TORCHINDUCTOR_FX_GRAPH_CACHE": "0", "TORCHINDUCTOR_AUTOGRAD_CACHE": "0"}
SETTINGS = """\
import ctypes
import torch._inductor.compile_fx
import torch.fx.experimental._config
# Vector code calls SLEEF, which a build with its own libsleef does not link it against.
ctypes.CDLL("libtorch_cpu.so", ctypes.RTLD_GLOBAL)
torch.fx.experimental._config.use_duck_shape = False
"""
# Whether code compiles does not depend on the CPU that compiles it.
COMPILE_ONLY = "avx512-compile"
COMPILE_ONLY_SETTINGS = """\
import sys
torch._inductor.cpu_vec_isa.x86_isa_checker = lambda: ["avx2", "avx512"]
torch._inductor.config.cpp.simdlen = 512
torch._inductor.codecache.CppCodeCache._load_library = lambda *arguments: sys.exit(125)
"""

COMPILE_SECONDS = 600
# Each process has some compilations free, and each kernel one. For a further one, a kernel must
# have been given so many cases.
FREE_COMPILATIONS = 3
CASES_PER_COMPILATION = 3000
# Inductor picks its vector width by the first sizes that it sees. Element-wise code first sees a
# size that fills any vector, and then serves every size. Other code serves a class of sizes.
FIRST_SIZE = 67
LARGEST_SIZE_CLASS = 5
PRIMING = (
    f"{{name: torch.ones([{FIRST_SIZE}] * x.ndim, dtype=x.dtype) for name, x in tensors.items()}}"
)
MOST_WAITING_ELEMENTS = 1 << 16


def require_eager_result(source: str, tensors: dict[str, Any]) -> None:
    try:
        eval(source, namespace())(**{name: each.clone() for name, each in tensors.items()})
    except (RuntimeError, IndexError, ValueError):
        raise Unsupported from None


@dataclass(kw_only=True)
class Compiled(TorchKernel):
    failures: Failures
    functions: dict[str, Callable[..., object]] = field(default_factory=dict)
    compilations: int = 0
    cases: int = 0
    all_compilations: ClassVar[int] = 0

    @property
    def elementwise(self) -> bool:
        return self.definition.pointwise or self.op.name == "cast"

    def source(self, call: Call, out: bool = True) -> str:
        """Inductor fuses the copy, so that its own code writes the guarded output."""
        result = literal(self.definition.compute(Case(self.op.name, call)))
        return f"lambda {', '.join(self.op.roles)}: {self.op.outputs[0]}.copy_({result})"

    def variant(self, call: Call) -> str:
        limit = 0 if self.elementwise else LARGEST_SIZE_CLASS
        classes = [
            [min(size.bit_length(), limit) for size in buffer.shape]
            for buffer in call.buffers.values()
        ]
        return f"{self.name} {classes} {self.source(call)}"

    def first_tensors(self, tensors: dict[str, Any]) -> dict[str, Any]:
        return evaluate(f"lambda tensors: {PRIMING}")(tensors) if self.elementwise else tensors

    def run(self, call: Call) -> None:
        variant, tensors = self.variant(call), self.tensors(call)
        self.cases += 1
        if variant in self.functions:
            try:
                with import_torch().compiler.set_stance("fail_on_recompile"):
                    self.functions[variant](**tensors)
                return
            except RuntimeError as error:
                if "fail_on_recompile" not in str(error):
                    raise
        with self.compiling(call, variant, tensors):
            function = compiled(self.source(call))
            if self.elementwise:
                function(**self.first_tensors(tensors))
            function(**tensors)
        self.functions[variant] = function

    def may_compile(self) -> bool:
        earned = self.cases >= self.compilations * CASES_PER_COMPILATION
        return earned or Compiled.all_compilations < FREE_COMPILATIONS

    @contextlib.contextmanager
    def compiling(self, call: Call, variant: str, tensors: dict[str, Any]) -> Iterator[None]:
        """Raises Unsupported if the case is not to be compiled, and BuildFailure if that fails."""
        torch = import_torch()
        sizes = [size for x in tensors.values() for size in x.shape if not self.elementwise]
        self.failures.recall(variant, sizes)
        if not self.may_compile():
            raise Postponed
        call.allow_seconds(COMPILE_SECONDS)
        require_eager_result(self.source(call), tensors)
        self.compilations += 1
        Compiled.all_compilations += 1
        torch._inductor.metrics.reset()
        try:
            yield
        except torch._dynamo.exc.Unsupported:
            raise Unsupported from None
        except (
            torch._dynamo.exc.TorchDynamoException,
            torch._inductor.exc.CppCompileError,
        ) as error:
            self.failures.add(variant, sizes, complaint(error))
            raise BuildFailure(complaint(error)) from None
        kind = "vector" if torch._inductor.metrics.generated_cpp_vec_kernel_count else "scalar"
        print(f"Inductor's code for this case is {kind} code", file=sys.stderr)

    def prelude(self) -> str:
        return f"{PRELUDE}{SETTINGS}torch.set_num_threads(1)\n"

    def statements(self, call: Call) -> str:
        return (
            f"function = {COMPILE.format(self.source(call))}\n"
            'tensors = views(buffers, "torch")\n'
            + f"function(**{PRIMING})\n" * self.elementwise
            + "function(**tensors)"
        )


@dataclass(kw_only=True)
class CompiledOnly(Compiled):
    """Its code cannot run, so every case that compiles counts as rejected."""

    toolchain: ClassVar[Toolchain]
    batches: ClassVar[Batches]

    def run(self, call: Call) -> None:
        variant, tensors = self.variant(call), views(call.buffers, "torch")
        self.cases += 1
        require(
            self.elementwise or sum(x.numel() for x in tensors.values()) <= MOST_WAITING_ELEMENTS
        )
        require(self.batches.seen <= {self.name} or not self.failures.names(self.name))
        # Casts go first, since all other code converts between dtypes with the same functions.
        urgency = (self.op.name != "cast") + (not self.elementwise)
        copies = (
            {name: x.clone() for name, x in tensors.items()} if not self.elementwise else tensors
        )
        generate = functools.partial(self.sources, self.source(call), self.first_tensors(copies))
        call.allow_seconds(COMPILE_SECONDS)
        job = Job(self.name, variant, urgency, generate)
        if self.batches.must_compile_alone(job):
            with self.compiling(call, variant, tensors):
                self.toolchain.compile(*generate.args)
            self.batches.cleared(job).touch()
        raise Unsupported

    def sources(self, source: str, tensors: dict[str, Any]) -> list[str]:
        try:
            require_eager_result(source, tensors)
            return [text for _, text in self.toolchain.generate(source, tensors)]
        except (Unsupported, import_torch()._dynamo.exc.Unsupported):
            return []

    def prelude(self) -> str:
        return super().prelude() + COMPILE_ONLY_SETTINGS


def check_tools() -> None:
    if not shutil.which(os.environ.get("CXX", "g++")):
        raise CannotLoad("it needs a C++ compiler: sudo apt-get install g++, or set CXX")
    if not os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h")):
        raise CannotLoad("it needs Python.h: sudo apt-get install python3-dev")


def chosen_isa(settings: str) -> str:
    if not hasattr(getattr(import_torch(), "compiler", None), "set_stance"):
        raise CannotLoad("it needs PyTorch 2.6 or later")
    exec(settings, namespace())
    isa = importlib.import_module("torch._inductor.cpu_vec_isa").pick_vec_isa()
    return str(isa).split()[0] if isa else "default"


def warm_up(compile_only: bool) -> None:
    """Shows that the compiler works, and spares each forked process seconds of first steps."""
    torch = import_torch()
    torch.set_num_threads(1)
    source, x = "lambda x: x + 1", torch.ones(FIRST_SIZE)
    try:
        with torch._inductor.config.patch(fx_graph_cache=False):
            if compile_only:
                CompiledOnly.toolchain.compile(source, {"x": x})
            else:
                compiled(source)(x)
    except Exception as error:
        reason = complaint(error).partition("\n")[0]
        raise CannotLoad(f"torch.compile fails even on x + 1: {reason}") from error


def use_own_cache(isa: str) -> None:
    """Inductor's key for a graph lacks the instruction set. Loops that were tiled for AVX-512 would
    be compiled for AVX2 too, and skip half their elements."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    root = os.environ.get(CACHE) or os.path.join(caches, "kerf", "inductor")
    os.environ[CACHE] = os.path.join(root, isa)


def load(request: Request) -> Library:
    check_tools()
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    compile_only = request.isa == COMPILE_ONLY
    use_own_cache(request.isa or os.environ.get(CAPABILITY) or best_capability())
    settings = SETTINGS + COMPILE_ONLY_SETTINGS * compile_only
    kind, failures = CompiledOnly if compile_only else Compiled, Failures()
    kernels = []
    for name, definition in definitions().items():
        op = request.ops[definition.op or name]
        if not definition.pointwise and name not in GENERATED.split():
            continue
        takes = "" if definition.pointwise and not definition.op else definition.takes
        takes += " rank=1..2 shape=2.." if "shape" in op.params else ""
        for pair in op.pairs(definition.dtypes):
            if has_kernel(name, pair):
                kernels.append(
                    kind(name, op, *pair, takes, definition=definition, failures=failures)
                )
    # A short run compiles only the first kernels, so it gets one dtype of many ops.
    kernels.sort(key=lambda kernel: (kernel.dtype != "f32", kernel.dtype, kernel.name))
    apply_clauses(kernels, INDUCTOR)
    running = replace(request, isa=None) if compile_only else request
    library = torch_library(running, kernels, best_capability())
    library.environment |= ENVIRONMENT | WITHOUT_CACHED_GRAPHS
    if not request.describing:
        isa = chosen_isa(settings)
        library.isa = f"{isa}-compile" if compile_only else full_name(isa)
        if compile_only:
            CompiledOnly.toolchain = Toolchain()
            CompiledOnly.batches = Batches(CompiledOnly.toolchain)
        warm_up(compile_only)
    return library
