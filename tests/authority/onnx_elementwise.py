from judge import onnx_cases


@onnx_cases("add", "test_add*")
def binary(attributes, inputs, outputs):
    a, b = inputs
    shape = outputs[0].shape
    params = {"shape": shape, "a_dropped": len(shape) - a.ndim, "b_dropped": len(shape) - b.ndim}
    return params, {"a": a, "b": b}, {"output": outputs[0]}
