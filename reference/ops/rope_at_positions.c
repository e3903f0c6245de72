/* Rotary position embedding with computed angles. The input is
 * [batch, tokens, heads, 2 * pairs + unrotated], and each token has a position. */
#include "reference/families/angles.h"

enum {
    BATCH,
    TOKENS,
    HEADS,
    PAIRS,
    UNROTATED,
    MODE,
    BASE,
    FREQUENCY_SCALE,
    HAS_DIVISORS,
    GAIN,
    YARN,
    CONTEXT,
    INVERSE
};
enum { INPUT, POSITIONS, DIVISORS, OUTPUT };
enum { HALF_SPLIT, INTERLEAVED };
enum { POSITION_LIMIT = 1 << 17, FAST_TURNS = 32, SLOW_TURNS = 1 };

static const char *const modes[] = {"half_split", "interleaved", NULL};

/* The bases of real models. */
static const double landmarks[] = {50000, 500000, 1000000, 0};

#define RANGE(name, low, high)                                                       \
    static kerf_range name(const kerf_args *args, int axis)                          \
    {                                                                                \
        (void)axis;                                                                  \
        return (kerf_range){low, fminl(high, kerf_format_of(args->dtype)->highest)}; \
    }

RANGE(base_range, 2, 0x1p24L)
RANGE(factor_range, 0x1p-5L, 4)
RANGE(share_range, 0, 1)

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [TOKENS] = KERF_SIZE_PARAM("tokens"),
    [HEADS] = {"heads", KERF_COUNT, .plain = 1},
    [PAIRS] = KERF_SIZE_PARAM("pairs"),
    [UNROTATED] = {"unrotated", KERF_SIZE, .optional = true},
    [MODE] = {"mode", KERF_CHOICE, .choices = modes},
    [BASE] = {"base", KERF_SCALAR, .plain = 10000, .optional = true, .range = base_range},
    [FREQUENCY_SCALE] = {"frequency_scale", KERF_SCALAR, .plain = 1, .optional = true,
                         .range = factor_range},
    [HAS_DIVISORS] = KERF_FLAG_PARAM("has_divisors"),
    [GAIN] = {"gain", KERF_SCALAR, .plain = 1, .optional = true, .range = factor_range},
    [YARN] = {"yarn", KERF_SCALAR, .optional = true, .range = share_range},
    [CONTEXT] = {"context", KERF_SIZE, .plain = 4096, .optional = true, .min = 1},
    [INVERSE] = KERF_FLAG_PARAM("inverse"),
    {0},
};

static const kerf_operand tensors[] = {{"input"},
                                       {"positions", KERF_INPUT, KERF_I32},
                                       {"divisors", KERF_INPUT, KERF_F32},
                                       {"output", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t width = 2 * p[PAIRS].value + p[UNROTATED].value;
    shapes[INPUT] = shapes[OUTPUT] =
        (kerf_shape){4, {p[BATCH].value, p[TOKENS].value, p[HEADS].value, width}};
    shapes[POSITIONS] = (kerf_shape){1, {p[TOKENS].value}};
    shapes[DIVISORS] = (kerf_shape){1, {p[HAS_DIVISORS].value ? p[PAIRS].value : 0}};
    return INT64_C(4) * KERF_FUNCTION_COST;
}

/* Positions may be negative, as when a cache is shifted. Divisors lie in [1/2, 64]. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const int64_t count = tensor == INPUT ? 0 : kerf_elements(&args->tensors[tensor]);
    for (int64_t i = 0; i < count; i++) {
        const kerf_dtype dtype = args->tensors[tensor].dtype;
        const long double x = kerf_decode(dtype, bits[i]);
        bits[i] = kerf_encode(dtype, tensor == POSITIONS ? fmodl(x, POSITION_LIMIT)
                                                         : fminl(fmaxl(fabsl(x), 0.5), 64));
    }
}

/* The pair that turns so often within the context, as a real number. */
static long double pair_turning(const kerf_value *p, int turns)
{
    return (long double)p[PAIRS].value * logl((long double)p[CONTEXT].value / (2 * M_PIl * turns)) /
           logl(p[BASE].real);
}

/* YaRN's share of the unscaled frequency: all for fast pairs, none for slow ones, and a ramp
 * between. It is open if rounding may move an end of the ramp. */
static kerf_real unscaled_share(const kerf_reference *reference, int64_t pair)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const long double fast = pair_turning(p, FAST_TURNS);
    const long double slow = pair_turning(p, SLOW_TURNS);
    const long double slack =
        kerf_gamma(arithmetic, 4 * (int64_t)ceil(arithmetic->contract.ulps) + 6) *
        (fabsl(fast) + fabsl(slow));
    if (fabsl(fast - roundl(fast)) < slack || fabsl(slow - roundl(slow)) < slack)
        return kerf_anything();
    const long double low = fmaxl(0, floorl(fast));
    const long double high = fminl((long double)(2 * p[PAIRS].value - 1), ceill(slow));
    const long double ramp = ((long double)pair - low) / fmaxl(0.001L, high - low);
    const kerf_real rest = kerf_limit(arithmetic, kerf_rounded(arithmetic, ramp, 2), 0, 1);
    return kerf_mul(arithmetic, kerf_add(arithmetic, kerf_exact(1), kerf_negated(rest)),
                    kerf_exact(p[YARN].real));
}

