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

int64_t kerf_norm_shape(kerf_norm norm, kerf_shape *shapes)
{
    const kerf_shape bias = norm.biased ? norm.affine : absent;
    shapes[KERF_NORM_INPUT] = norm.input;
    shapes[KERF_NORM_WEIGHT] = norm.weighted ? norm.affine : absent;
    if (!norm.backward) {
        /* Where there is no tensor for the bias, the output has its place. */
        shapes[KERF_NORM_BIAS] = norm.centered ? bias : norm.input;
        shapes[KERF_NORM_OUTPUT] = norm.input;
        return 16;
    }
    shapes[KERF_NORM_GRAD_OUTPUT] = shapes[KERF_NORM_GRAD_INPUT] = norm.input;
    shapes[KERF_NORM_GRAD_WEIGHT] = shapes[KERF_NORM_WEIGHT];
    shapes[KERF_NORM_GRAD_BIAS] = bias;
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

/* What the elements of a line share, forward and backward. */
typedef struct {
    kerf_polynomial mean, scale; /* the scale is 1 / sqrt(variance + eps) */
} statistics;

typedef struct {
    kerf_polynomial mean, projection; /* mean(g) and mean(g * normalized) */
} grad_statistics;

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
                                int64_t position)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_norm_line(norm, position);
    /* The weight's gradient visits every line in turn, so each takes only one slot of the memo. */
    bool known;
    kerf_real *pair = kerf_remember(reference, line.origin, &known);
    if (!known) {
        const kerf_moments moments = moments_for(reference, norm, &line);
        pair[0] = moments.mean;
        pair[1] =
            inverse_root(arithmetic, kerf_add(arithmetic, moments.variance, kerf_exact(norm->eps)));
    }
    return (statistics){norm->centered ? kerf_poly_factor(arithmetic, pair[0])
                                       : (kerf_polynomial){0},
                        kerf_poly_factor(arithmetic, pair[1])};
}

static grad_statistics grad_statistics_at(const kerf_reference *reference, const kerf_norm *norm,
                                          const statistics *shared, int64_t position)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_norm_line(norm, position);
    const int64_t key = -1 - line.origin; /* apart from those of statistics_at */
    grad_statistics sums = {0};
    if (kerf_recall(reference, key, &sums, sizeof sums))
        return sums;
    const kerf_polynomial share = kerf_poly_factor(
        arithmetic, kerf_div(arithmetic, kerf_exact(1), kerf_exact((long double)line.length)));
    for (int64_t i = 0; i < line.length; i++) {
        const int64_t at = kerf_line_at(&line, i);
        const kerf_polynomial grad = kerf_poly_mul(weighted_grad(reference, norm, at), share);
        if (norm->centered)
            sums.mean = kerf_poly_add(sums.mean, grad);
        sums.projection =
            kerf_poly_add(sums.projection, kerf_poly_mul(grad, normalized(reference, shared, at)));
    }
    kerf_keep(reference, key, &sums, sizeof sums);
    return sums;
}

/* output = normalized * weight + bias */
static kerf_real output(const kerf_reference *reference, const kerf_norm *norm, int64_t at)
{
    const statistics shared = statistics_at(reference, norm, at);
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
    const statistics shared = statistics_at(reference, norm, at);
    kerf_polynomial g = weighted_grad(reference, norm, at);
    if (!norm->given) {
        const grad_statistics sums = grad_statistics_at(reference, norm, &shared, at);
        g = kerf_poly_sub(kerf_poly_sub(g, sums.mean),
                          kerf_poly_mul(normalized(reference, &shared, at), sums.projection));
    }
    return kerf_poly_total(&reference->arithmetic, kerf_poly_mul(shared.scale, g));
}

/* Over a channel, grad_weight = sum(grad_output * normalized) and grad_bias = sum(grad_output). */
static kerf_real affine_gradient(const kerf_reference *reference, const kerf_norm *norm,
                                 int64_t channel)
{
    kerf_polynomial sum = {0};
    for (int64_t outer = 0; outer < norm->outer && norm->inner > 0; outer++) {
        const int64_t start = (outer * norm->channels + channel) * norm->inner;
        const statistics shared = statistics_at(reference, norm, start);
        for (int64_t at = start; at < start + norm->inner; at++) {
            kerf_polynomial term = kerf_poly_at(reference, KERF_NORM_GRAD_OUTPUT, at);
            if (reference->output == KERF_NORM_GRAD_WEIGHT)
                term = kerf_poly_mul(term, normalized(reference, &shared, at));
            sum = kerf_poly_add(sum, term);
        }
    }
    return kerf_poly_total(&reference->arithmetic, sum);
}

kerf_real kerf_norm_element(const kerf_reference *reference, kerf_norm norm, const int64_t *index)
{
    const int64_t position = kerf_position(reference, reference->output, index);
    if (!norm.backward)
        return output(reference, &norm, position);
    return reference->output == KERF_NORM_GRAD_INPUT ? input_gradient(reference, &norm, position)
                                                     : affine_gradient(reference, &norm, position);
}
