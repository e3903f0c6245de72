from judge import onnx_cases


@onnx_cases("bmm", "test_matmul_?d")
def matmul(attributes, inputs, outputs):
    a, b, output = (array.reshape(-1, *array.shape[-2:]) for array in (*inputs, *outputs))
    params = {"batch": len(a), "m": a.shape[1], "n": b.shape[2], "k": a.shape[2]}
    return params, {"a": a, "b": b}, {"output": output}


@onnx_cases("linear", "test_gemm_*")
def gemm(attributes, inputs, outputs):
    a, weight, *bias = inputs
    batch, features = outputs[0].shape
    if {"alpha", "beta", "transA"} & set(attributes) or (bias and bias[0].size != features):
        return None
    params = {
        "batch": batch,
        "in_features": a.shape[1],
        "out_features": features,
        "trans_weight": not attributes.get("transB"),
        "has_bias": bool(bias),
    }
    tensors = {"input": a, "weight": weight} | ({"bias": bias[0]} if bias else {})
    return params, tensors, {"output": outputs[0]}


@onnx_cases("matmul", "test_matmul_?d", "test_einsum_batch_matmul")
def batched(attributes, inputs, outputs):
    a, b = inputs
    params = {"shape": a.shape[:-2], "m": a.shape[-2], "n": b.shape[-1], "k": a.shape[-1]}
    return params, {"a": a, "b": b}, {"output": outputs[0]}
