#include "reference/families/attention.h"

kerf_range kerf_attention_scale_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 16};
}

double kerf_attention_scale(const kerf_value *params)
{
    const double scale = params[KERF_ATTENTION_SCALE].real;
    return scale != 0 ? scale : 1 / sqrt((double)params[KERF_HEAD_SIZE].value);
}

kerf_shape kerf_attention_shapes(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t batch = p[KERF_ATTENTION_BATCH].value;
    const int64_t heads = p[KERF_HEADS].value * p[KERF_HEAD_GROUP].value;
    const int64_t queries = p[KERF_QUERIES].value;
    const int64_t keys = p[KERF_KEYS].value;
    shapes[KERF_QUERY] = (kerf_shape){4, {batch, heads, queries, p[KERF_HEAD_SIZE].value}};
    shapes[KERF_KEY] = (kerf_shape){4, {batch, p[KERF_HEADS].value, keys, p[KERF_HEAD_SIZE].value}};
    shapes[KERF_VALUE] = shapes[KERF_KEY];
    shapes[KERF_VALUE].size[3] = p[KERF_VALUE_SIZE].value;
    for (int mask = 1; args->op->params[KERF_ATTENTION_MASK].choices[mask]; mask++)
        shapes[KERF_VALUE + mask] = mask == p[KERF_ATTENTION_MASK].value
                                        ? (kerf_shape){4, {batch, heads, queries, keys}}
                                        : (kerf_shape){.rank = 1};
    return (kerf_shape){4, {batch, heads, queries, p[KERF_VALUE_SIZE].value}};
}

/* What the masks add to a score: -infinity hides the key. */
static double mask_at(const kerf_reference *reference, int64_t row, int64_t j)
{
    const kerf_value *p = reference->args.params;
    const int mask = KERF_VALUE + (int)p[KERF_ATTENTION_MASK].value;
    const int64_t at = row * p[KERF_KEYS].value + j;
    if (mask == KERF_VALUE)
        return 0;
    if (reference->args.tensors[mask].dtype == KERF_BOOL)
        return reference->bits[mask][at] ? 0 : -INFINITY;
    return kerf_scalar_at(reference, mask, at);
}

/* scale * (query . key[j]) + mask[j], or -infinity for a key that is hidden */
static kerf_real score(const kerf_reference *reference, int64_t row, int64_t j)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t size = p[KERF_HEAD_SIZE].value;
    const int64_t key = kerf_first_key(p, row) + j;
    const double scale = kerf_attention_scale(p);
    kerf_sum dot = {0};
    for (int64_t i = 0; i < size; i++)
        kerf_sum_product(&dot, kerf_scalar_at(reference, KERF_QUERY, row * size + i),
                         kerf_scalar_at(reference, KERF_KEY, key * size + i));
    kerf_real result = kerf_sum_scaled(arithmetic, scale, dot, (kerf_sum){0});

    const double added = mask_at(reference, row, j);
    /* A kernel may skip a hidden key, or add -infinity to its score. */
    if (added == -INFINITY || (p[KERF_CAUSAL].value && j > row % p[KERF_QUERIES].value)) {
        const bool harmless = isfinite(result.value) && !result.alternatives &&
                              result.value + result.error + added < arithmetic->highest;
        return (kerf_real){-INFINITY, 0, harmless ? 0 : KERF_MAY_BE_NAN};
    }
    /* The scale rounds, its root may be applied to both sides, and log2(e) may be folded in. */
    result.value += added;
    result.error += kerf_gamma(arithmetic, 8) * (scale * dot.magnitude + fabs(added));
    return result;
}

kerf_real kerf_largest_score(const kerf_reference *reference, int64_t row)
{
    kerf_real largest = kerf_exact(-INFINITY);
    long double ceiling = -INFINITY;
    for (int64_t j = 0; j < reference->args.params[KERF_KEYS].value; j++) {
        const kerf_real s = score(reference, row, j);
        largest.alternatives |= s.alternatives;
        if (s.value > largest.value || isnan(s.value))
            largest.value = s.value;
        ceiling = fmaxl(ceiling, s.value + s.error);
    }
    largest.error = isfinite(largest.value) ? ceiling - largest.value : 0;
    return largest;
}

long double kerf_operand_rounding(const kerf_reference *reference, long double size)
{
    const kerf_dtype dtype = reference->args.dtype;
    if (dtype == reference->arithmetic.contract.accumulator)
        return 0;
    return ldexpl(size, -kerf_format_of(dtype)->precision) + kerf_ulp(dtype, 0);
}

kerf_real kerf_attention_weight(const kerf_reference *reference, int64_t row, int64_t j,
                                kerf_real largest)
{
    const int64_t keys = reference->args.params[KERF_KEYS].value;
    kerf_real result = score(reference, row, j);
    if (result.value == -INFINITY)
        return kerf_exact(0);
    result = (kerf_real){result.value - largest.value, result.error + largest.error, 0};
    result = kerf_softmax_weight(&reference->arithmetic, result, keys - 1);
    /* Matrix units take the weights in the dtype, before or after they are divided by their sum. */
    result.error += kerf_operand_rounding(reference, result.value + result.error) +
                    (long double)(keys - 1) * kerf_operand_rounding(reference, 0);
    return result;
}
