#include "reference/families/exponentials.h"
#include "reference/slice.h"
#include "reference/vectors.h"

enum { INPUT };

/* output[i] = exp(input[i] - largest) / sum over j of exp(input[j] - largest) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    const kerf_partition partition = kerf_partition_of(reference, &line);
    const kerf_real total = partition.total;
    if (isnan(total.value))
        return kerf_exact(NAN);
    if (total.error >= total.value)
        return kerf_anything();
    const kerf_real reciprocal = {1 / total.value,
                                  1 / (total.value - total.error) - 1 / total.value, 0};
    /* A weight that was taken against its block's largest element is rescaled once. */
    const long double exponent = kerf_at(reference, INPUT, index) - partition.largest;
    return kerf_mul(arithmetic, reciprocal,
                    kerf_softmax_weight(arithmetic, kerf_exact(exponent), exponent < 0));
}

KERF_WIDEST static void weights_of(const double *restrict exponents, double *restrict weights,
                                   int64_t count)
{
#pragma clang loop interleave(disable)
    for (int64_t i = 0; i < count; i++)
        weights[i] = exp(exponents[i]);
}

/* Below this, a weight is 0 in every dtype, and exp is slow to say so. */
static const double least_exponent = -700;

static void shift_line(const double *input, int64_t end, int64_t step, double *exponents)
{
    double largest = -INFINITY;
    for (int64_t i = 0; i < end; i += step)
        largest = input[i] > largest ? input[i] : largest;
    for (int64_t i = 0; i < end; i += step)
        exponents[i] = least_exponent > input[i] - largest ? least_exponent : input[i] - largest;
}

/* From weights and their exponents, to values and the first-order terms of that bound. */
static void normalize_line(const kerf_arithmetic *arithmetic, int64_t length, int64_t step,
                           double *value, double *bound)
{
    const double ulps = arithmetic->contract.ulps > 0.5 ? arithmetic->contract.ulps : 0.5;
    const double rescaling = 2 * arithmetic->contract.ulps + 1;
    const double unit = (double)arithmetic->unit * KERF_INSIDE_BOUND;
    double total = 0;
    double total_exponent = 0;
    int64_t ties = 0;
    for (int64_t i = 0; i < length * step; i += step) {
        total += value[i];
        total_exponent += value[i] * bound[i];
        ties += bound[i] == 0;
    }
    const double reciprocal = 1 / total;
    const double rescaled = (total - (double)ties) * (double)(length - 1) * rescaling;
    const double shared =
        (rescaled - 3 * total_exponent) * reciprocal + (double)length + 2 * ulps + 3;
    for (int64_t i = 0; i < length * step; i += step) {
        value[i] *= reciprocal;
        bound[i] = value[i] * (shared - 3 * bound[i]) * unit;
    }
}

static bool elements(const kerf_reference *reference, const kerf_slice *slice)
{
    if (!kerf_double_is_enough(reference) || !kerf_slice_is_whole(reference, slice))
        return false;
    const kerf_line line = kerf_axis_line(reference, INPUT, (int64_t[KERF_MAX_RANK]){0});
    if (kerf_is_long(&reference->arithmetic, line.length))
        return false;
    const int64_t step = line.stride[0];
    const int64_t block = line.length * step;
    kerf_slice_exact(slice);
    for (int64_t outer = 0; outer < slice->count; outer += block)
        for (int64_t at = outer; at < outer + step; at++)
            shift_line(reference->values[INPUT] + at, block, step, slice->bound + at);
    weights_of(slice->bound, slice->value, slice->count);
    for (int64_t outer = 0; outer < slice->count; outer += block)
        for (int64_t at = outer; at < outer + step; at++)
            normalize_line(&reference->arithmetic, line.length, step, slice->value + at,
                           slice->bound + at);
    return true;
}

const kerf_op kerf_op_softmax = {
    .name = "softmax",
    .formula = "output = exp(input) / sum(exp(input)) along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_softmax_shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
    .slice = elements,
};
