"""ONNX's cases for the ops that move data, and for resizing."""

import numpy as np
from judge import onnx_cases
from onnx_windows import resized


@onnx_cases("pad", "test_constant_pad", "test_edge_pad", "test_reflect_pad")
def pad(attributes, inputs, outputs):
    x, pads, *value = inputs
    mode = attributes["mode"].decode().replace("edge", "replicate")
    params = {"shape": x.shape, "mode": mode, "before": pads[: x.ndim], "after": pads[x.ndim :]}
    return params, dict(zip(("input", "value"), (x, *value), strict=False)), {"output": outputs[0]}


@onnx_cases("transpose", "test_transpose_*")
def transpose(attributes, inputs, outputs):
    (x,) = inputs
    axes, swap = list(range(x.ndim)), []
    for axis, wanted in enumerate(attributes.get("perm", axes[::-1])):
        other = axes.index(wanted)
        axes[axis], axes[other] = axes[other], axes[axis]
        swap.append(other - axis)
    return {"shape": x.shape, "swap": swap}, {"input": x}, {"output": outputs[0]}


@onnx_cases("cat", "test_concat_*")
def cat(attributes, inputs, outputs):
    a, b = inputs
    axis = attributes["axis"] % a.ndim
    params = {"shape": a.shape, "axis": axis, "inputs": 2, "lengths": [b.shape[axis], 0, 0]}
    return params, {"input0": a, "input1": b}, {"output": outputs[0]}


@onnx_cases("slice", "test_slice*")
def sliced(attributes, inputs, outputs):
    x, starts, _, *rest = inputs
    axes = rest[0] if rest else np.arange(len(starts))
    start, step = np.zeros(x.ndim, int), np.ones(x.ndim, int)
    start[axes] = starts
    step[axes] = rest[1] if len(rest) > 1 else 1
    if (step < 0).any() or (start >= x.shape).any():
        return None
    params = {"shape": x.shape, "start": start, "step": step, "length": outputs[0].shape}
    return params, {"input": x}, {"output": outputs[0]}


@onnx_cases("repeat", "test_tile*")
def repeat(attributes, inputs, outputs):
    x, repeats = inputs
    return {"shape": x.shape, "repeats": repeats}, {"input": x}, {"output": outputs[0]}


@onnx_cases("pixel_shuffle", "test_depthtospace*")
@onnx_cases("pixel_unshuffle", "test_spacetodepth*")
def pixel_shuffle(attributes, inputs, outputs):
    wide, deep = sorted((inputs[0].shape, outputs[0].shape))
    params = {"batch": wide[0], "channels": wide[1], "size": deep[2:]}
    params |= {"factor": attributes["blocksize"], "blocks_first": attributes.get("mode") != b"CRD"}
    return params, {"input": inputs[0]}, {"output": outputs[0]}


@onnx_cases("gather", "test_gather_elements_*")
@onnx_cases("scatter", "test_scatter_with*", "test_scatter_elements_with_[an]*", "*ts_without_axis")
@onnx_cases("scatter_add", "test_scatter_elements_with_duplicate_indices")
def by_element(attributes, inputs, outputs):
    x, index, *src = inputs
    axis = attributes.get("axis", 0)
    trim = np.subtract(x.shape, index.shape)
    trim[axis] = 0
    params = {"shape": x.shape, "axis": axis, "count": index.shape[axis], "trim": trim}
    tensors = dict(zip(("input", "index", "src"), (x, index % x.shape[axis], *src), strict=False))
    return params, tensors, {"output": outputs[0]}


@onnx_cases("index_select", "test_gather_[012n]*")
def index_select(attributes, inputs, outputs):
    x, index = inputs
    axis = attributes["axis"]
    params = {"shape": x.shape, "axis": axis, "count": index.size}
    y = outputs[0].reshape(*x.shape[:axis], index.size, *x.shape[axis + 1 :])
    return params, {"input": x, "index": index % x.shape[axis]}, {"output": y}


@onnx_cases("embedding", "test_gather_0", "test_gather_negative_indices")
def embedding(attributes, inputs, outputs):
    weight, index = inputs
    params = {"shape": index.shape, "rows": len(weight), "features": weight[0].size}
    y = outputs[0].reshape(*index.shape, -1)
    return params, {"weight": weight, "index": index % len(weight)}, {"output": y}


@onnx_cases("tril", "test_tril*")
@onnx_cases("triu", "test_triu*")
def triangle(attributes, inputs, outputs):
    x, *diagonal = inputs
    params = {"shape": x.shape, "diagonal": int(diagonal[0]) if diagonal else 0}
    return params, {"input": x}, {"output": outputs[0]}


# ONNX's other cases have scales that are not the ratio of the sizes, or break a tie downwards.
@onnx_cases(
    "upsample_nearest2d",
    "test_resize_upsample_scales_nearest",
    "test_resize_upsample_sizes_nearest",
)
@onnx_cases("upsample_bilinear2d", "test_resize_upsample_scales_linear*")
@onnx_cases(
    "upsample_bicubic2d", "test_resize_upsample_scales_cubic", "*up*_cubic_a*", "*_sizes_cubic"
)
def resize(attributes, inputs, outputs):
    params, tensors, results = resized(attributes, inputs, outputs)
    coordinates = attributes.get("coordinate_transformation_mode", b"half_pixel").decode()
    return params | {"coordinates": coordinates}, tensors, results


@onnx_cases("diagonal", "test_einsum_batch_diagonal")
def diagonal(attributes, inputs, outputs):
    params = {"shape": inputs[0].shape, "axis": 1, "other_axis": 2}
    return params, {"input": inputs[0]}, {"output": outputs[0]}


@onnx_cases("index", "test_gathernd_example_*32")
@onnx_cases("index_put", "test_scatternd")
@onnx_cases("index_put_add", "test_scatternd_add")
def by_tuples(attributes, inputs, outputs):
    x, tuples, *src = inputs
    vectors = tuples.reshape(-1, tuples.shape[-1]).T
    params = {"shape": x.shape, "axis": 0, "count": vectors.shape[1], "indices": len(vectors)}
    tensors = {"input": x} | {f"index{i}": vector for i, vector in enumerate(vectors)}
    if src:
        return params, tensors | {"src": src[0]}, {"output": outputs[0]}
    return params, tensors, {"output": outputs[0].reshape(-1, *x.shape[len(vectors) :])}


@onnx_cases("scatter_reduce", "test_scatter_elements_with_duplicate_indices")
def scatter_reduce(attributes, inputs, outputs):
    params, tensors, results = by_element(attributes, inputs, outputs)
    return params | {"reduce": "sum"}, tensors, results


# The expected values of these cases are given to four decimal places.
@onnx_cases("grid_sample2d", "test_gridsample*", contract="absolute_error = 0.0001")
def grid_sample(attributes, inputs, outputs):
    params, tensors, results = resized(attributes, inputs, outputs)
    params["mode"] = attributes.get("mode", b"linear").decode().removeprefix("bi")
    params["padding"] = attributes.get("padding_mode", b"zeros").decode()
    params["align_corners"] = bool(attributes.get("align_corners"))
    return params, tensors | {"grid": inputs[1]}, results
