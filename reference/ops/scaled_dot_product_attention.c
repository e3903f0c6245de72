#include "reference/families/attention.h"
#include "reference/families/polynomial.h"
#include "reference/memo.h"

enum { BOOLEAN_MASK = KERF_VALUE + 1, ADDITIVE_MASK, OUTPUT };

static const char *const masks[] = {"none", "boolean", "additive", NULL};
static const kerf_param params[] = {KERF_ATTENTION_PARAMS(masks), {0}};

static const kerf_operand tensors[] = {
    [KERF_QUERY] = {"query"},
    [KERF_KEY] = {"key"},
    [KERF_VALUE] = {"value"},
    [BOOLEAN_MASK] = {"boolean_mask", KERF_INPUT, KERF_BOOL},
    [ADDITIVE_MASK] = {"additive_mask"},
    [OUTPUT] = {"output", KERF_OUTPUT},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t keys = p[KERF_KEYS].value;
    shapes[OUTPUT] = kerf_attention_shapes(args, shapes);
    /* A row's elements share its weights, if the memo can hold them. */
    const int64_t sharers = keys < KERF_MEMO_SLOTS ? kerf_max(p[KERF_VALUE_SIZE].value, 1) : 1;
    return keys * (4 + (2 * p[KERF_HEAD_SIZE].value + KERF_EXP_COST) / sharers);
}

/* A weight, or the largest score for j = keys, computed once for all elements of the row. */
static kerf_real remembered(const kerf_reference *reference, int64_t row, int64_t j,
                            kerf_real largest)
{
    const int64_t keys = reference->args.params[KERF_KEYS].value;
    bool known;
    kerf_real *slot = kerf_remember(reference, row * (keys + 1) + j, &known);
    if (!known)
        *slot = j == keys ? kerf_largest_score(reference, row)
                          : kerf_attention_weight(reference, row, j, largest);
    return *slot;
}

/* output = sum over j of weight[j] * value[j] / sum over j of weight[j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t keys = p[KERF_KEYS].value;
    const int64_t row = kerf_position(reference, OUTPUT, index) / p[KERF_VALUE_SIZE].value;
    const int64_t first_key = kerf_first_key(p, row);
    const kerf_real largest = remembered(reference, row, keys, kerf_exact(0));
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
        const kerf_real w = remembered(reference, row, j, largest);
        const int64_t at = (first_key + j) * p[KERF_VALUE_SIZE].value + index[3];
        const kerf_polynomial v = kerf_poly_at(reference, KERF_VALUE, at);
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
