"""The Python expression for each elementwise operation. {0}, {1} and {2} are its operands."""

from kerf.triton_cpu.formats import EMULATED
from kerf.triton_cpu.ir import Operation

SAME_NAME = ("exp", "exp2", "log", "log2", "sin", "cos", "sqrt", "floor", "ceil")
# Their results are rounded to their format.
ROUNDED = {
    **{f"math.{name}": f"np.{name}({{0}})" for name in SAME_NAME},
    "arith.addf": "{0} + {1}",
    "arith.subf": "{0} - {1}",
    "arith.mulf": "{0} * {1}",
    **dict.fromkeys(("arith.divf", "tt.precise_divf", "tt.approx_divf"), "{0} / {1}"),
    "arith.remf": "np.fmod({0}, {1})",
    "math.fma": "fma({0}, {1}, {2})",
    "math.rsqrt": "np.reciprocal(np.sqrt({0}))",
    "tt.precise_sqrt": "np.sqrt({0})",
}
SIGNED = {
    "arith.addi": "{0} + {1}",
    "arith.subi": "{0} - {1}",
    "arith.muli": "{0} * {1}",
    "arith.divsi": "divide({0}, {1})",
    "arith.remsi": "np.fmod({0}, {1})",
    "arith.shli": "{0} << {1}",
    "arith.shrsi": "{0} >> {1}",
    "arith.maxsi": "np.maximum({0}, {1})",
    "arith.minsi": "np.minimum({0}, {1})",
    "math.absi": "abs({0})",
    "tt.mulhiui": "multiply_high({0}, {1})",
}
UNSIGNED = {
    "arith.divui": "{0} // {1}",
    "arith.remui": "{0} % {1}",
    "arith.shrui": "{0} >> {1}",
    "arith.maxui": "np.maximum({0}, {1})",
    "arith.minui": "np.minimum({0}, {1})",
}
# {source} and {target} are the formats of the first operand and of the result.
OTHERS = {
    "arith.andi": "{0} & {1}",
    "arith.ori": "{0} | {1}",
    "arith.xori": "{0} ^ {1}",
    "arith.negf": "-{0}",
    "math.absf": "abs({0})",
    "arith.maxnumf": "np.fmax({0}, {1})",
    "arith.minnumf": "np.fmin({0}, {1})",
    "arith.maximumf": "np.maximum({0}, {1})",
    "arith.minimumf": "np.minimum({0}, {1})",
    "arith.select": "np.where({0}, {1}, {2}) if {0}.ndim else {1} if {0} else {2}",
    "arith.extf": "{0}.astype({target}, copy=False)",
    "arith.truncf": "convert({0}, {target!r})",
    "arith.extui": "unsigned({0}).astype({target})",
    "arith.uitofp": "convert(unsigned({0}), {target!r})",
    "arith.fptosi": "to_integer({0}, {target})",
    "arith.fptoui": "to_integer({0}, UNSIGNED[size_of({target!r})]).view({target})",
    **dict.fromkeys(("tt.bitcast", "arith.bitcast"), "bitcast({0}, {source!r}, {target!r})"),
    "tt.ptr_to_int": "{0}",
    "tt.int_to_ptr": "{0}.astype(i64)",
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">=")
FIRST_UNSIGNED_COMPARISON = 6
# In the order of MLIR's predicates. Each of the next eight is the negation of one of these.
ORDERED = (
    "({0} < {0}) & ({1} < {1})",
    "{0} == {1}",
    "{0} > {1}",
    "{0} >= {1}",
    "{0} < {1}",
    "{0} <= {1}",
    "({0} < {1}) | ({0} > {1})",
    "({0} == {0}) & ({1} == {1})",
)
UNORDERED = tuple(f"~({ORDERED[i]})" for i in (6, 5, 4, 3, 2, 1, 7, 0))


def expression(op: Operation) -> str | None:
    if not op.operands or len(op.results) != 1:
        return None
    source, target = op.operands[0].element, op.results[0].element
    plain = [operand.name for operand in op.operands]
    unsigned = [f"unsigned({name})" for name in plain]
    signed = [f"(-{name}.astype(i8))" for name in plain] if source == "i1" else plain

    def truncated(text: str) -> str:
        return f"(({text}) & 1).astype(i1)" if target == "i1" else f"({text}).astype({target})"

    if op.name in ROUNDED:
        text = ROUNDED[op.name].format(*plain)
        return f"convert({text}, {target!r})" if target in EMULATED else text
    if op.name in SIGNED:
        text = SIGNED[op.name].format(*signed)
        return truncated(text) if target == "i1" else text
    if op.name in UNSIGNED:
        return truncated(UNSIGNED[op.name].format(*unsigned))
    if op.name in OTHERS:
        return OTHERS[op.name].format(*plain, source=source, target=target)
    match op.name:
        case "arith.extsi" | "arith.trunci":
            return truncated(signed[0])
        case "arith.sitofp":
            return f"convert({signed[0]}, {target!r})"
        case "tt.fp_to_fp":
            return f"convert({plain[0]}, {target!r}, {op.attributes.get('rounding') == '0'})"
        case "arith.cmpi":
            predicate = int(op.attributes["predicate"])
            left, right = unsigned if predicate >= FIRST_UNSIGNED_COMPARISON else signed
            return f"{left} {COMPARISONS[predicate]} {right}"
        case "arith.cmpf":
            return (ORDERED + UNORDERED)[int(op.attributes["predicate"])].format(*plain)
        case "tt.clampf" if op.attributes["propagateNan"] == "0":
            return "np.fmin(np.fmax({}, {}), {})".format(*plain)
        case "tt.clampf":
            return "np.minimum(np.maximum({}, {}), {})".format(*plain)
    return None
