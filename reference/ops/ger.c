#include "reference/families/blas.h"

enum { LAYOUT, M, N, ALPHA, ALPHA_IMAG, CONJUGATE };
enum { X, Y, A };

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [CONJUGATE] = KERF_FLAG_PARAM("conjugate"),
    {0},
};

static const kerf_operand tensors[] = {
    {.name = "x"}, {.name = "y"}, {.name = "a", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[X] = kerf_vector(p[M].value);
    shapes[Y] = kerf_vector(p[N].value);
    shapes[A] = kerf_matrix(p[M].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return 1;
}

/* a[i, j] = alpha * x[i] * y[j] + a[i, j], with y conjugated on request */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_arithmetic arithmetic = kerf_skipping_zeros(reference);
    const kerf_number y = kerf_number_at(reference, parts, Y, index[1]);
    kerf_products sum = {0};
    kerf_products_add(&sum, parts, kerf_number_at(reference, parts, X, index[0]),
                      kerf_conjugate_if(reference->args.params[CONJUGATE].value, y));
    return kerf_blas_update(&arithmetic, parts, kerf_number_param(reference, ALPHA, ALPHA_IMAG),
                            &sum, KERF_ONE, kerf_old_at(reference, parts, A, index));
}

KERF_FORMS(element)

const kerf_op kerf_op_ger = {
    .name = "ger",
    .formula = "a = alpha * x y^T + a",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};
