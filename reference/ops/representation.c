/* The ops that work on how a floating number is stored: its neighbours, its exponent, its class. */
#include "reference/families/operands.h"

static kerf_real nextafter_rule(const kerf_reference *reference, const long double *x)
{
    const kerf_dtype dtype = reference->args.dtype;
    const long double from = x[KERF_BINARY_A];
    const long double to = x[KERF_BINARY_B];
    if (isnan(from) || isnan(to))
        return kerf_exact(NAN);
    if (from == to)
        return kerf_exact(to);
    /* The bits of a size count its steps from 0. */
    if (from == 0)
        return kerf_exact(copysignl(kerf_decode(dtype, 1), to));
    const uint64_t steps = kerf_encode(dtype, fabsl(from));
    const bool outwards = (to > from) == (from > 0);
    return kerf_exact(copysignl(kerf_decode(dtype, outwards ? steps + 1 : steps - 1), from));
}

KERF_OPERANDS_OP(nextafter, nextafter_rule, .formula = "output = the neighbour of a towards b",
                 .authority = "PyTorch", .dtypes = KERF_FLOATS, .params = kerf_broadcast_params,
                 .tensors = kerf_binary_tensors, .shape = kerf_binary_shape, .signed_zeros = true);

static const kerf_operand ldexp_tensors[] = {
    {.name = "a"}, {.name = "b", .dtype = KERF_I32}, {"output", KERF_OUTPUT}, {0}};

static kerf_real ldexp_real(const kerf_reference *reference, const int64_t *index)
{
    enum { FAR = 4096 }; /* takes any f64 out of range, and no long double */
    const long double a = kerf_broadcast_at(reference, KERF_BINARY_A, index, 0);
    const int64_t b = (int64_t)kerf_broadcast_integer(reference, KERF_BINARY_B, index);
    const int exponent = (int)kerf_clamp(b, -FAR, FAR);
    return kerf_either(kerf_exact(ldexpl(a, exponent)),
                       kerf_exact(ldexpl(kerf_loaded(reference, a), exponent)));
}

/* For f16, f32 and f64: where 2^b overflows and vanishes, and the span of all their exponents. */
static const double exponent_marks[] = {16, 128, 1024, 25, 150, 1075, 40, 277, 2098, 0};

const kerf_op kerf_op_ldexp = {
    .name = "ldexp",
    .formula = "output = a * 2^b",
    .authority = "MPFR",
    .dtypes = KERF_FLOATS,
    .params = kerf_broadcast_params,
    .tensors = ldexp_tensors,
    .landmarks = exponent_marks,
    .elementwise = true,
    .shape = kerf_binary_shape,
    .real = ldexp_real,
    .signed_zeros = true,
};

enum { RANK, SHAPE, FOR_NAN, FOR_POSINF, FOR_NEGINF };

static const kerf_param replacements[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [FOR_NAN] = {"nan", KERF_SCALAR, .optional = true, .range = kerf_finite_scalars},
    [FOR_POSINF] = KERF_SCALAR_PARAM("posinf", INFINITY),
    [FOR_NEGINF] = KERF_SCALAR_PARAM("neginf", -INFINITY),
    {0},
};

/* A replacement that is the infinity itself stands for the finite number nearest to that. */
static kerf_real nan_to_num_rule(const kerf_reference *reference, long double x)
{
    const kerf_value *p = reference->args.params;
    if (!isinf(x))
        return kerf_exact(isnan(x) ? p[FOR_NAN].real : x);
    const double given = p[x > 0 ? FOR_POSINF : FOR_NEGINF].real;
    return kerf_exact(given == x ? copysignl(kerf_format_of(reference->args.dtype)->highest, x)
                                 : given);
}

KERF_UNARY_OP(nan_to_num, nan_to_num_rule,
              .formula = "output = input, with NaN and each infinity replaced",
              .authority = "PyTorch", .dtypes = KERF_FLOATS, .params = replacements,
              .shape = kerf_same_shape);
