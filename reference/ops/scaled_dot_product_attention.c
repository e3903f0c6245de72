/* Attention. Each of the `heads` of key and value serves `group` neighbouring heads of query. */
#include "reference/families/exponentials.h"
#include "reference/families/polynomial.h"
#include "reference/memo.h"

enum { BATCH, HEADS, GROUP, QUERIES, KEYS, HEAD_SIZE, VALUE_SIZE, SCALE, MASK, CAUSAL };
enum { QUERY, KEY, VALUE, BOOLEAN_MASK, ADDITIVE_MASK, OUTPUT };
enum { NO_MASK, BOOLEAN, ADDITIVE };

static const char *const masks[] = {"none", "boolean", "additive", NULL};

/* 0 stands for 1 / sqrt(head_size). */
static kerf_range scale_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 16};
}

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [HEADS] = {"heads", KERF_COUNT, .plain = 1, .min = 1},
    [GROUP] = {"group", KERF_COUNT, .plain = 1, .optional = true, .min = 1},
    [QUERIES] = KERF_SIZE_PARAM("queries"),
    [KEYS] = KERF_SIZE_PARAM("keys"),
    [HEAD_SIZE] = {"head_size", KERF_SIZE, .plain = 1, .min = 1},
    [VALUE_SIZE] = KERF_SIZE_PARAM("value_size"),
    [SCALE] = {"scale", KERF_SCALAR, .optional = true, .range = scale_range},
    [MASK] = {"mask", KERF_CHOICE, .optional = true, .choices = masks},
    [CAUSAL] = KERF_FLAG_PARAM("causal"),
    {0},
};

static const kerf_operand tensors[] = {
    [QUERY] = {"query"},
    [KEY] = {"key"},
    [VALUE] = {"value"},
    [BOOLEAN_MASK] = {"boolean_mask", KERF_INPUT, KERF_BOOL},
    [ADDITIVE_MASK] = {"additive_mask"},
    [OUTPUT] = {"output", KERF_OUTPUT},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t batch = p[BATCH].value;
    const int64_t heads = p[HEADS].value * p[GROUP].value;
    const int64_t keys = p[KEYS].value;
    const kerf_shape mask = {4, {batch, heads, p[QUERIES].value, keys}};
    shapes[QUERY] = (kerf_shape){4, {batch, heads, p[QUERIES].value, p[HEAD_SIZE].value}};
    shapes[KEY] = (kerf_shape){4, {batch, p[HEADS].value, keys, p[HEAD_SIZE].value}};
    shapes[VALUE] = (kerf_shape){4, {batch, p[HEADS].value, keys, p[VALUE_SIZE].value}};
    shapes[BOOLEAN_MASK] = p[MASK].value == BOOLEAN ? mask : (kerf_shape){.rank = 1};
    shapes[ADDITIVE_MASK] = p[MASK].value == ADDITIVE ? mask : (kerf_shape){.rank = 1};
    shapes[OUTPUT] = (kerf_shape){4, {batch, heads, p[QUERIES].value, p[VALUE_SIZE].value}};
    /* A row's elements share its weights, if the memo can hold them. */
    const int64_t sharers = keys < KERF_MEMO_SLOTS ? kerf_max(p[VALUE_SIZE].value, 1) : 1;
    return keys * (4 + (2 * p[HEAD_SIZE].value + KERF_EXP_COST) / sharers);
}

/* One query: its row among all rows of the output, its place in its head, and the row of the first
 * key and value that it sees. */
typedef struct {
    int64_t row, place, first_key;
} query;

/* scale * (query . key[j]) + mask[j], or -infinity for a key that is hidden */
static kerf_real score(const kerf_reference *reference, query q, int64_t j)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t size = p[HEAD_SIZE].value;
    const double scale = p[SCALE].real != 0 ? p[SCALE].real : 1 / sqrt((double)size);
    kerf_sum dot = {0};
    for (int64_t i = 0; i < size; i++)
        kerf_sum_product(&dot, kerf_scalar_at(reference, QUERY, q.row * size + i),
                         kerf_scalar_at(reference, KEY, (q.first_key + j) * size + i));
    kerf_real result = kerf_sum_scaled(arithmetic, scale, dot, (kerf_sum){0});

    const int64_t at = q.row * p[KEYS].value + j;
    const double added =
        p[MASK].value == ADDITIVE ? kerf_scalar_at(reference, ADDITIVE_MASK, at) : 0;
    /* A kernel may skip a hidden key, or add -infinity to its score. */
    if (added == -INFINITY || (p[CAUSAL].value && j > q.place) ||
        (p[MASK].value == BOOLEAN && !reference->bits[BOOLEAN_MASK][at])) {
        const bool harmless = isfinite(result.value) && !result.alternatives &&
                              result.value + result.error + added < arithmetic->highest;
        return (kerf_real){-INFINITY, 0, harmless ? 0 : KERF_MAY_BE_NAN};
    }
    /* The scale rounds, its root may be applied to both sides, and log2(e) may be folded in. */
    result.value += added;
    result.error += kerf_gamma(arithmetic, 8) * (scale * dot.magnitude + fabs(added));
    return result;
}

