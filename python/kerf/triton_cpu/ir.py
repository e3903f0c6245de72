"""Parses Triton IR in MLIR's generic form, in which every operation has the same syntax."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

STRING = r'"(?:[^"\\]|\\.)*"'
OPERATION = re.compile(r'(?:(%.*?) = )?"([\w.]+)"\((.*?)\)(?:\[(.*?)\])?(.*)')
ENDING = re.compile(r"(.*) : \((?:.*)\) -> (.*?)(?: loc\((.*)\))?")
ATTRIBUTE = re.compile(rf"([\w.]+) = (@?{STRING}|\w+<[^>]*>|[^,}} ]+)")
ARGUMENT = re.compile(r"(%[^\s:]+): (.*?)(?: loc\(|, (?=%)|\):)")
TYPE = re.compile(r"tensor<((?:\d+x)*)(!tt\.ptr<[^>]*>|\w+)>|(![\w.]+<[^>]*>+|\w+)")


@dataclass(eq=False)
class Value:
    name: str  # a Python name, unique in its module
    element: str  # "f32", "i1", ... or "ptr"
    shape: tuple[int, ...]
    pointee: str = ""

    def __str__(self) -> str:
        return self.name


@dataclass
class Block:
    label: str
    arguments: list[Value]
    operations: list["Operation"] = field(default_factory=list)


@dataclass
class Operation:
    name: str
    operands: list[Value]
    results: list[Value]
    attributes: dict[str, str]
    regions: list[list[Block]]
    successors: list[str]
    place: str  # as in "softmax.py:12"

    def body(self, region: int = 0) -> Block:
        return self.regions[region][0]

    def integers(self, attribute: str) -> list[int]:
        return [int(n) for n in re.findall(r"-?\d+", self.attributes[attribute].partition(":")[2])]

    def segments(self) -> list[list[Value]]:
        operands = iter(self.operands)
        sizes = self.integers("operandSegmentSizes")
        return [[next(operands) for _ in range(size)] for size in sizes]

    def callee(self) -> str:
        return unquoted(self.attributes["callee"].removeprefix("@"))

    def branches(self) -> list[tuple[str, list[Value]]]:
        """The blocks to which it may jump, each with the values that it passes."""
        passed = self.segments()[1:] if len(self.successors) > 1 else [self.operands]
        return list(zip(self.successors, passed, strict=False))

    def walk(self) -> Iterator["Operation"]:
        yield self
        for region in self.regions:
            for block in region:
                for operation in block.operations:
                    yield from operation.walk()


def unquoted(text: str) -> str:
    if not text.startswith('"'):
        return text
    plain = re.sub(
        rb"\\([0-9A-F]{2})|\\(.)",
        lambda escape: escape[2] or bytes.fromhex(escape[1].decode()),
        text[1:-1].encode(),
    )
    return plain.decode(errors="replace")


class Parser:
    def __init__(self, text: str, library: str) -> None:
        lines = [line.strip() for line in text.split("\n")]
        self.locations = dict(line.split(" = ", 1) for line in lines if line.startswith("#loc"))
        self.lines = [line for line in reversed(lines) if line and not line.startswith("#")]
        self.library = library
        self.places: dict[str, str] = {}
        self.values: dict[str, Value] = {}
        self.count = 0

    def place(self, location: str) -> str:
        """The innermost call site that is not in Triton's own library."""
        if location not in self.places:
            self.places[location] = ""
            for alias, file, line in re.findall(rf"(#loc\d*)|({STRING}):(\d+)", location):
                if alias:
                    self.places[location] = self.place(self.locations[alias])
                elif not unquoted(file).startswith(self.library):
                    self.places[location] = f"{os.path.basename(unquoted(file))}:{line}"
                if self.places[location]:
                    break
        return self.places[location]

    def define(self, names: list[str], types: list[tuple[str, ...]]) -> list[Value]:
        for name, (sizes, element, scalar) in zip(names, types, strict=True):
            self.count += 1
            shape = tuple(int(size) for size in sizes.split("x")[:-1])
            pointer = re.match(r"!tt\.ptr<(\w+)", element or scalar)
            kind, pointee = ("ptr", pointer[1]) if pointer else (element or scalar, "")
            self.values[name] = Value(f"v{self.count}", kind, shape, pointee)
        return [self.values[name] for name in names]

    def region(self) -> list[Block]:
        blocks: list[Block] = []
        while not self.lines[-1].startswith("}"):
            if self.lines[-1].startswith("^"):
                line = self.lines.pop()
                arguments = ARGUMENT.findall(re.sub(STRING, "", line))
                types = [TYPE.findall(text)[0] for _, text in arguments]
                values = self.define([name for name, _ in arguments], types)
                blocks.append(Block(re.split(r"[(:]", line)[0], values))
            else:
                blocks = blocks or [Block("^bb0", [])]
                blocks[-1].operations.append(self.operation())
        return blocks

    def operation(self) -> Operation:
        start = OPERATION.fullmatch(self.lines.pop())
        assert start
        defined, name, used, successors, rest = start.groups("")
        operands = [self.values[operand] for operand in used.split(", ") if operand]
        regions = []
        while rest.endswith("{"):
            regions.append(self.region())
            rest += self.lines.pop()
        ending = ENDING.fullmatch(rest)
        assert ending
        names = []
        for group in filter(None, defined.split(", ")):
            stem, _, count = group.partition(":")
            names += [f"{stem}#{i}" for i in range(int(count))] if count else [stem]
        return Operation(
            name,
            operands,
            self.define(names, TYPE.findall(ending[2])),
            {key: unquoted(value) for key, value in ATTRIBUTE.findall(ending[1])},
            regions,
            successors.split(", ") if successors else [],
            self.place(ending[3] or ""),
        )


def parse(text: str, library: str) -> dict[str, Operation]:
    """A module's functions by name. Places under the folder `library` give way to their callers."""
    functions = Parser(text, library).operation().body().operations
    return {function.attributes["sym_name"]: function for function in functions}
