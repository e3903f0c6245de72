"""Writes a call as a script that needs no kerf."""

import pprint
import shlex
import sys
import textwrap
from typing import Any

from kerf.buffers import FORMATS
from kerf.checks import value_of
from kerf.target import Call, OpKernel, text_of

START_UP_SECONDS = 600  # for imports and compiling
SHOWN_VALUES = 16


def comment(text: str) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())


def head(kernel: OpKernel, facts: dict[str, Any], environment: dict[str, str]) -> str:
    settings = "".join(f"os.environ.setdefault{pair!r}\n" for pair in environment.items())
    return "\n".join(
        [
            comment(f"run: {shlex.join([sys.executable, facts['file']])}\n{facts['about']}")
            + comment("The call and its data are at the end. It exits with 0 if it passes."),
            f"import os\nfrom math import inf, nan\n\n{settings}",
            text_of("buffers.py"),
            text_of("checks.py"),
            kernel.prelude(),
            "STEPS = []\n",
        ]
    )


def tensor_source(name: str, fields: list[Any]) -> str:
    _, dtype, shape, strides, data = fields
    lines = [f"{name!r}: Tensor(", f"    {dtype!r}, {shape}, {strides},"]
    if 0 < len(data["bits"]) <= SHOWN_VALUES and not dtype.startswith("c"):
        size = FORMATS[dtype].size
        values = [value_of(dtype, (n % 256**size).to_bytes(size, "little")) for n in data["bits"]]
        lines.append(f"    # {values}")
    for key, value in data.items():
        if value:
            text = pprint.pformat(value, width=80, compact=True)
            lines.append(textwrap.indent(f"{key}={text},", "    "))
    return textwrap.indent("\n".join([*lines, "),\n"]), "    ")


def script(
    kernel: OpKernel, call: Call, fields: dict[str, Any], environment: dict[str, str]
) -> str:
    """The part of the script for one step of the case."""
    facts = fields["facts"]
    text = head(kernel, facts, environment) if facts["step"] == 0 else ""
    text += f"\n\ndef call(buffers):\n{textwrap.indent(kernel.statements(call), '    ')}\n\n\n"
    tensors = "".join(tensor_source(*item) for item in fields["tensors"].items())
    text += f"STEPS.append(Step(call, invalid={facts['invalid']}, tensors={{\n{tensors}}}))\n"
    if facts["step"] == facts["steps"] - 1:
        seconds = facts["seconds"] + START_UP_SECONDS
        options = (
            f"threads={max(facts['threads'], 1)}, seconds={seconds}, repeats={facts['repeats']}"
        )
        text += f"\nsys.exit(main(STEPS, {options}))\n"
    return text
