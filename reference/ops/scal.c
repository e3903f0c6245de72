#include "reference/families/blas.h"

enum { N, ALPHA, ALPHA_IMAG };
enum { X };

static const kerf_param params[] = {[N] = KERF_SIZE_PARAM("n"),
                                    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1},
                                    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
                                    {0}};

static const kerf_operand tensors[] = {[X] = {.name = "x", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[X] = kerf_vector(args->params[N].value);
    return 1;
}

/* x[i] = alpha * x[i]. Netlib has no quick return for alpha = 0, so 0 * NaN stays NaN. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_mul(&reference->arithmetic, kerf_exact(reference->args.params[ALPHA].real),
                    kerf_exact(kerf_at(reference, X, index)));
}

static kerf_complex complex_pair(const kerf_reference *reference, const int64_t *index)
{
    kerf_products sum = {0};
    kerf_products_add(&sum, 2, kerf_number_param(reference, ALPHA, ALPHA_IMAG),
                      kerf_number_at(reference, 2, X, index[0]));
    return kerf_products_total(&reference->arithmetic, 2, &sum);
}

const kerf_op kerf_op_scal = {
    .name = "scal",
    .formula = "x = alpha * x",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
    .complex_pair = complex_pair,
};
