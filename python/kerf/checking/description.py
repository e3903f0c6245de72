"""What the engine must know of a check. It holds no function, so it can pass between processes."""

from dataclasses import dataclass
from typing import Any

from kerf import triton_cpu
from kerf.checking.arguments import Choice, Number, Tensor
from kerf.checking.library import library_named
from kerf.checking.sizes import Values
from kerf.checking.spec import GRAD, Check, labels_of


@dataclass
class Description:
    name: str
    arrays: str
    dtypes: list[str]
    signature: str  # as in harness/case/op_signature.h
    where: str
    layouts: str
    contract: dict[str, Any]
    device: str
    forks: bool  # its file may run in the process that forks
    mutated: list[str]  # the tensors that the reference changes
    widens: bool  # the reference can run in f64
    sample: dict[str, Any]  # the parameters of a small case
    exact: bool = False  # as in Check


def dim_text(values: Values) -> str:
    if isinstance(values, range):
        return f"{values[0]}..{values[-1]}"
    return "|".join(map(str, values))


def tensor_text(name: str, tensor: Tensor) -> str:
    return f"{name}{f':{tensor.dtype}' if tensor.dtype else ''}[{','.join(map(str, tensor.shape))}]"


def range_text(tensor: Tensor) -> str:
    low, high = ("" if end is None else str(end) for end in (tensor.min, tensor.max))
    return f"={low}..{high}{'|nan' * tensor.special}" if low or high or tensor.special else ""


def layouts_text(check: Check) -> str:
    possible = library_named(check.arrays).layouts.split("|")
    possible += ["rows", "step"] * ("gapped" in possible)
    entries = []
    for name, tensor in check.tensors.items():
        asked = (tensor.layouts or check.layouts or "|".join(possible)).split("|")
        if words := [word for word in asked if word in possible and word != "contiguous"]:
            entries.append(f"{name}={'|'.join(words)}")
    return " ".join(entries)


def describe(
    check: Check, sample: dict[str, Any], mutated: list[str], widens: bool, costs: list[str]
) -> Description:
    words = [f"{name}={dim_text(values)}" for name, values in check.dims.items()]
    for name, each in check.arguments.items():
        if isinstance(each, Number):
            words.append(f"{name}={each.min:.17e}..{each.max:.17e}")
        elif isinstance(each, Choice):
            words.append(f"{name}={'|'.join(labels_of(each))}")
    words += [f"{GRAD}={'|'.join(check.incoming)}"] * check.backward
    words += [tensor_text(name, each) + range_text(each) for name, each in check.tensors.items()]
    words.append("->")
    changed = {*mutated, *check.inplace}
    words += [tensor_text(name, each) for name, each in check.tensors.items() if name in changed]
    steps = [
        f"{name} % {values.step} == {values.start % values.step}"
        for name, values in check.dims.items()
        if isinstance(values, range) and values.step > 1
    ]
    return Description(
        *(check.name, check.arrays, check.dtypes, "; ".join([" ".join(words), *costs])),
        where=", ".join([*steps, *check.where]),
        layouts=layouts_text(check),
        contract={"narrow": not check.far, "nondeterministic": True}
        | ({"alignment": check.align} if check.align else {}),
        device=check.device,
        # Where there is a GPU, any file may start it, and so does a backward pass on the CPU.
        forks=library_named(check.arrays).forks and not triton_cpu.has_gpu(),
        mutated=mutated,
        widens=widens,
        sample=sample,
        exact=check.exact,
    )
