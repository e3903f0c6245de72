"""Reductions, scans, rankings, softmaxes and norms, against ONNX's node cases."""

import numpy as np
from judge import onnx_cases


def along(array, axis):
    return {"shape": array.shape, "axis": int(axis) % array.ndim - array.ndim}


@onnx_cases("sum", "test_reduce_sum_[dekn]*")
@onnx_cases("mean", "test_reduce_mean_*")
@onnx_cases("prod", "test_reduce_prod_*")
@onnx_cases("amax", "test_reduce_max_*")
@onnx_cases("amin", "test_reduce_min_*")
@onnx_cases("logsumexp", "test_reduce_log_sum_exp_*")
def reduction(attributes, inputs, outputs):
    x = inputs[0]
    axes = [axis % x.ndim for axis in attributes.get("axes", inputs[1] if inputs[1:] else [])]
    if not axes and not attributes.get("noop_with_empty_axes"):
        axes = range(x.ndim)
    keep = [axis not in axes for axis in range(x.ndim)]
    output = outputs[0].reshape(np.where(keep, x.shape, 1))
    return {"shape": x.shape, "keep": keep}, {"input": x}, {"output": output}


def check_norm(p):
    @onnx_cases("vector_norm", f"test_reduce_l{p}_*")
    def norm(attributes, inputs, outputs):
        params, tensors, results = reduction(attributes, inputs, outputs)
        return params | {"p": str(p)}, tensors, results


check_norm(1)
check_norm(2)


@onnx_cases("softmax", "test_softmax_*")
@onnx_cases("log_softmax", "test_logsoftmax_*")
def softmax(attributes, inputs, outputs):
    return (
        along(inputs[0], attributes.get("axis", -1)),
        {"input": inputs[0]},
        {"output": outputs[0]},
    )


@onnx_cases("argmax", "test_argmax_*")
@onnx_cases("argmin", "test_argmin_*")
def argmax(attributes, inputs, outputs):
    params = along(inputs[0], attributes.get("axis", 0))
    params["ties"] = "last" if attributes.get("select_last_index") else "first"
    kept = attributes.get("keepdims", 1)
    output = outputs[0] if kept else np.expand_dims(outputs[0], params["axis"])
    return params, {"input": inputs[0]}, {"output": output}


@onnx_cases("cumsum", "test_cumsum_*")
def cumsum(attributes, inputs, outputs):
    flags = {name: bool(value) for name, value in attributes.items()}
    return along(*inputs) | flags, {"input": inputs[0]}, {"output": outputs[0]}


@onnx_cases("topk", "test_top_k*")
def topk(attributes, inputs, outputs):
    params = along(inputs[0], attributes.get("axis", -1))
    params |= {"k": inputs[1].item(), "smallest": not attributes.get("largest", 1)}
    return params, {"input": inputs[0]}, {"values": outputs[0], "indices": outputs[1]}


def affine(attributes, inputs):
    params = {"eps": attributes.get("epsilon", 1e-5), "has_weight": True, "has_bias": True}
    return params, dict(zip(("input", "weight", "bias"), inputs[:3], strict=True))


@onnx_cases("layer_norm", "test_layer_normalization_*")
def layer_norm(attributes, inputs, outputs):
    params, tensors = affine(attributes, inputs)
    return along(inputs[0], attributes.get("axis", -1)) | params, tensors, {"output": outputs[0]}


@onnx_cases("instance_norm", "test_instancenorm_*")
def instance_norm(attributes, inputs, outputs):
    params, tensors = affine(attributes, inputs)
    return params | {"shape": inputs[0].shape}, tensors, {"output": outputs[0]}


@onnx_cases("group_norm", "test_instancenorm_*")
def group_norm(attributes, inputs, outputs):
    params, tensors = affine(attributes, inputs)
    batch, channels, *size = inputs[0].shape
    params |= {"batch": batch, "groups": channels, "group_channels": 1, "size": size}
    return params, tensors, {"output": outputs[0]}


@onnx_cases("batch_norm", "test_batchnorm_*")
def batch_norm(attributes, inputs, outputs):
    params, tensors = affine(attributes, inputs)
    params |= {"shape": inputs[0].shape, "training": bool(attributes.get("training_mode"))}
    # ONNX updates running_var with the biased variance, so the momentum stays 0 here.
    running = {"running_mean": inputs[3], "running_var": inputs[4]}
    return params, tensors | running, {"output": outputs[0]} | running
