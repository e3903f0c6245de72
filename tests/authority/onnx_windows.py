"""ONNX's cases for convolution and pooling."""

import numpy as np
from judge import onnx_cases


def window(attributes, kernel, x, y):
    axes = len(kernel)
    stride = np.array(attributes.get("strides", [1] * axes))
    dilation = np.array(attributes.get("dilations", [1] * axes))
    pads = attributes.get("pads", [0] * 2 * axes)
    params = {"kernel": kernel, "stride": stride, "dilation": dilation, "size": x.shape[2:]}
    params |= {"batch": len(x), "pad_begin": pads[:axes], "pad_end": pads[axes:]}
    if attributes.get("auto_pad") == b"SAME_UPPER":
        params["padding"] = "same"
    if attributes.get("auto_pad") == b"SAME_LOWER":
        reach = (np.array(y.shape[2:]) - 1) * stride + (np.array(kernel) - 1) * dilation + 1
        total = reach - x.shape[2:]
        params |= {"pad_begin": total - total // 2, "pad_end": total // 2}
    return params


@onnx_cases("conv2d", "test_basic_conv_*", "test_conv_*")
def conv(attributes, inputs, outputs):
    x, weight = inputs
    params = window(attributes, weight.shape[2:], x, outputs[0])
    params |= {"group_inputs": weight.shape[1], "group_outputs": weight.shape[0]}
    return params, {"input": x, "weight": weight}, {"output": outputs[0]}


@onnx_cases("conv_transpose1d", "test_convtranspose_1d")
@onnx_cases("conv_transpose3d", "test_convtranspose_3d")
@onnx_cases("conv_transpose2d", "test_convtranspose", "test_convtranspose_[dkpw]*")
def conv_transpose(attributes, inputs, outputs):
    x, weight = inputs
    params = window(attributes, weight.shape[2:], x, outputs[0])
    params |= {"group_inputs": weight.shape[0], "group_outputs": weight.shape[1]}
    params["output_padding"] = attributes.get("output_padding", [0] * (x.ndim - 2))
    return params, {"input": x, "weight": weight}, {"output": outputs[0]}


@onnx_cases("max_pool1d", "test_maxpool_1d*")
@onnx_cases("max_pool2d", "test_maxpool_2d*")
@onnx_cases("max_pool3d", "test_maxpool_3d*")
@onnx_cases("max_pool2d_with_indices", "test_maxpool_with_argmax*")
@onnx_cases("avg_pool1d", "test_averagepool_1d*")
@onnx_cases("avg_pool2d", "test_averagepool_2d*")
@onnx_cases("avg_pool3d", "test_averagepool_3d*")
def pool(attributes, inputs, outputs):
    # A case holds at most 2,048 explicit values: take one channel, and a corner of a volume.
    x, y = (array[:, :1].astype(np.float32) for array in (inputs[0], outputs[0]))
    kernel = attributes["kernel_shape"]
    if len(kernel) == 3:
        y = y[..., :8, :8, :8]
        x = x[(..., *(slice(7 + taps) for taps in kernel))]
    params = window(attributes, kernel, x, y) | {"channels": 1}
    for flag in {"ceil_mode", "count_include_pad"} & set(attributes):
        params[flag] = bool(attributes[flag])
    results = {"output": y}
    if len(outputs) == 2:
        order = "F" if attributes.get("storage_order") else "C"
        coordinates = np.unravel_index(outputs[1], x.shape[2:], order)
        results["indices"] = np.ravel_multi_index(coordinates, x.shape[2:])
    return params, {"input": x}, results


@onnx_cases("adaptive_avg_pool2d", "test_globalaveragepool*")
@onnx_cases("adaptive_max_pool2d", "test_globalmaxpool*")
@onnx_cases("upsample_nearest2d", "test_upsample_nearest")
def resized(attributes, inputs, outputs):
    x, y = inputs[0], outputs[0]
    params = {"batch": len(x), "channels": x.shape[1], "size": x.shape[2:]}
    return params | {"output_size": y.shape[2:]}, {"input": x}, {"output": y}
