"""Translates a module of Triton IR to Python source, with a line for each operation.

Each function takes the launch, the program's ids and its own arguments. `load` gives the source
the names that it uses.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from kerf.triton_cpu import blocks, elementwise, formats, libdevice, origins, ptx
from kerf.triton_cpu.errors import NotEmulated
from kerf.triton_cpu.ir import Block, Operation, Value

# Reductions that NumPy does in one call, unless their format is narrow and they round.
UFUNCS = {
    "arith.addf": "add",
    "arith.addi": "add",
    "arith.mulf": "multiply",
    "arith.maxnumf": "fmax",
    "arith.minnumf": "fmin",
    "arith.maximumf": "maximum",
    "arith.minimumf": "minimum",
    "arith.maxsi": "maximum",
    "arith.minsi": "minimum",
}
ATOMICS = ("", "and", "or", "xor", "add", "add", "max", "min", "umax", "umin", "xchg")
# Hints, and what orders the threads of one program.
IGNORED = ("gpu.barrier", "ttg.barrier", "ttg.local_barrier", "llvm.intr.assume")


class Program(NamedTuple):
    entry: Any
    parameters: list[str]  # their formats
    spaces: list[tuple[int, ...]]  # the origins of each of Launch.spaces
    computes_addresses: bool  # whether an offset may be the distance between two tensors


def listed(values: Sequence[object]) -> str:
    return "".join(f"{value}, " for value in values) or "()"


def whole(value: Value) -> str:
    return f"full({value}, {value.shape})"


def polls(loop: Operation) -> bool:
    return any(
        op.name.startswith("tt.atomic") or op.attributes.get("isVolatile") == "true"
        for op in loop.walk()
    )


def bounds(loop: Operation) -> list[Value]:
    """The values with which a while loop starts, and the unchanging ones that it compares."""
    operations = loop.body().operations + loop.body(1).operations
    changing = {*loop.body().arguments, *loop.body(1).arguments}
    for op in operations:
        if op.regions or changing.intersection(op.operands):
            changing.update(op.results)
    compared = [v for op in operations if op.name.startswith("arith.cmp") for v in op.operands]
    return [v for v in loop.operands + compared if v not in changing and v.element != "ptr"]


class Translator:
    def __init__(self, functions: dict[str, Operation]) -> None:
        self.functions = functions
        self.names = {name: f"function{i}" for i, name in enumerate(functions)}
        self.kernel = next(
            function
            for function in functions.values()
            if function.attributes.get("sym_visibility", "public") == "public"
        )
        self.origins = origins.find(self.kernel, functions)
        self.spaces: list[tuple[int, ...]] = []
        self.constants: list[str] = []
        self.lines: list[str] = []
        self.depth = 0
        self.may_yield = False

    def emit(self, line: str) -> None:
        self.lines.append(" " * self.depth + line)

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        self.emit(heading)
        self.depth += 1
        yield
        self.emit("pass")
        self.depth -= 1

    def assign(self, targets: Sequence[object], values: Sequence[object]) -> None:
        if targets:
            self.emit(f"{listed(targets)} = {listed(values)}")

    def statements(self, block: Block) -> list[Value]:
        """Emits all but the terminator, and returns the terminator's operands."""
        for op in block.operations[:-1]:
            self.operation(op)
        return block.operations[-1].operands

    def function(self, name: str, first: str, region: list[Block], may_yield: bool) -> None:
        """Jumps only go forward, since loops are operations."""
        outer, self.may_yield = self.may_yield, may_yield
        targets = {block.label: block.arguments for block in region}
        with self.under(f"def {name}({first}{', '.join(map(str, region[0].arguments))}):"):
            self.emit(f"label = {region[0].label!r}")
            with self.under("while True:"):
                for block in region:
                    with self.under(f"if label == {block.label!r}:"):
                        values = self.statements(block)
                        branches = block.operations[-1].branches()
                        if not branches:
                            self.emit(f"return {listed(values)}")
                        for i, (label, passed) in enumerate(branches):
                            test = values[0] if len(branches) > 1 else True
                            with self.under("else:" if i else f"if {test}:"):
                                self.assign(["label", *targets[label]], [repr(label), *passed])
        self.may_yield = outer

    def region(self, op: Operation) -> str:
        name = f"region_{op.results[0]}"
        self.function(name, "", op.regions[0], may_yield=False)
        inner = list(op.walk())[1:]
        branches = any(o.regions or o.successors or o.name == "tt.call" for o in inner)
        return f"each_lane({name})" if branches else name

    def while_loop(self, op: Operation) -> None:
        self.assign(op.body().arguments, op.operands)
        rounds = "polls" if polls(op) else "rounds"
        with self.under(f"for _ in launch.{rounds}({op.place!r}, lambda: ({listed(bounds(op))})):"):
            condition, *values = self.statements(op.body())
            with self.under(f"if not {condition}:"):
                self.assign(op.results, values)
                self.emit("launch.waited = 0" if polls(op) else "pass")
                self.emit("break")
            self.assign(op.body(1).arguments, values)
            self.assign(op.body().arguments, self.statements(op.body(1)))
            if polls(op):
                self.emit("yield" if self.may_yield else "launch.stuck = True")

    def access(self, op: Operation, method: str, called: str, *operands: object) -> str:
        pointer = op.operands[0]
        space = tuple(sorted(self.origins[pointer] or {origins.ANYWHERE}))
        if space not in self.spaces:
            self.spaces.append(space)
        element = op.results[0].element if op.results else op.operands[1].element
        site = (f"{called} at {op.place}", element, pointer.shape)
        return f"spaces[{self.spaces.index(space)}].{method}({site}, {listed(operands)})"

    def hoisted(self, text: str) -> str:
        self.constants.append(f"constant{len(self.constants)} = {text}")
        return f"constant{len(self.constants) - 1}"

    def library_call(self, op: Operation, symbol: str) -> str:
        element = op.results[0].element
        if not libdevice.find(symbol, element):
            raise NotEmulated(f"the external function {symbol}, at {op.place}")
        return f"{self.hoisted(f'find({symbol!r}, {element!r})')}({listed(op.operands)})"

    def assembly(self, op: Operation) -> str:
        text, outputs = op.attributes["asm_string"], len(op.results)
        plain = {value.element for value in op.operands + op.results} == {"f32"}
        if not (plain and op.attributes["packed_element"] == "1" and ptx.assemble(text, outputs)):
            raise NotEmulated(f"the inline assembly at {op.place}")
        return f"{self.hoisted(f'assemble({text!r}, {outputs})')}({listed(op.operands)})"

    def reduction(self, op: Operation) -> str:
        axis, body = op.attributes["axis"], op.body().operations
        inputs = listed([whole(value) for value in op.operands])
        element = op.results[0].element
        if op.name == "tt.scan":
            reverse = op.attributes["reverse"] == "true"
            return f"scan({self.region(op)}, {axis}, {reverse}, {inputs})"
        if (
            [o.name for o in body[1:]] == ["tt.reduce.return"]
            and body[0].name in UFUNCS
            and set(body[0].operands) == set(op.body().arguments)
            and element in ("f32", "f64", "i32", "i64")
        ):
            return f"np.{UFUNCS[body[0].name]}.reduce({inputs}{axis}, {element}),"
        return f"reduce({self.region(op)}, {axis}, {inputs})"

    def several(self, op: Operation) -> str | None:
        """An expression for the sequence of an operation's results."""
        match op.name:
            case "tt.reduce" | "tt.scan":
                return self.reduction(op)
            case "tt.map_elementwise":
                inputs = listed([whole(value) for value in op.operands])
                return f"map_packed({self.region(op)}, {op.attributes['pack']}, {inputs})"
            case "tt.elementwise_inline_asm":
                return self.assembly(op)
            case "tt.split":
                return f"np.moveaxis({whole(op.operands[0])}, -1, 0)"
            case "tt.call":
                arguments = listed(["launch", "spaces", "ids", *op.operands])
                return f"{self.names[op.callee()]}({arguments})"
        return None

    def single(self, op: Operation) -> str | None:
        """An expression for an operation's only result, or for its effect."""
        operands, attributes = op.operands, op.attributes
        x = operands[0] if operands else Value("", "", ())
        result = op.results[0] if op.results else x
        match op.name:
            case "arith.constant":
                value = attributes["value"]
                return self.hoisted(f"constant({value!r}, {result.element!r}, {result.shape})")
            case "ub.poison":
                return self.hoisted(f"{result.element}(0)")
            case "tt.make_range":
                return self.hoisted("np.arange({start}, {end}, dtype=i32)".format(**attributes))
            case "tt.get_program_id":
                return f"ids[{attributes['axis']}]"
            case "tt.get_num_programs":
                return f"i32(launch.grid[{attributes['axis']}])"
            case "tt.splat" | "tt.broadcast":
                return x.name
            case "tt.unsplat":
                return f"{x}.ravel()[0]"
            case "tt.expand_dims":
                return f"{x}[{':, ' * int(attributes['axis'])}None] if {x}.ndim else {x}"
            case "tt.reshape":
                return f"{whole(x)}.reshape({result.shape})"
            case "tt.trans":
                return f"{x}.transpose({op.integers('order')}) if {x}.ndim else {x}"
            case "tt.join":
                return f"np.stack(({whole(x)}, {whole(operands[1])}), -1)"
            case "tt.cat":
                return f"np.concatenate(({whole(x)}, {whole(operands[1])}))"
            case "tt.gather":
                return f"gather({whole(x)}, {whole(operands[1])}, {attributes['axis']})"
            case "tt.histogram":
                return f"histogram({whole(x)}, {listed([result.shape[0], *operands[1:]])})"
            case "tt.dot":
                return f"dot({whole(x)}, {whole(operands[1])}, {operands[2]})"
            case "tt.addptr":
                size = self.hoisted(f"i64({formats.size_of(x.pointee)})")
                if x.shape:  # NumPy 1 would multiply an array in its own width
                    return f"{x} + np.multiply({operands[1]}, {size}, dtype=i64)"
                return f"{x} + {operands[1]} * {size}"
            case "tt.load" | "tt.atomic_load":
                return self.access(op, "load", op.name.replace("tt", "tl", 1), *operands)
            case "tt.store" | "tt.atomic_store":
                return self.access(op, "store", op.name.replace("tt", "tl", 1), *operands)
            case "tt.atomic_rmw":
                kind = ATOMICS[int(attributes["atomic_rmw_op"])]
                called = f"tl.atomic_{kind.removeprefix('u')}"
                return self.access(op, "atomic", called, repr(kind), *operands)
            case "tt.atomic_cas":
                arguments = ("'cas'", x, operands[2], None, operands[1])
                return self.access(op, "atomic", "tl.atomic_cas", *arguments)
            case "tt.extern_elementwise":
                return self.library_call(op, attributes["symbol"])
            case "math.erf":
                return self.library_call(op, "erf")
            case "tt.assert":
                return f"launch.require({x}, {op.place!r}, {attributes['message']!r})"
            case "tt.print":
                prefix = attributes["prefix"]
                return f"print('pid', tuple(map(int, ids)), {prefix!r}, *({listed(operands)}))"
        return elementwise.expression(op)

    def operation(self, op: Operation) -> None:
        for value in op.results:
            if value.element not in formats.HELD:
                raise NotEmulated(f"the type {value.element}, at {op.place}")
        if op.name in IGNORED or "grid_dependency" in op.name:
            return
        if op.name == "scf.while":
            self.while_loop(op)
        elif op.name == "scf.for":
            index, *carried = op.body().arguments
            self.assign(carried, op.operands[3:])
            steps = f"launch.steps({op.place!r}, {index.element}, {listed(op.operands[:3])})"
            with self.under(f"for {index} in {steps}:"):
                self.assign(carried, self.statements(op.body()))
            self.assign(op.results, carried)
        elif op.name == "scf.if":
            for heading, region in zip((f"if {op.operands[0]}:", "else:"), op.regions, strict=True):
                if region:
                    with self.under(heading):
                        self.assign(op.results, self.statements(region[0]))
        elif text := self.several(op):
            self.emit(f"{listed(op.results)} = {text}")
        elif text := self.single(op):
            self.emit(f"{op.results[0]} = {text}" if op.results else text)
        else:
            raise NotEmulated(f"{op.name.replace('tt.', 'tl.')}, at {op.place}")

    def source(self) -> str:
        for name, function in self.functions.items():
            first = "launch, spaces, ids, "
            self.function(self.names[name], first, function.regions[0], function is self.kernel)
        computes_addresses = any(
            op.name == "tt.ptr_to_int" or (op.name == "tt.load" and op.results[0].element == "i64")
            for function in self.functions.values()
            for op in function.walk()
        )
        parameters = [value.element for value in self.kernel.body().arguments]
        entry = self.names[self.kernel.attributes["sym_name"]]
        program = f"program = {entry}, {parameters}, {self.spaces}, {computes_addresses}"
        return "\n".join([*self.constants, *self.lines, program])


def translate(functions: dict[str, Operation]) -> CodeType:
    return compile(Translator(functions).source(), "<triton kernel>", "exec")


def load(code: CodeType) -> Program:
    names = vars(formats) | vars(blocks) | formats.HELD
    names |= {"find": libdevice.find, "assemble": ptx.assemble}
    with np.errstate(all="ignore"):
        exec(code, names)
    return Program(*names["program"])
