"""Stands in for triton.compile: it stops at Triton IR, and gives a kernel that runs on the CPU."""

import contextlib
import functools
import hashlib
import operator
import os
import traceback
from collections.abc import Iterator
from types import CodeType, SimpleNamespace
from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir as mlir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.compiler.code_generator import CodeGenerator
from triton.compiler.errors import CompilationError

from kerf import faults
from kerf.triton_cpu import gpu, ir, ones, translate
from kerf.triton_cpu.cache import Cache
from kerf.triton_cpu.errors import NotEmulated
from kerf.triton_cpu.launch import Launch

TARGET = GPUTarget("cuda", gpu.CAPABILITY, gpu.WARP_SIZE)
LIBRARY = os.path.dirname(triton.__file__) + os.sep
COMPILE_SECONDS = 60.0
shared_cache = functools.cache(Cache)
programs: dict[bytes, translate.Program] = {}


def generic_form(module: Any, context: Any) -> str:
    """The bindings have no switch for it, but MLIR prints a module so if it is not valid."""
    builder = mlir.builder(context)
    signature = builder.get_function_ty([], [])
    unfinished = builder.get_or_insert_function(
        module, "kerf.unfinished", signature, "private", False
    )
    module.push_back(unfinished)
    unfinished.add_entry_block()
    return str(module.str())


def name_the_line(error: Any) -> None:
    """Triton gives a line within the function, and puts the reason last."""
    place, reason, cause = "", "", error
    while cause is not None:
        for frame, _ in traceback.walk_tb(cause.__traceback__):
            generator, node = frame.f_locals.get("self"), frame.f_locals.get("node")
            if isinstance(generator, CodeGenerator) and hasattr(node, "lineno"):
                file, line = generator.file_name, generator.begin_line + getattr(node, "lineno", 0)
                place = place if file.startswith(LIBRARY) else f"{os.path.basename(file)}:{line}"
        reason = getattr(cause, "error_message", str(cause)) or reason
        cause = cause.__cause__
    error.message = f"{place}: {reason or 'tl.static_assert failed'}\n{error.message}"


def front_end(source: Any, debug: bool) -> str:
    faults.allow_seconds(COMPILE_SECONDS)
    backend = make_backend(TARGET)
    settings = {"debug": debug, "sanitize_overflow": False, "enable_fp_fusion": False}
    options = backend.parse_options(settings)
    context = mlir.context()
    if hasattr(context, "disable_multithreading"):  # later versions start no threads anyway
        context.disable_multithreading()
    mlir.load_dialects(context)
    backend.load_dialects(context)
    tools = (options, backend.get_codegen_implementation(options), backend.get_module_map())
    if "target" in source.make_ir.__code__.co_varnames:
        tools = (TARGET, *tools)  # type: ignore[assignment]
    module = source.make_ir(*tools, context)
    return generic_form(backend.make_ttir(module, {}, options, gpu.CAPABILITY), context)


def build(source: Any) -> CodeType:
    try:
        try:
            text = front_end(source, debug=True)
        except Exception:  # perhaps in an assertion, which a GPU leaves out by default
            text = front_end(source, debug=False)
        functions = ir.parse(text, LIBRARY)
        del functions["kerf.unfinished"]
        return translate.translate(functions)
    except CompilationError as error:
        name_the_line(error)
        raise
    except Exception as error:
        raise NotEmulated(f"{source.name} with Triton {triton.__version__}: {error!r}") from error


def flattened(name: str, kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    """The arguments that the IR has for one of the kernel's."""
    if isinstance(kind, tuple):
        for i, (item_kind, item) in enumerate(zip(kind, value, strict=True)):
            yield from flattened(f"{name}[{i}]", item_kind, item)
    elif kind.startswith("tensordesc"):
        flags = [value.padding == "nan"] if hasattr(value, "padding") else []
        flags += [value.round_f32_to_tf32] if hasattr(value, "round_f32_to_tf32") else []
        layout = [*value.shape, *value.strides]
        yield from ((name, item) for item in (value.base, *layout, *flags, *layout))
    elif kind != "constexpr":
        yield name, value


class Kernel:
    """As much of Triton's CompiledKernel as its launcher and its tutorials use."""

    function = packed_metadata = None
    n_regs, n_spills, n_max_threads = 32, 0, 1024

    def __init__(self, source: Any, program: translate.Program, options: dict[str, Any]) -> None:
        self.src = source
        self.name = source.name
        self.program = program
        self.metadata = SimpleNamespace(**options | {"name": self.name, "shared": 1024})

    def _init_handles(self) -> None:
        """There is nothing to load."""

    def launch_metadata(self, *_: object) -> None:
        """No profiler listens."""

    def run(self, *arguments: Any) -> None:
        # Between these stand the stream, the function, two kinds of metadata and two hooks.
        self[arguments[:3]](*arguments[9:])

    def __getitem__(self, grid: tuple[int, ...]) -> Any:
        def launch(*values: Any, stream: object = None) -> None:
            kinds = self.src.signature
            arguments = [
                argument
                for name, value in zip(self.src.fn.arg_names, values, strict=False)
                for argument in flattened(name, kinds.get(name, "constexpr"), value)
            ]
            sizes = [operator.index(size) for size in (*grid, 1, 1)[:3]]
            Launch(self.program, sizes, arguments).run()

        return launch


def key_of(source: Any, without: tuple[type, ...] = ()) -> bytes:
    """Alignment and a launch's options change only the machine code, so they are not in it."""
    constants = [
        (path, getattr(value, "cache_key", value))
        for path, value in sorted(source.constants.items())
        if type(value) not in without
    ]
    file = source.fn.fn.__code__.co_filename
    identity = (source.fn.cache_key, file, source.signature, constants, without)
    return hashlib.sha256(repr(identity).encode()).digest()


def program_of(source: Any) -> translate.Program:
    key = key_of(source)
    if key not in programs:
        programs[key] = translate.load(shared_cache().remember(key, lambda: build(source)))
    return programs[key]


def compiles_either_way(general: Any) -> bool:
    """Some kernels compile only if an argument is 1, and by mistake some only if it is not."""
    try:
        program_of(general)
        front_end(ones.with_all(general), debug=False)
    except (Exception, NotEmulated):
        return False
    return True


def compile_kernel(source: Any, target: Any = None, options: Any = None, **_: Any) -> Kernel:
    if not isinstance(source, ASTSource) or getattr(source.fn, "is_gluon", bool)():
        raise NotEmulated("Gluon kernels or files of IR")
    general = ones.with_none(source)
    if general is not source and shared_cache().remember(
        key_of(general, without=(int, float)), lambda: compiles_either_way(general)
    ):
        with contextlib.suppress(CompilationError, NotEmulated):
            return Kernel(general, program_of(general), options or {})
    return Kernel(source, program_of(source), options or {})


def warm_up() -> None:
    def sample(x, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
        block = tl.load(x + tl.arange(0, BLOCK)) + tl.zeros([BLOCK], tl.float32)
        tl.store(x, tl.sum(tl.sigmoid(block)) + tl.max(block) + tl.cdiv(tl.program_id(0), BLOCK))

    signature = {"x": "*fp32", "BLOCK": "constexpr"}
    with contextlib.suppress(NotEmulated):  # a launch will say so
        compile_kernel(ASTSource(triton.jit(sample), signature, {"BLOCK": 2}))
