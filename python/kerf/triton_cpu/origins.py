"""Works out from which of a kernel's arguments each pointer may derive."""

from collections import defaultdict
from collections.abc import Iterator

from kerf.triton_cpu.ir import Operation, Value

ANYWHERE = -1  # the origin of a pointer that was loaded, or made from an integer


def returned(region_owner: Operation, region: int = 0) -> Iterator[list[Value]]:
    for block in region_owner.regions[region]:
        if block.operations and not block.operations[-1].successors:
            yield block.operations[-1].operands


def flows(op: Operation, functions: dict[str, Operation]) -> Iterator[tuple[list[Value], ...]]:
    """Pairs of lists: each value of the first becomes its counterpart in the second."""
    if op.name == "scf.for":
        for values in (op.operands[3:], *returned(op)):
            yield values, op.body().arguments[1:]
            yield values, op.results
    elif op.name == "scf.while":
        for values in (op.operands, *returned(op, 1)):
            yield values, op.body().arguments
        for values in returned(op):
            yield values[1:], op.body(1).arguments
            yield values[1:], op.results
    elif op.name == "scf.if":
        for values in (*returned(op), *returned(op, 1)):
            yield values, op.results
    elif op.name == "tt.call":
        callee = functions[op.callee()]
        yield op.operands, callee.body().arguments
        for values in returned(callee):
            yield values, op.results
    elif op.name == "tt.func":
        blocks = {block.label: block for block in op.regions[0]}
        for block in blocks.values():
            for label, values in block.operations[-1].branches():
                yield values, blocks[label].arguments
    elif op.name != "tt.load":
        for operand in op.operands:
            yield [operand] * len(op.results), op.results


def find(kernel: Operation, functions: dict[str, Operation]) -> dict[Value, set[int]]:
    """Origins are numbers of the kernel's parameters."""
    pending = [(value, i) for i, value in enumerate(kernel.body().arguments)]
    successors = defaultdict(list)
    for function in functions.values():
        for op in function.walk():
            if op.name in ("tt.load", "tt.int_to_ptr"):
                pending.append((op.results[0], ANYWHERE))
            for sources, targets in flows(op, functions):
                for source, target in zip(sources, targets, strict=True):
                    successors[source].append(target)
    origins: dict[Value, set[int]] = defaultdict(set)
    while pending:
        value, origin = pending.pop()
        if value.element == "ptr" and origin not in origins[value]:
            origins[value].add(origin)
            pending += [(target, origin) for target in successors[value]]
    return origins
