#include "reference/families/normalization.h"

#include "reference/families/polynomial.h"

const kerf_operand kerf_norm_tensors[] = {KERF_NORM_TENSORS, {0}};
const kerf_operand kerf_norm_grad_tensors[] = {
    KERF_NORM_GRAD_TENSORS, KERF_NORM_GRAD_BIAS_TENSOR, {0}};

static const kerf_shape absent = {.rank = 1};

kerf_range kerf_fraction_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 1};
}

int64_t kerf_norm_shape(const kerf_norm *norm, kerf_shape *shapes)
{
    shapes[KERF_NORM_WEIGHT] = norm->weighted ? norm->affine : absent;
    shapes[KERF_NORM_BIAS] = norm->biased ? norm->affine : absent;
    shapes[KERF_NORM_INPUT] = norm->input;
    shapes[norm->centered ? KERF_NORM_OUTPUT : KERF_NORM_BIAS] = norm->input;
    return 16;
}

int64_t kerf_norm_grad_shape(const kerf_norm *norm, kerf_shape *shapes)
{
    shapes[KERF_NORM_INPUT] = shapes[KERF_NORM_GRAD_OUTPUT] = norm->input;
    shapes[KERF_NORM_GRAD_INPUT] = norm->input;
    shapes[KERF_NORM_WEIGHT] = norm->weighted ? norm->affine : absent;
    shapes[KERF_NORM_GRAD_WEIGHT] = shapes[KERF_NORM_WEIGHT];
    shapes[KERF_NORM_GRAD_BIAS] = norm->biased ? norm->affine : absent;
    return 48; /* with each input's share of the weight's and the bias's gradients */
}

static int64_t channel_of(const kerf_norm *norm, int64_t position)
{
    return position / norm->inner % norm->channels;
}

kerf_line kerf_norm_line(const kerf_norm *norm, int64_t position)
{
    const int64_t run = norm->group * norm->inner;
    const int64_t sample = norm->channels * norm->inner;
    if (run == 0)
        return (kerf_line){0};
    if (norm->pooled)
        return (kerf_line){
            position % sample / run * run, norm->outer * run, 2, {run, norm->outer}, {1, sample}};
    return (kerf_line){position / run * run, run, 1, {run}, {1}};
}

/* What the elements of a line share. The sums are for the backward pass. */
typedef struct {
    kerf_polynomial mean, scale; /* the scale is 1 / sqrt(variance + eps) */
    kerf_polynomial grad_mean, projection;
} statistics;

static kerf_moments moments_for(const kerf_reference *reference, const kerf_norm *norm,
                                const kerf_line *line)
{
    if (norm->given) {
        const int64_t channel = channel_of(norm, line->origin);
        return (kerf_moments){kerf_exact(kerf_scalar_at(reference, norm->given, channel)),
                              kerf_exact(kerf_scalar_at(reference, norm->given + 1, channel))};
    }
    if (norm->centered)
        return kerf_moments_of(reference, line);
    kerf_sum squares = {0};
    for (int64_t i = 0; i < line->length; i++) {
        const double x = kerf_scalar_at(reference, KERF_NORM_INPUT, kerf_line_at(line, i));
        kerf_sum_product(&squares, x, x);
    }
    return (kerf_moments){.variance = kerf_sum_mean(&reference->arithmetic, squares, line->length)};
}

/* 1 / sqrt(x), by a root and a division or by an rsqrt that is good to the contract's ULPs. */
static kerf_real inverse_root(const kerf_arithmetic *arithmetic, kerf_real x)
{
    kerf_real result = kerf_div(arithmetic, kerf_exact(1), kerf_sqrt(arithmetic, x));
    result.error += kerf_function(arithmetic, result.value + result.error).error;
    return result;
}

/* (input - mean) * scale */
static kerf_polynomial normalized(const kerf_reference *reference, const statistics *shared,
                                  int64_t position)
{
    const kerf_polynomial x = kerf_poly_at(reference, KERF_NORM_INPUT, position);
    return kerf_poly_mul(kerf_poly_sub(x, shared->mean), shared->scale);
}

static kerf_polynomial weighted(const kerf_reference *reference, const kerf_norm *norm,
                                kerf_polynomial x, int64_t position)
{
    if (!norm->weighted)
        return x;
    return kerf_poly_mul(x, kerf_poly_at(reference, KERF_NORM_WEIGHT, channel_of(norm, position)));
}

