/* batch_norm and its gradients. Axis 1 has the channels. Training normalizes with the batch's own
 * statistics and updates the running ones; inference reads the running ones. */
#include "reference/families/normalization.h"
#include "reference/families/polynomial.h"

enum { RANK, SHAPE, EPS, WEIGHT, BIAS, TRAINING, MOMENTUM };
enum { RUNNING_MEAN = KERF_NORM_OUTPUT + 1, GRAD_RUNNING_MEAN = KERF_NORM_GRAD_BIAS + 1 };

/* clang-format off */
#define SHARED_PARAMS {"rank", KERF_RANK, .plain = 2, .min = 2}, KERF_SHAPE_PARAM, KERF_EPS_PARAM, \
    KERF_FLAG_PARAM("has_weight"), KERF_FLAG_PARAM("has_bias"), KERF_FLAG_PARAM("training")

static const kerf_param params[] = {
    SHARED_PARAMS, {"momentum", KERF_SCALAR, .optional = true, .range = kerf_fraction_range}, {0}};
static const kerf_param grad_params[] = {SHARED_PARAMS, {0}};

static const kerf_operand tensors[] = {
    KERF_NORM_TENSORS, {"running_mean", KERF_IN_OUT}, {"running_var", KERF_IN_OUT}, {0}};
static const kerf_operand grad_tensors[] = {
    KERF_NORM_GRAD_TENSORS, KERF_NORM_GRAD_BIAS_TENSOR, {"running_mean"}, {"running_var"}, {0}};
/* clang-format on */

/* running_var follows it. */
static int running_mean(const kerf_args *args)
{
    return args->op->tensors == tensors ? RUNNING_MEAN : GRAD_RUNNING_MEAN;
}

static kerf_norm describe(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_norm norm = {.input = kerf_ranked_shape(args),
                      .affine = {1, {p[SHAPE].at[1]}},
                      .outer = p[SHAPE].at[0],
                      .channels = p[SHAPE].at[1],
                      .inner = 1,
                      .group = 1,
                      .pooled = true,
                      .backward = args->op->tensors == grad_tensors,
                      .centered = true,
                      .weighted = p[WEIGHT].value,
                      .biased = p[BIAS].value,
                      .eps = p[EPS].real,
                      .given = p[TRAINING].value ? 0 : running_mean(args)};
    for (int axis = 2; axis < norm.input.rank; axis++)
        norm.inner = kerf_capped_product(norm.inner, norm.input.size[axis]);
    return norm;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_norm norm = describe(args);
    const int running = running_mean(args);
    shapes[running] = shapes[running + 1] = norm.affine;
    return kerf_norm_shape(norm, shapes);
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == running_mean(args) + 1)
        kerf_force_sign(&args->tensors[tensor], false, bits);
}

/* running += momentum * (the batch's mean or unbiased variance - running) */
static kerf_real updated(const kerf_reference *reference, const kerf_norm *norm, int64_t channel)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_norm_line(norm, channel * norm->inner);
    const bool mean = reference->output == RUNNING_MEAN;
    /* Too few elements for the statistic: some kernels give NaN, and some skip the update. */
    if (line.length < (mean ? 1 : 2))
        return kerf_anything();
    const kerf_moments moments = kerf_moments_of(reference, &line);
    const kerf_polynomial fresh = kerf_poly_factor(
        arithmetic,
        mean ? moments.mean : kerf_corrected(arithmetic, moments.variance, line.length, 1));
    const kerf_polynomial old = kerf_poly_at(reference, reference->output, channel);
    const double momentum = reference->args.params[MOMENTUM].real;
    const kerf_polynomial step = kerf_poly_mul(kerf_poly_factor(arithmetic, kerf_exact(momentum)),
                                               kerf_poly_sub(fresh, old));
    const kerf_real result = kerf_poly_total(arithmetic, kerf_poly_add(old, step));
    /* A kernel that keeps no running statistics does not multiply an infinity by 0. */
    if (momentum == 0 && !isfinite(result.value))
        return (kerf_real){old.value, old.error, KERF_MAY_OVERFLOW};
    return result;
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_norm norm = describe(&reference->args);
    if (norm.backward || reference->output == KERF_NORM_OUTPUT)
        return kerf_norm_element(reference, norm, index);
    return norm.given ? kerf_exact(kerf_at(reference, reference->output, index))
                      : updated(reference, &norm, index[0]);
}

const kerf_op kerf_op_batch_norm = {
    .name = "batch_norm",
    .formula = "output = (input - mean) / sqrt(var + eps) * weight + bias for each channel",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .constrain = constrain,
    .real = element,
};

const kerf_op kerf_op_batch_norm_backward = {
    .name = "batch_norm_backward",
    .formula = "the gradients of batch_norm by input, weight and bias",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = grad_params,
    .tensors = grad_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .constrain = constrain,
    .real = element,
};
