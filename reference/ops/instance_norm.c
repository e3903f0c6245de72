/* instance_norm and its gradients. The input is [batch, channels, spatial axes...]. */
#include "reference/families/normalization.h"

enum { RANK, SHAPE, EPS, WEIGHT, BIAS };

static const kerf_param params[] = {
    [RANK] = {"rank", KERF_RANK, .plain = 3, .min = 3},
    [SHAPE] = KERF_NONEMPTY_SHAPE_PARAM,
    [EPS] = KERF_EPS_PARAM,
    [WEIGHT] = KERF_FLAG_PARAM("has_weight"),
    [BIAS] = KERF_FLAG_PARAM("has_bias"),
    {0},
};

/* It is group_norm with one channel in each group. */
static kerf_norm describe(const kerf_args *args)
{
    const kerf_shape input = kerf_ranked_shape(args);
    kerf_norm norm = {input, {1, {input.size[1]}}, input.size[0], input.size[1], .inner = 1};
    for (int axis = 2; axis < input.rank; axis++)
        norm.inner = kerf_capped_product(norm.inner, input.size[axis]);
    norm.group = 1;
    norm.centered = true;
    norm.weighted = args->params[WEIGHT].value;
    norm.biased = args->params[BIAS].value;
    norm.backward = args->op->tensors == kerf_norm_grad_tensors;
    norm.eps = args->params[EPS].real;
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

#define INSTANCE_NORM(label, text, checked_by, operands)                                      \
    {                                                                                         \
        .name = (label), .formula = (text), .authority = (checked_by), .dtypes = KERF_FLOATS, \
        .params = params, .tensors = (operands), .shape = shape,                              \
        .landmarks = kerf_square_landmarks, .real = element,                                  \
    }

const kerf_op kerf_op_instance_norm = INSTANCE_NORM(
    "instance_norm", "output = (input - mean) / sqrt(var + eps) * weight + bias over each plane",
    "ONNX, PyTorch", kerf_norm_tensors);
const kerf_op kerf_op_instance_norm_backward = INSTANCE_NORM(
    "instance_norm_backward", "the gradients of instance_norm by input, weight and bias", "PyTorch",
    kerf_norm_grad_tensors);
