#include "reference/families/backward.h"

static kerf_real rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isinf(x))
        return (kerf_real){copysignl(1, x), 0, KERF_MAY_BE_NAN};
    const kerf_real inverse = kerf_rounded(arithmetic, 1 / (1 + fabsl(x)), 1);
    return kerf_mul(arithmetic, kerf_exact(x), inverse);
}

/* It is 0 once the square overflows. */
static kerf_real gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real inverse = kerf_rounded(arithmetic, 1 / (1 + fabsl(x)), 1);
    const kerf_real result = KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), inverse, inverse);
    return x * x > arithmetic->highest ? kerf_either(result, kerf_exact(0)) : result;
}

/* Where 1 + |x| loses one term or the other in f16, f32 and f64. */
static const double landmarks[] = {1, 0x1p-11, 0x1p-24, 0x1p-53, 0x1p11, 0x1p24, 0x1p53, 0};

KERF_UNARY_OP(softsign, rule, .formula = "output = input / (1 + |input|)",
              .authority = "MPFR, PyTorch", .landmarks = landmarks, KERF_FUNCTION_FIELDS);
KERF_BACKWARD_OP(softsign_backward, gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output / (1 + |input|)^2", .authority = "MPFR",
                 .params = kerf_unary_params, .landmarks = landmarks);
