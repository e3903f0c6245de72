/* group_norm and its gradients. The input is [batch, groups * group_channels, height, width]. */
#include "reference/families/normalization.h"

enum { BATCH, GROUPS, GROUP_CHANNELS, SIZE, EPS, WEIGHT, BIAS };

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [GROUPS] = {"groups", KERF_COUNT, .plain = 1, .min = 1},
    [GROUP_CHANNELS] = {"group_channels", KERF_SIZE, .plain = 1, .min = 1},
    [SIZE] = {"size", KERF_SIZE, 2, .plain = 1},
    [EPS] = KERF_EPS_PARAM,
    [WEIGHT] = KERF_FLAG_PARAM("has_weight"),
    [BIAS] = KERF_FLAG_PARAM("has_bias"),
    {0},
};

static kerf_norm describe(const kerf_args *args)
{
    const kerf_value *p = args->params;
    const int64_t channels = p[GROUPS].value * p[GROUP_CHANNELS].value;
    return (kerf_norm){.input = {4, {p[BATCH].value, channels, p[SIZE].at[0], p[SIZE].at[1]}},
                       .affine = {1, {channels}},
                       .outer = p[BATCH].value,
                       .channels = channels,
                       .inner = p[SIZE].at[0] * p[SIZE].at[1],
                       .group = p[GROUP_CHANNELS].value,
                       .backward = args->op->tensors == kerf_norm_grad_tensors,
                       .centered = true,
                       .weighted = p[WEIGHT].value,
                       .biased = p[BIAS].value,
                       .eps = p[EPS].real};
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_norm_shape(describe(args), shapes);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_norm_element(reference, describe(&reference->args), index);
}

const kerf_op kerf_op_group_norm = {
    .name = "group_norm",
    .formula = "output = (input - mean) / sqrt(var + eps) * weight + bias over groups of channels",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_norm_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};

const kerf_op kerf_op_group_norm_backward = {
    .name = "group_norm_backward",
    .formula = "the gradients of group_norm by input, weight and bias",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_norm_grad_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
