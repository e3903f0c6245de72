/* layer_norm and rms_norm, which has no mean and no bias, and their gradients. Each normalizes over
 * all axes from `axis` on. */
#include "reference/families/normalization.h"

enum { RANK, SHAPE, AXIS, EPS, WEIGHT, BIAS };

/* clang-format off */
#define SHARED_PARAMS KERF_RANK_PARAM(1), KERF_SHAPE_PARAM, KERF_LINE_AXIS_PARAM, KERF_EPS_PARAM, \
    KERF_FLAG_PARAM("has_weight")
/* clang-format on */

static const kerf_param params[] = {SHARED_PARAMS, KERF_FLAG_PARAM("has_bias"), {0}};
static const kerf_param rms_params[] = {SHARED_PARAMS, {0}};

static const kerf_operand rms_tensors[] = {{"input"}, {"weight"}, {"output", KERF_OUTPUT}, {0}};
static const kerf_operand rms_grad_tensors[] = {KERF_NORM_GRAD_TENSORS, {0}};

static kerf_norm describe(const kerf_args *args)
{
    const kerf_value *p = args->params;
    const bool centered = args->op->params != rms_params;
    kerf_norm norm = {.input = kerf_ranked_shape(args),
                      .outer = 1,
                      .channels = 1,
                      .inner = 1,
                      .backward = args->op->tensors == kerf_norm_grad_tensors ||
                                  args->op->tensors == rms_grad_tensors,
                      .centered = centered,
                      .weighted = p[WEIGHT].value,
                      .biased = centered && p[BIAS].value,
                      .eps = p[EPS].real};
    for (int axis = 0; axis < norm.input.rank; axis++) {
        const int64_t size = norm.input.size[axis];
        if (axis < kerf_line_axis(args)) {
            norm.outer = kerf_capped_product(norm.outer, size);
        } else {
            norm.channels = kerf_capped_product(norm.channels, size);
            norm.affine.size[norm.affine.rank++] = size;
        }
    }
    norm.group = norm.channels;
    return norm;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_norm_shape(describe(args), shapes);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_norm_element(reference, describe(&reference->args), index);
}

const kerf_op kerf_op_layer_norm = {
    .name = "layer_norm",
    .formula = "output = (input - mean) / sqrt(var + eps) * weight + bias over the last axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_norm_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};

const kerf_op kerf_op_layer_norm_backward = {
    .name = "layer_norm_backward",
    .formula = "the gradients of layer_norm by input, weight and bias",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_norm_grad_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};

const kerf_op kerf_op_rms_norm = {
    .name = "rms_norm",
    .formula = "output = input / sqrt(mean(input^2) + eps) * weight over the last axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = rms_params,
    .tensors = rms_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};

const kerf_op kerf_op_rms_norm_backward = {
    .name = "rms_norm_backward",
    .formula = "the gradients of rms_norm by input and weight",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = rms_params,
    .tensors = rms_grad_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
