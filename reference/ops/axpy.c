#include "reference/families/blas.h"

enum { N, ALPHA, ALPHA_IMAG };
enum { X, Y };

static const kerf_param params[] = {[N] = KERF_SIZE_PARAM("n"),
                                    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1},
                                    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
                                    {0}};

static const kerf_operand tensors[] = {
    [X] = {.name = "x"}, [Y] = {.name = "y", .role = KERF_IN_OUT}, {0}};

/* y[i] = alpha * x[i] + y[i], and Netlib returns at once if alpha is 0 */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    const kerf_real x = kerf_exact(kerf_at(reference, X, index));
    const kerf_real y = kerf_exact(kerf_at(reference, Y, index));
    return alpha.value == 0 ? y : kerf_add(arithmetic, kerf_mul(arithmetic, alpha, x), y);
}

static kerf_complex complex_pair(const kerf_reference *reference, const int64_t *index)
{
    const kerf_number alpha = kerf_number_param(reference, ALPHA, ALPHA_IMAG);
    const kerf_number y = kerf_number_at(reference, 2, Y, index[0]);
    if (kerf_number_is(alpha, 0))
        return kerf_unchanged(y);
    kerf_products sum = {0};
    kerf_products_add(&sum, 2, alpha, kerf_number_at(reference, 2, X, index[0]));
    return kerf_complex_update(&reference->arithmetic, KERF_ONE, sum, KERF_ONE, y);
}

const kerf_op kerf_op_axpy = {
    .name = "axpy",
    .formula = "y = alpha * x + y",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = kerf_two_vectors_shape,
    .real = element,
    .complex_pair = complex_pair,
};