static kerf_polynomial weighted_grad(const kerf_reference *reference, const kerf_norm *norm,
                                     int64_t position)
{
    return weighted(reference, norm, kerf_poly_at(reference, KERF_NORM_GRAD_OUTPUT, position),
                    position);
}

static statistics statistics_at(const kerf_reference *reference, const kerf_norm *norm,
                                int64_t position, bool backward)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_norm_line(norm, position);
    const size_t size = backward ? sizeof(statistics) : offsetof(statistics, grad_mean);
    statistics shared = {0};
    if (kerf_recall(reference, line.origin, &shared, size))
        return shared;
    const kerf_moments moments = moments_for(reference, norm, &line);
    const kerf_real padded = kerf_add(arithmetic, moments.variance, kerf_exact(norm->eps));
    shared.scale = kerf_poly_factor(arithmetic, inverse_root(arithmetic, padded));
    if (norm->centered)
        shared.mean = kerf_poly_factor(arithmetic, moments.mean);
    if (backward && !norm->given) {
        const kerf_polynomial share = kerf_poly_factor(
            arithmetic, kerf_div(arithmetic, kerf_exact(1), kerf_exact((long double)line.length)));
        for (int64_t i = 0; i < line.length; i++) {
            const int64_t at = kerf_line_at(&line, i);
            const kerf_polynomial grad = kerf_poly_mul(weighted_grad(reference, norm, at), share);
            if (norm->centered)
                shared.grad_mean = kerf_poly_add(shared.grad_mean, grad);
            shared.projection = kerf_poly_add(
                shared.projection, kerf_poly_mul(grad, normalized(reference, &shared, at)));
        }
    }
    kerf_keep(reference, line.origin, &shared, size);
    return shared;
}

/* output = normalized * weight + bias */
kerf_real kerf_norm_output(const kerf_reference *reference, const kerf_norm *norm,
                           const int64_t *index)
{
    const int64_t at = kerf_position(reference, KERF_NORM_INPUT, index);
    const statistics shared = statistics_at(reference, norm, at, false);
    kerf_polynomial y = weighted(reference, norm, normalized(reference, &shared, at), at);
    if (norm->biased)
        y = kerf_poly_add(y, kerf_poly_at(reference, KERF_NORM_BIAS, channel_of(norm, at)));
    return kerf_poly_total(&reference->arithmetic, y);
}

/* With g = grad_output * weight,
 * grad_input = scale * (g - mean(g) - normalized * mean(g * normalized)), or scale * g where the
 * statistics are given. */
static kerf_real input_gradient(const kerf_reference *reference, const kerf_norm *norm, int64_t at)
{
    const statistics shared = statistics_at(reference, norm, at, true);
    kerf_polynomial g = weighted_grad(reference, norm, at);
    if (!norm->given)
        g = kerf_poly_sub(kerf_poly_sub(g, shared.grad_mean),
                          kerf_poly_mul(normalized(reference, &shared, at), shared.projection));
    return kerf_poly_total(&reference->arithmetic, kerf_poly_mul(shared.scale, g));
}

/* Over a channel, grad_weight = sum(grad_output * normalized) and grad_bias = sum(grad_output). */
kerf_real kerf_norm_gradient(const kerf_reference *reference, const kerf_norm *norm,
                             const int64_t *index)
{
    const int64_t position = kerf_position(reference, reference->output, index);
    if (reference->output == KERF_NORM_GRAD_INPUT)
        return input_gradient(reference, norm, position);
    kerf_polynomial sum = {0};
    for (int64_t outer = 0; outer < norm->outer && norm->inner > 0; outer++) {
        const int64_t start = (outer * norm->channels + position) * norm->inner;
        const statistics shared = statistics_at(reference, norm, start, true);
        for (int64_t at = start; at < start + norm->inner; at++) {
            kerf_polynomial term = kerf_poly_at(reference, KERF_NORM_GRAD_OUTPUT, at);
            if (reference->output == KERF_NORM_GRAD_WEIGHT)
                term = kerf_poly_mul(term, normalized(reference, &shared, at));
            sum = kerf_poly_add(sum, term);
        }
    }
    return kerf_poly_total(&reference->arithmetic, sum);
}
