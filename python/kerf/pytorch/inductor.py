"""The target `inductor`: the C++ that torch.compile generates for the CPU.

Compiling takes seconds, so sizes are dynamic, and one compilation serves a class of shapes.
"""

import ast
import importlib
import mmap
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from kerf.buffers import Unsupported
from kerf.pytorch.common import TorchKernel, apply_clauses, import_torch, torch_library
from kerf.pytorch.contracts import ATEN
from kerf.pytorch.definition import Case, definitions
from kerf.pytorch.expression import PRELUDE, literal, namespace
from kerf.target import BuildFailure, Call, CannotLoad, Library, Request

# Besides the pointwise ops. For most others, Inductor calls ATen.
GENERATED = """cast sum mean prod amax amin var logsumexp any all argmax argmin softmax log_softmax
    softmax_backward log_softmax_backward layer_norm rms_norm group_norm pad transpose cat flip roll
    repeat gather index_select embedding scatter scatter_add tril triu pixel_shuffle pixel_unshuffle
    max_pool2d avg_pool2d upsample_nearest2d upsample_bilinear2d"""

ENVIRONMENT = {
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    # The probe for vector instructions can fail without a word, and the code is then scalar.
    "TORCHINDUCTOR_VEC_ISA_OK": "1",
}
SETTINGS = """\
import torch._inductor.compile_fx
import torch.fx.experimental._config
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
COMPILE = "torch.compile({}, dynamic=True, fullgraph=True)"

COMPILE_SECONDS = 600
FREE_COMPILATIONS = 2  # of each kernel in each process
CASES_PER_COMPILATION = 500  # that it must be given before each further one
LARGEST_SIZE_CLASS = 5  # Inductor picks its vector width by the first sizes that it sees


class Failures:
    """The cases that did not compile, shared by the processes that kerf forks.

    Minimizing asks for hundreds of cases, each in a new process, that differ only in their values.
    """

    def __init__(self) -> None:
        self.memory = mmap.mmap(-1, 1 << 22)

    def all(self) -> list[tuple[str, list[int], str]]:
        return [
            *map(ast.literal_eval, self.memory[: self.memory.find(b"\0", 0)].decode().splitlines())
        ]

    def add(self, variant: str, sizes: list[int], message: str) -> None:
        line, end = f"{(variant, sizes, message)!r}\n".encode(), self.memory.find(b"\0", 0)
        if end + len(line) < len(self.memory):
            self.memory[end : end + len(line)] = line

    def recall(self, variant: str, sizes: list[int]) -> None:
        """One failure may be chance, and a smaller case must fail for itself."""
        known = [entry for entry in self.all() if entry[0].split()[0] == variant.split()[0]]
        for other, smallest, message in known:
            if len(known) > 1 and other == variant and all(map(int.__ge__, sizes, smallest)):
                raise BuildFailure(message)


def complaint(error: Exception) -> str:
    """The compiler's first error on one line, and then the rest."""
    text = re.sub("[\u2018\u2019]", "'", str(error))  # g++'s quotes, as ASCII
    found = re.search(r"\berror: .*", text)
    return f"{found[0] if found else text.strip().partition(chr(10))[0]}\n{text[:3000]}"


def compiled(source: str) -> Any:
    """Each evaluation makes new code, for which Dynamo keeps a cache of its own."""
    return eval(COMPILE.format(source), namespace())


def cannot_run(**tensors: object) -> None:
    raise Unsupported


def can_compile_anything() -> bool:
    try:
        compiled("lambda x: x + 1")(import_torch().ones(64))
    except SystemExit:
        pass
    except Exception:
        return False
    return True


