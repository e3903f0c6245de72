#include "reference/families/blas.h"

enum { LAYOUT, UPLO, N, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG };
enum { A, X, Y };

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
    {0},
};

static const kerf_operand tensors[] = {
    {.name = "a"}, {.name = "x"}, {.name = "y", .role = KERF_IN_OUT}, {0}};

extern const kerf_op kerf_op_hemv;

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = kerf_matrix(p[N].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    shapes[X] = shapes[Y] = kerf_vector(p[N].value);
    return p[N].value;
}

/* y[i] = alpha * sum over j of a[i, j] * x[j] + beta * y[i], where a mirrors its stored triangle */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const bool hermitian = reference->args.op == &kerf_op_hemv;
    kerf_products sum = {0};
    for (int64_t j = 0; j < p[N].value; j++)
        kerf_products_add(
            &sum, parts,
            kerf_mirrored_at(reference, parts, A, p[UPLO].value, hermitian, index[0], j),
            kerf_number_at(reference, parts, X, j));
    return kerf_blas_update(
        &reference->arithmetic, parts, kerf_number_param(reference, ALPHA, ALPHA_IMAG), &sum,
        kerf_number_param(reference, BETA, BETA_IMAG), kerf_old_at(reference, parts, Y, index));
}

KERF_FORMS(element)

const kerf_op kerf_op_symv = {
    .name = "symv",
    .formula = "y = alpha * a x + beta * y, for a symmetric a",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_hemv = {
    .name = "hemv",
    .formula = "y = alpha * a x + beta * y, for a Hermitian a",
    .authority = "Netlib",
    .dtypes = KERF_COMPLEXES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .complex_pair = element_complex,
};
