"""ONNX's node cases for the element-wise ops."""

import numpy as np
from judge import STORAGE, dtype_name, onnx_cases

# The expected outputs come from NumPy's f32 functions, which are good to 4 ULPs.
NUMPY = "ulps = 4"


def held(*arrays):
    """Whether kerf has each array's dtype. Its u16 is only the storage of bf16."""
    return all(a.dtype in STORAGE.values() and a.dtype != np.uint16 for a in arrays)


def unary(attributes, inputs, outputs, **params):
    return {"shape": inputs[0].shape, **params}, {"input": inputs[0]}, {"output": outputs[0]}


def broadcasting(*names):
    def translate(attributes, inputs, outputs):
        if len(inputs) != len(names) or not held(*inputs) or inputs[-1].dtype != inputs[-2].dtype:
            return None
        shape = outputs[0].shape
        params = {"shape": shape}
        for name, array in zip(names, inputs, strict=True):
            dropped = len(shape) - array.ndim
            params[f"{name}_dropped"] = dropped
            params[f"{name}_broadcast"] = [size == 1 for size in (0,) * dropped + array.shape]
        tensors = dict(zip(names, inputs, strict=True))
        return params, tensors, {"output": outputs[0]}, dtype_name(inputs[-1])

    return translate


binary = broadcasting("a", "b")

for op in ["abs", "sign", "relu", "round", "isnan", "isinf", "hardswish"]:
    onnx_cases(op, f"test_{op}")(unary)
for op in ["neg", "floor", "ceil", "sqrt", "reciprocal", "sigmoid", "softplus"]:
    onnx_cases(op, f"test_{op}", f"test_{op}_example")(unary)
for op in [
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
]:
    onnx_cases(op, f"test_{op}", f"test_{op}_example", contract=NUMPY)(unary)
onnx_cases("logical_not", "test_not_*")(unary)

for op, patterns in {
    "add": "add*",
    "sub": "sub*",
    "mul": "mul*",
    "div": "div*",
    "pow": "pow*",
    "maximum": "max_*",
    "minimum": "min_*",
    "fmod": "mod_mixed_sign_float* mod_int64_fmod",
    "remainder": "mod_mixed_sign_int* mod_uint8 mod_broadcast",
    "eq": "equal*",
    "lt": "less less_bcast",
    "le": "less_equal*",
    "gt": "greater greater_bcast",
    "ge": "greater_equal*",
    "logical_and": "and*",
    "logical_or": "or*",
    "logical_xor": "xor*",
    "bitwise_left_shift": "bitshift_left_uint8",
    "bitwise_right_shift": "bitshift_right_uint8",
}.items():
    onnx_cases(op, *(f"test_{pattern}" for pattern in patterns.split()))(binary)
onnx_cases("prelu", "test_prelu_*")(broadcasting("input", "weight"))
onnx_cases("where", "test_where_*")(broadcasting("condition", "a", "b"))


@onnx_cases("leaky_relu", "test_leakyrelu*")
def leaky_relu(attributes, inputs, outputs):
    slope = np.float32(attributes.get("alpha", 0.01))
    return unary(attributes, inputs, outputs, negative_slope=slope)


@onnx_cases("selu", "test_selu_default", contract=NUMPY)
@onnx_cases("elu", "test_elu*", contract=NUMPY)
def elu(attributes, inputs, outputs):
    """The expected outputs come from exp(x) - 1, which cancels just below 0."""
    kept = (inputs[0] <= -1) | (inputs[0] >= 0)
    return unary(attributes, [inputs[0][kept]], [outputs[0][kept]], **attributes)


@onnx_cases("erf", "test_erf")
def erf(attributes, inputs, outputs):
    """One channel, since a case holds at most 2,048 explicit values."""
    return unary(attributes, [inputs[0][0, 0]], [outputs[0][0, 0]])


def clip(*names):
    def translate(attributes, inputs, outputs):
        limits = {"min": "-inf", "max": "inf"} | dict(zip(names, inputs[1:], strict=True))
        return unary(attributes, inputs, outputs, **limits)

    return translate


onnx_cases("clamp", "test_clip", "test_clip_example", "test_clip_[ios]*bounds")(clip("min", "max"))
onnx_cases("clamp", "test_clip_default*_min")(clip("min"))
onnx_cases("clamp", "test_clip_default*_max")(clip("max"))
onnx_cases("clamp", "test_clip_default*_inbounds")(clip())


@onnx_cases("cast", "test_cast_[DF]*_to_[DF]*")
def cast(attributes, inputs, outputs):
    return *unary(attributes, inputs, outputs), None, dtype_name(outputs[0])
