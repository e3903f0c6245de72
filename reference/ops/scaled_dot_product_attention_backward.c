/* The gradients of attention, from its inputs. With P the probabilities and g = grad_output:
 *     dP[i, j] = g[i] . value[j]       D[i] = sum over j of P[i, j] dP[i, j]
 *     dS[i, j] = P[i, j] (dP[i, j] - D[i])
 * docs/ops/statistics.md derives the bound. */
#include "reference/families/attention.h"
#include "reference/families/polynomial.h"
#include "reference/memo.h"

enum { ADDITIVE_MASK = KERF_VALUE + 1, GRAD_OUTPUT, GRAD_QUERY, GRAD_KEY, GRAD_VALUE };

/* Rows and pairs have parts of the memo to themselves, so that neither evicts the other. */
enum { ROWS_KEPT = KERF_MEMO_SLOTS / 4, PAIRS_KEPT = KERF_MEMO_SLOTS / 2 };

static const char *const masks[] = {"none", "additive", NULL};
static const kerf_param params[] = {KERF_ATTENTION_PARAMS(masks), {0}};

static const kerf_operand tensors[] = {
    {"query"},
    {"key"},
    {"value"},
    [ADDITIVE_MASK] = {"additive_mask"},
    [GRAD_OUTPUT] = {"grad_output"},
    [GRAD_QUERY] = {"grad_query", KERF_OUTPUT},
    [GRAD_KEY] = {"grad_key", KERF_OUTPUT},
    [GRAD_VALUE] = {"grad_value", KERF_OUTPUT},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[GRAD_OUTPUT] = kerf_attention_shapes(args, shapes);
    for (int tensor = KERF_QUERY; tensor <= KERF_VALUE; tensor++)
        shapes[GRAD_QUERY + tensor] = shapes[tensor];
    const int64_t rows = kerf_capped_product(p[KERF_HEAD_GROUP].value, p[KERF_QUERIES].value);
    const int64_t keys = p[KERF_KEYS].value;
    const int64_t sizes = p[KERF_HEAD_SIZE].value + p[KERF_VALUE_SIZE].value;
    const int64_t pair = 4 * (sizes + 4 * (int64_t)KERF_EXP_COST);
    const int64_t sharers = keys <= PAIRS_KEPT ? kerf_max(sizes, 1) : 1;
    const int64_t term = rows <= ROWS_KEPT ? 8 + pair / sharers : kerf_capped_product(pair, keys);
    return kerf_capped_product(kerf_max(rows, keys), term);
}

static kerf_real *slot_of(const kerf_reference *reference, int64_t id, int64_t first, int64_t count,
                          bool *known)
{
    return kerf_remember(reference, id / count * KERF_MEMO_SLOTS + first + id % count, known);
}

static kerf_sum probability_gradient(const kerf_reference *reference, int64_t row, int64_t j)
{
    const int64_t size = reference->args.params[KERF_VALUE_SIZE].value;
    const int64_t key = kerf_first_key(reference->args.params, row) + j;
    kerf_sum dot = {0};
    for (int64_t i = 0; i < size; i++)
        kerf_sum_product(&dot, kerf_scalar_at(reference, GRAD_OUTPUT, row * size + i),
                         kerf_scalar_at(reference, KERF_VALUE, key * size + i));
    return dot;
}

typedef struct {
    kerf_real largest, share, mean; /* the share is 1 / the sum of the weights, and the mean is D */
} row_sums;

static row_sums sum_row(const kerf_reference *reference, int64_t row)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    row_sums sums = {kerf_largest_score(reference, row), kerf_anything(), kerf_anything()};
    if (sums.largest.alternatives || sums.largest.error > 1 || !isfinite(sums.largest.value))
        return sums;
    kerf_terms total = {0};
    kerf_terms weighted = {0};
    long double magnitude = 0;
    long double gradient_size = 0;
    for (int64_t j = 0; j < p[KERF_KEYS].value; j++) {
        const kerf_real weight = kerf_attention_weight(reference, row, j, sums.largest);
        const kerf_sum dot = probability_gradient(reference, row, j);
        kerf_terms_add(arithmetic, &total, weight);
        kerf_terms_add(arithmetic, &weighted,
                       kerf_mul(arithmetic, weight, kerf_sum_total(arithmetic, dot)));
        magnitude += (weight.value + weight.error) * dot.magnitude;
        /* D may be g . output, whose terms cancel in another order. */
        weighted.error += weight.error * dot.magnitude;
    }
    for (int64_t i = 0; i < p[KERF_VALUE_SIZE].value; i++)
        gradient_size +=
            fabs(kerf_scalar_at(reference, GRAD_OUTPUT, row * p[KERF_VALUE_SIZE].value + i));
    /* Then the output has been rounded to the dtype, too. */
    const int64_t roundings = p[KERF_KEYS].value + p[KERF_VALUE_SIZE].value + 1;
    const long double underflow =
        kerf_operand_rounding(reference, 0) + roundings * arithmetic->tiny;
    weighted.error += kerf_gamma(arithmetic, roundings) * magnitude +
                      kerf_operand_rounding(reference, magnitude) +
                      total.value * gradient_size * underflow;
    sums.share = kerf_div(arithmetic, kerf_exact(1), kerf_terms_total(arithmetic, total));
    /* A probability may be exp(score - logsumexp), which rounds at the size of the logsumexp. */
    const long double log_total = logl(total.value);
    const long double shift = kerf_gamma(arithmetic, 4) * (fabsl(sums.largest.value) + log_total) +
                              2 * kerf_function(arithmetic, log_total).error;
    sums.share.error += (sums.share.value + sums.share.error) * expm1l(shift);
    sums.mean = kerf_mul(arithmetic, kerf_terms_total(arithmetic, weighted), sums.share);
    return sums;
}

