"""Mutants of C source: each rule is applied once at every place where it matches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NAME = r"[A-Za-z_](?:\w|\.|->|\[[^\]]*\])*"
OPERAND = rf"(?:{NAME}|0x[0-9a-f]+|\d+)(?![\w(.\[]|->| \*)"
# The last argument of a load or a store: the number of elements that are left.
LEFT = r"(?<=, )(left|\w+ - [ijo])(?=[),])"
AS_F16 = "INTRINSIC(cvtph_ps)(INTRINSIC(cvtps_ph)({}, 0))"

# For each kind of fault, patterns and their replacements.
RULES: dict[str, list[tuple[str, str]]] = {
    "bound off by one": [
        (r" < ", " <= "),
        (r" <= ", " < "),
        (r" > ", " >= "),
        (r" >= ", " > "),
        (r"(for \(\w+ \w+ = 0)(?=[;,])", r"\1 + 1"),
    ],
    "wrong mask": [
        (LEFT, "LANES"),
        (LEFT, r"\1 - 1"),
        (r"\b0x[0-9a-f]+\b(?![.p])", r"(\g<0> >> 1)"),
    ],
    "wrong stride": [
        (r"\.row\b", ".column"),
        (r"\.column\b", ".row"),
        (r" \* step\b", ""),
        (r"\b(in|by|strides|dilation)\[(\d)\]", r"\1[\2 ^ 1]"),
        (r"\+= (LANES|BLOCK|DEPTH|TILE_\w+)", r"\g<0> + 1"),
    ],
    "wrong sign": [
        (r" \+ ", " - "),
        (r" - ", " + "),
        (r"(?<=[(\[ ])-(?=[\w(])", ""),
    ],
    "dropped tail": [(r"(\w+) < (\w+); \1 \+= (\w+)\)", r"\1 + \3 <= \2; \1 += \3)")],
    "narrower accumulator": [
        (r"= (fused\(.*\));", "= " + AS_F16.format(r"\1") + ";"),
        (r"(\S+) \+= (.*);$", r"\1 = " + AS_F16.format(r"\1 + \2") + ";"),
    ],
    "missing subtraction": [(rf" - {OPERAND}", "")],
    "wrong rounding": [
        (r"_TO_NEAREST_INT", "_TO_ZERO"),
        (r"cvttps", "cvtps"),
        (r" \+ 0x[0-9a-f]+ \+ \([^()]*\)", ""),
        (r" \+ \([^()]* & 1\)", ""),
        (r" \+ (\w+) - 1\) / \1", r") / \1"),
    ],
}


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    rule: str
    changed: str  # the line as it now reads
    source: str

    @property
    def name(self) -> str:
        return f"{self.file.name}:{self.line} {self.changed}"


def mutants_of(file: Path) -> Iterator[Mutant]:
    source = file.read_text()
    lines = source.split("\n")
    comments_and_directives = re.compile(r"/\*.*?\*/|^#[^\n]*", re.DOTALL | re.MULTILINE)
    code = comments_and_directives.sub(lambda found: re.sub(r".", " ", found[0]), source)
    for index, line in enumerate(code.split("\n")):
        for rule, edits in RULES.items():
            for pattern, replacement in edits:
                for found in re.finditer(pattern, line):
                    changed = line[: found.start()] + found.expand(replacement)
                    changed += line[found.end() :]
                    text = "\n".join([*lines[:index], changed, *lines[index + 1 :]])
                    yield Mutant(file, index + 1, rule, changed.strip(), text)