@dataclass(kw_only=True)
class Compiled(TorchKernel):
    failures: Failures
    settings: str
    functions: dict[str, Callable[..., object]] = field(default_factory=dict)
    compilations: int = 0
    cases: int = 0

    def source(self, call: Call, out: bool = True) -> str:
        """Inductor fuses the copy, so that its own code writes the guarded output."""
        result = literal(self.definition.compute(Case(self.op.name, call)))
        return f"lambda {', '.join(self.op.roles)}: {self.op.outputs[0]}.copy_({result})"

    def run(self, call: Call) -> None:
        torch = import_torch()
        source = self.source(call)
        sizes = [size for buffer in call.buffers.values() for size in buffer.shape]
        classes = [
            [min(size.bit_length(), LARGEST_SIZE_CLASS) for size in buffer.shape]
            for buffer in call.buffers.values()
        ]
        variant = f"{self.name} {classes} {source}"
        tensors = self.tensors(call)
        self.cases += 1
        if variant in self.functions:
            try:
                with torch.compiler.set_stance("fail_on_recompile"):
                    self.functions[variant](**tensors)
                return
            except RuntimeError as error:
                if "fail_on_recompile" not in str(error):
                    raise
        self.failures.recall(variant, sizes)
        if self.cases < (self.compilations + 1 - FREE_COMPILATIONS) * CASES_PER_COMPILATION:
            raise Unsupported
        call.allow_seconds(COMPILE_SECONDS)
        try:
            self.functions[variant] = self.compile_and_run(source, tensors)
        except SystemExit:  # it compiled, for another CPU
            self.functions[variant] = cannot_run
            raise Unsupported from None
        except BuildFailure as failure:
            self.failures.add(variant, sizes, str(failure))
            raise

    def compile_and_run(self, source: str, tensors: dict[str, Any]) -> Any:
        torch = import_torch()
        torch.set_num_threads(1)
        try:
            eval(source, namespace())(**{name: each.clone() for name, each in tensors.items()})
        except (RuntimeError, IndexError, ValueError):  # eager mode does not do it either
            raise Unsupported from None
        self.compilations += 1
        function = compiled(source)
        torch._inductor.metrics.reset()
        try:
            function(**tensors)
        except torch._dynamo.exc.Unsupported:
            raise Unsupported from None
        except torch._dynamo.exc.TorchDynamoException as error:
            # The machine's compiler may be what is broken.
            if not self.failures.all() and not can_compile_anything():
                raise Unsupported from error
            raise BuildFailure(complaint(error)) from None
        vectors = torch._inductor.metrics.generated_cpp_vec_kernel_count
        print(
            f"Inductor's code for this case is {'vector' if vectors else 'scalar'} code",
            file=sys.stderr,
        )
        return function

    def prelude(self) -> str:
        return f"{PRELUDE}{self.settings}torch.set_num_threads(1)\n"

    def statements(self, call: Call) -> str:
        return (
            f'function = {COMPILE.format(self.source(call))}\nfunction(**views(buffers, "torch"))'
        )


def check_tools() -> None:
    if not shutil.which(os.environ.get("CXX", "g++")):
        raise CannotLoad("it needs a C++ compiler: sudo apt-get install g++, or set CXX")
    if not os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h")):
        raise CannotLoad("it needs Python.h: sudo apt-get install python3-dev")


def chosen_isa(settings: str) -> str:
    """Also imports the compiler, so that each process that kerf forks need not."""
    if not hasattr(getattr(import_torch(), "compiler", None), "set_stance"):
        raise CannotLoad("it needs PyTorch 2.6 or later")
    exec(settings, namespace())
    isa = importlib.import_module("torch._inductor.cpu_vec_isa").pick_vec_isa()
    return str(isa).split()[0] if isa else "default"


def load(request: Request) -> Library:
    check_tools()
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    compile_only = request.isa == COMPILE_ONLY
    settings = SETTINGS + COMPILE_ONLY_SETTINGS * compile_only
    shared: dict[str, Any] = {"failures": Failures(), "settings": settings}
    kernels = []
    for name, definition in definitions().items():
        op = request.ops[name]
        if not definition.pointwise and name not in GENERATED.split():
            continue
        takes = "" if definition.pointwise else definition.takes
        takes += " rank=1..2 shape=2.." if "shape" in op.params else ""
        for pair in op.pairs(definition.dtypes):
            kernels.append(Compiled(name, op, *pair, takes, definition=definition, **shared))
    # A short run compiles only the first kernels, so it gets one dtype of many ops.
    kernels.sort(key=lambda kernel: (kernel.dtype != "f32", kernel.dtype, kernel.name))
    apply_clauses(kernels, ATEN)
    library = torch_library(replace(request, isa=None) if compile_only else request, kernels)
    library.environment |= ENVIRONMENT
    if not request.describing:
        library.isa = chosen_isa(settings) + "-compile" * compile_only
    return library