static row_sums row_sums_of(const kerf_reference *reference, int64_t row)
{
    bool known[2];
    kerf_real *first = slot_of(reference, row, 0, ROWS_KEPT, &known[0]);
    kerf_real *second = slot_of(reference, row, ROWS_KEPT, ROWS_KEPT, &known[1]);
    if (!known[0] || !known[1]) {
        const row_sums sums = sum_row(reference, row);
        first[0] = sums.largest;
        first[1] = sums.share;
        second[0] = sums.mean;
    }
    return (row_sums){first[0], first[1], second[0]};
}

/* Sets pair[0] to P[row, j], and pair[1] to dS[row, j]. */
static void compute_pair(const kerf_reference *reference, int64_t row, int64_t j, kerf_real *pair)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const row_sums sums = row_sums_of(reference, row);
    pair[0] = pair[1] = kerf_anything();
    if (sums.share.alternatives)
        return;
    const kerf_real weight = kerf_attention_weight(reference, row, j, sums.largest);
    pair[0] = kerf_mul(arithmetic, weight, sums.share);
    if (sums.mean.alternatives || !isfinite(sums.mean.value))
        return;
    const kerf_real own = kerf_sum_total(arithmetic, probability_gradient(reference, row, j));
    const kerf_polynomial centered =
        kerf_poly_sub(kerf_poly_factor(arithmetic, own), kerf_poly_factor(arithmetic, sums.mean));
    pair[1] =
        kerf_poly_total(arithmetic, kerf_poly_mul(kerf_poly_factor(arithmetic, pair[0]), centered));
    /* A matrix unit takes it in the dtype, before or after it is scaled. */
    const long double scale = kerf_attention_scale(reference->args.params);
    const long double size = fabsl(pair[1].value) + pair[1].error;
    pair[1].error +=
        kerf_operand_rounding(reference, size) + kerf_operand_rounding(reference, 0) / scale;
    if (size * fmaxl(scale, 1) > kerf_format_of(reference->args.dtype)->highest)
        pair[1].alternatives |= KERF_MAY_OVERFLOW;
}

/* grad_query[i] = scale * sum over j of dS[i, j] * key[j]
 * grad_key[j]   = scale * sum over i of dS[i, j] * query[i]
 * grad_value[j] = sum over i of P[i, j] * g[i], where i runs through all heads of the group */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const kerf_tensor *output = &reference->args.tensors[reference->output];
    const int64_t keys = p[KERF_KEYS].value;
    const int64_t rows = p[KERF_HEAD_GROUP].value * p[KERF_QUERIES].value;
    const int64_t head = index[0] * output->shape[1] + index[1];
    const bool by_query = reference->output == GRAD_QUERY;
    const bool by_value = reference->output == GRAD_VALUE;
    const int other = by_query ? KERF_KEY : by_value ? GRAD_OUTPUT : KERF_QUERY;
    kerf_polynomial sum = {0};
    for (int64_t t = 0; t < (by_query ? keys : rows); t++) {
        const int64_t row = by_query ? head * output->shape[2] + index[2] : head * rows + t;
        const int64_t j = by_query ? t : index[2];
        /* The pairs of one element are neighbours, in either direction. */
        const int64_t id = by_query ? row * keys + j : (head * keys + j) * rows + t;
        const int64_t start = by_query ? 0 : INT64_C(1) << 48;
        bool known;
        kerf_real *pair =
            slot_of(reference, start + id, 2 * (int64_t)ROWS_KEPT, PAIRS_KEPT, &known);
        if (!known)
            compute_pair(reference, row, j, pair);
        const int64_t at = (by_query ? kerf_first_key(p, row) + j : row) * output->shape[3];
        sum = kerf_poly_add(sum, kerf_poly_mul(kerf_poly_factor(arithmetic, pair[!by_value]),
                                               kerf_poly_at(reference, other, at + index[3])));
    }
    /* The scale rounds, and its root may be applied twice. */
    const kerf_real scale = {kerf_attention_scale(p),
                             kerf_gamma(arithmetic, 4) * kerf_attention_scale(p), 0};
    if (!by_value && sum.degree > 0)
        sum = kerf_poly_mul(sum, kerf_poly_factor(arithmetic, scale));
    /* A kernel may skip a hidden key, or multiply by its probability of 0. */
    return isfinite(sum.value) ? kerf_poly_total(arithmetic, sum) : kerf_anything();
}

const kerf_op kerf_op_scaled_dot_product_attention_backward = {
    .name = "scaled_dot_product_attention_backward",
    .formula = "the gradients of scaled_dot_product_attention by query, key and value",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