/* The largest score of a row, and how far a kernel's own can be from it. */
static kerf_real largest_score(const kerf_reference *reference, query q)
{
    kerf_real largest = kerf_exact(-INFINITY);
    long double ceiling = -INFINITY;
    for (int64_t j = 0; j < reference->args.params[KEYS].value; j++) {
        const kerf_real s = score(reference, q, j);
        largest.alternatives |= s.alternatives;
        if (s.value > largest.value || isnan(s.value))
            largest.value = s.value;
        ceiling = fmaxl(ceiling, s.value + s.error);
    }
    largest.error = isfinite(largest.value) ? ceiling - largest.value : 0;
    return largest;
}

/* exp(score[j] - largest) */
static kerf_real weight(const kerf_reference *reference, query q, int64_t j, kerf_real largest)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t keys = reference->args.params[KEYS].value;
    kerf_real result = score(reference, q, j);
    if (result.value == -INFINITY)
        return kerf_exact(0);
    result = (kerf_real){result.value - largest.value, result.error + largest.error, 0};
    result = kerf_softmax_weight(arithmetic, result, keys - 1);
    /* Matrix units take the weights in the dtype, before or after they are divided by their sum. */
    const kerf_dtype dtype = reference->args.dtype;
    if (dtype != arithmetic->contract.accumulator)
        result.error += ldexpl(result.value + result.error, -kerf_format_of(dtype)->precision) +
                        (long double)keys * kerf_ulp(dtype, 0);
    return result;
}

/* weight(), or largest_score() for j = keys, computed once for all elements of the row. */
static kerf_real remembered(const kerf_reference *reference, query q, int64_t j, kerf_real largest)
{
    const int64_t keys = reference->args.params[KEYS].value;
    bool known;
    kerf_real *slot = kerf_remember(reference, q.row * (keys + 1) + j, &known);
    if (!known)
        *slot = j == keys ? largest_score(reference, q) : weight(reference, q, j, largest);
    return *slot;
}

/* output = sum over j of weight[j] * value[j] / sum over j of weight[j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t keys = p[KEYS].value;
    const int64_t head = index[0] * p[HEADS].value * p[GROUP].value + index[1];
    const query q = {head * p[QUERIES].value + index[2], index[2], head / p[GROUP].value * keys};
    const kerf_real largest = remembered(reference, q, keys, kerf_exact(0));
    if (largest.alternatives & (KERF_MAY_OVERFLOW | KERF_OPEN) || largest.error > 1)
        return kerf_anything();
    /* With every key hidden the formula gives NaN, and many kernels give 0. */
    if (largest.value == -INFINITY)
        return (kerf_real){0, 0, KERF_MAY_BE_NAN};
    if (!isfinite(largest.value))
        return kerf_exact(NAN);

    kerf_terms total = {0};
    kerf_polynomial sum = {.alternatives = largest.alternatives};
    for (int64_t j = 0; j < keys; j++) {
        const kerf_real w = remembered(reference, q, j, largest);
        const int64_t at = (q.first_key + j) * p[VALUE_SIZE].value + index[3];
        const kerf_polynomial v = kerf_poly_at(reference, VALUE, at);
        if (w.value == 0 && w.error == 0) {
            sum.alternatives |= isfinite(v.value) ? 0 : KERF_MAY_BE_NAN;
            continue;
        }
        kerf_terms_add(arithmetic, &total, w);
        sum = kerf_poly_add(sum, kerf_poly_mul(kerf_poly_factor(arithmetic, w), v));
    }
    const kerf_real share =
        kerf_div(arithmetic, kerf_exact(1), kerf_terms_total(arithmetic, total));
    return kerf_poly_total(arithmetic, kerf_poly_mul(sum, kerf_poly_factor(arithmetic, share)));
}

const kerf_op kerf_op_scaled_dot_product_attention = {
    .name = "scaled_dot_product_attention",
    .formula = "output = softmax(scale * query key^T + mask) value",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
