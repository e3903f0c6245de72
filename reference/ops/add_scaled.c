#include "reference/families/operands.h"

enum { ALPHA = 6 }; /* after KERF_TWO_OPERAND_PARAMS */

static const kerf_param params[] = {
    KERF_TWO_OPERAND_PARAMS(a, b),
    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1, .range = kerf_finite_scalars},
    {0},
};

static kerf_real rule(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    return kerf_add(arithmetic, kerf_exact(x[KERF_BINARY_A]),
                    kerf_mul(arithmetic, alpha, kerf_exact(x[KERF_BINARY_B])));
}

/* An integer dtype takes alpha truncated and saturated. The result wraps. */
static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    const int64_t alpha = (int64_t)kerf_round(args->dtype, args->params[ALPHA].real);
    const uint64_t a = kerf_broadcast_integer(reference, KERF_BINARY_A, index);
    const uint64_t b = kerf_broadcast_integer(reference, KERF_BINARY_B, index);
    return (kerf_integer){.value = a + (uint64_t)alpha * b};
}

KERF_OPERANDS_OP(add_scaled, rule, .formula = "output = a + alpha * b",
                 .authority = "MPFR, PyTorch", .dtypes = KERF_NUMERIC_DTYPES, .params = params,
                 .tensors = kerf_binary_tensors, .shape = kerf_binary_shape, .integer = integer);
