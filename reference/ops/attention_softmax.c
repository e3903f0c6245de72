/* The softmax of attention's scores. All heads share the mask, each at its own ALiBi slope. A
 * head's sink is one more score, which has no output. */
#include "reference/families/elementwise.h"
#include "reference/families/exponentials.h"

enum { BATCH, HEADS, QUERIES, KEYS, SCALE, HAS_MASK, MAX_BIAS, HAS_SINKS };
enum { INPUT, MASK, SINKS, OUTPUT };

static kerf_range scale_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0x1p-6, 16};
}

static kerf_range bias_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[HAS_MASK].value ? 16 : 0};
}

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [HEADS] = {"heads", KERF_COUNT, .plain = 1, .min = 1},
    [QUERIES] = KERF_SIZE_PARAM("queries"),
    [KEYS] = KERF_SIZE_PARAM("keys"),
    [SCALE] = {"scale", KERF_SCALAR, .plain = 1, .optional = true, .range = scale_range},
    [HAS_MASK] = KERF_FLAG_PARAM("has_mask"),
    [MAX_BIAS] = {"max_bias", KERF_SCALAR, .optional = true, .range = bias_range},
    [HAS_SINKS] = KERF_FLAG_PARAM("has_sinks"),
    {0},
};

static const kerf_operand tensors[] = {
    {"input"}, {"mask"}, {"sinks"}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[INPUT] = shapes[OUTPUT] =
        (kerf_shape){4, {p[BATCH].value, p[HEADS].value, p[QUERIES].value, p[KEYS].value}};
    shapes[MASK] = p[HAS_MASK].value ? (kerf_shape){2, {p[QUERIES].value, p[KEYS].value}}
                                     : (kerf_shape){.rank = 1};
    shapes[SINKS] = (kerf_shape){1, {p[HAS_SINKS].value ? p[HEADS].value : 0}};
    return INT64_C(2) * KERF_EXP_COST;
}

/* With n the largest power of two in `heads`, it is r^(head + 1) for r = 2^(-max_bias / n). The
 * heads from n on have the odd powers of the root of r. */
static kerf_real slope_of(const kerf_reference *reference, int64_t head)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    if (p[MAX_BIAS].real == 0)
        return kerf_exact(1);
    const int64_t n = INT64_C(1) << ilogb((double)p[HEADS].value);
    const int64_t power = head < n ? head + 1 : 2 * (head - n) + 1;
    const long double slope =
        exp2l(-p[MAX_BIAS].real * (long double)power / (long double)(head < n ? n : 2 * n));
    /* The power multiplies the error of its base. A ULP is at most two units. */
    const int64_t units = (int64_t)ceil(2 * arithmetic->contract.ulps);
    return (kerf_real){slope, slope * kerf_gamma(arithmetic, units * (power + 1)), 0};
}

/* scale * input + slope * mask, or the sink for key = keys */
static kerf_real score(const kerf_reference *reference, const int64_t *index, kerf_real slope,
                       int64_t key)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    if (key == p[KEYS].value)
        return kerf_exact(p[HAS_SINKS].value ? kerf_scalar_at(reference, SINKS, index[1])
                                             : -INFINITY);
    const int64_t at[KERF_MAX_RANK] = {index[0], index[1], index[2], key};
    kerf_real result =
        kerf_mul(arithmetic, kerf_exact(p[SCALE].real), kerf_exact(kerf_at(reference, INPUT, at)));
    if (p[HAS_MASK].value)
        result =
            kerf_add(arithmetic, result,
                     kerf_mul(arithmetic, slope, kerf_exact(kerf_at(reference, MASK, at + 2))));
    return kerf_stored(arithmetic, result);
}

/* A kernel's own largest score cancels, so only the score's error counts. */
static kerf_real weight(const kerf_reference *reference, kerf_real s, kerf_real largest,
                        int64_t rescalings)
{
    const long double shift = kerf_gamma(&reference->arithmetic, 3) * largest.error;
    return kerf_softmax_weight(&reference->arithmetic,
                               (kerf_real){s.value - largest.value, s.error + shift, 0},
                               rescalings);
}

/* Sets the row's largest score, and the sum of its weights. */
static void sum_row(const kerf_reference *reference, const int64_t *index, kerf_real *largest,
                    kerf_real *total)
{
    const int64_t keys = reference->args.params[KEYS].value;
    const kerf_real slope = slope_of(reference, index[1]);
    *largest = kerf_exact(-INFINITY);
    long double ceiling = -INFINITY;
    for (int64_t key = 0; key <= keys; key++) {
        const kerf_real s = score(reference, index, slope, key);
        largest->alternatives |= s.alternatives;
        if (s.value > largest->value || isnan(s.value))
            largest->value = s.value;
        ceiling = fmaxl(ceiling, s.value + s.error);
    }
    if (!isfinite(largest->value))
        return;
    largest->error = ceiling - largest->value;
    kerf_terms sum = {0};
    for (int64_t key = 0; key <= keys; key++)
        kerf_terms_add(&reference->arithmetic, &sum,
                       weight(reference, score(reference, index, slope, key), *largest, keys));
    *total = kerf_terms_total(&reference->arithmetic, sum);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t row = kerf_position(reference, INPUT, index) - index[3];
    bool known;
    kerf_real *shared = kerf_remember(reference, row, &known);
    if (!known)
        sum_row(reference, index, &shared[0], &shared[1]);
    const kerf_real largest = shared[0];
    if (largest.alternatives || largest.error > 1)
        return kerf_anything();
    /* With every key hidden the formula gives NaN, and many kernels give 0. */
    if (!isfinite(largest.value))
        return largest.value < 0 ? (kerf_real){0, 0, KERF_MAY_BE_NAN} : kerf_exact(NAN);
    const kerf_real s = score(reference, index, slope_of(reference, index[1]), index[3]);
    return kerf_ratio(&reference->arithmetic, weight(reference, s, largest, 1), shared[1]);
}

const kerf_op kerf_op_attention_softmax = {
    .name = "attention_softmax",
    .formula = "output = softmax(scale * input + the head's slope * mask), beside a sink",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
