"""Notices that a Triton kernel on a GPU multiplies in TF32, which `tl.dot` does by default."""

import functools
import re
import sys
from typing import Any

from kerf.triton_cpu.hooks import after_import

COMPILER = "triton.compiler.compiler"
DOT = re.compile(r"\btt\.dot .*inputPrecision = tf32\b[^:]*: tensor<[\dx]+xf32\b")


class Launches:
    in_tf32 = False  # whether any has been since this was cleared


@functools.cache
def has_tf32(kernel: Any) -> bool:
    return bool(DOT.search(kernel.asm.get("ttir", "")))


def watch_launches() -> None:
    compiled = sys.modules[COMPILER].CompiledKernel
    before_launch = compiled.launch_metadata

    def note_launch(kernel: Any, *arguments: Any) -> Any:
        Launches.in_tf32 |= has_tf32(kernel)
        return before_launch(kernel, *arguments)

    compiled.launch_metadata = note_launch


@functools.cache
def install() -> None:
    after_import(COMPILER, watch_launches)