/* position * base^(-pair / pairs) / divisor * (frequency_scale * (1 - share) + share) */
static kerf_real angle_of(const kerf_reference *reference, int64_t token, int64_t pair)
{
    const kerf_arithmetic *a = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    kerf_real plain = kerf_mul(a, kerf_exact(kerf_exact_at(reference, POSITIONS, token)),
                               kerf_frequency(a, p[BASE].real, pair, p[PAIRS].value));
    if (p[HAS_DIVISORS].value)
        plain = kerf_ratio(a, plain, kerf_exact(kerf_exact_at(reference, DIVISORS, pair)));
    const kerf_real scaled = kerf_mul(a, plain, kerf_exact(p[FREQUENCY_SCALE].real));
    if (p[YARN].real == 0)
        return scaled;
    const kerf_real share = unscaled_share(reference, pair);
    return kerf_add(a, kerf_mul(a, scaled, kerf_add(a, kerf_exact(1), kerf_negated(share))),
                    kerf_mul(a, plain, share));
}

/* gain, and under YaRN times 1 + ln(1 / frequency_scale) / 10 */
static kerf_real gain_of(const kerf_reference *reference)
{
    const kerf_arithmetic *a = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    if (p[YARN].real == 0)
        return kerf_exact(p[GAIN].real);
    const kerf_real logarithm =
        kerf_through(a, logl, kerf_rounded(a, 1.0L / p[FREQUENCY_SCALE].real, 1));
    return kerf_mul(a, kerf_exact(p[GAIN].real),
                    kerf_add(a, kerf_exact(1), kerf_ratio(a, logarithm, kerf_exact(10))));
}

/* (x, y) becomes gain * (x cos - y sin, y cos + x sin), with pairs as in the op rope. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *a = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const double *own = &reference->values[INPUT][kerf_position(reference, INPUT, index)];
    if (index[3] >= 2 * p[PAIRS].value)
        return kerf_exact(*own);
    const int64_t distance = p[MODE].value == INTERLEAVED ? 1 : p[PAIRS].value;
    const double other = index[3] / distance % 2 ? own[-distance] : -own[distance];
    const int64_t pair = p[MODE].value == INTERLEAVED ? index[3] / 2 : index[3] % distance;

    bool known;
    kerf_real *turn = kerf_remember(reference, index[1] * p[PAIRS].value + pair, &known);
    if (!known) {
        const kerf_real angle = angle_of(reference, index[1], pair);
        turn[0] = kerf_mul(a, kerf_wave(a, cosl, angle), gain_of(reference));
        turn[1] = kerf_mul(a, kerf_wave(a, sinl, angle), gain_of(reference));
    }
    return kerf_add(a, kerf_mul(a, kerf_exact(*own), turn[0]),
                    kerf_mul(a, kerf_exact(p[INVERSE].value ? -other : other), turn[1]));
}

const kerf_op kerf_op_rope_at_positions = {
    .name = "rope_at_positions",
    .formula = "output = pairs of input, pair j turned by its position * base^(-j / pairs)",
    .authority = "NumPy",
    .dtypes = KERF_DTYPE_SPAN(KERF_F32, KERF_BF16),
    .params = params,
    .tensors = tensors,
    .landmarks = landmarks,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
