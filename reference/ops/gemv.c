#include "reference/families/blas.h"

enum { LAYOUT, TRANS, M, N, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG, END };
enum { A, X, Y };

/* As in BLAS, m and n are the rows and columns of a as it is stored. */
static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [TRANS] = KERF_TRANSPOSE_PARAM("trans"),
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
    [END] = {0},
};

static const kerf_operand tensors[] = {
    [A] = {.name = "a"}, [X] = {.name = "x"}, [Y] = {.name = "y", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = kerf_matrix(p[M].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    shapes[X] = kerf_vector(p[p[TRANS].value ? M : N].value);
    shapes[Y] = kerf_vector(p[p[TRANS].value ? N : M].value);
    return shapes[X].size[0];
}

/* y[i] = alpha * sum over j of op(a)[i, j] * x[j] + beta * y[i] */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const int64_t length = reference->args.tensors[X].shape[0];
    const kerf_number old = kerf_old_at(reference, parts, Y, index);
    /* Netlib returns at once from an empty matrix, without scaling y. */
    if (length == 0)
        return kerf_unchanged(old);
    kerf_products sum = {0};
    for (int64_t j = 0; j < length; j++)
        kerf_products_add(&sum, parts,
                          kerf_matrix_at(reference, parts, A, p[TRANS].value, index[0], j),
                          kerf_number_at(reference, parts, X, j));
    return kerf_blas_update(&reference->arithmetic, parts,
                            kerf_number_param(reference, ALPHA, ALPHA_IMAG), &sum,
                            kerf_number_param(reference, BETA, BETA_IMAG), old);
}

KERF_FORMS(element)

const kerf_op kerf_op_gemv = {
    .name = "gemv",
    .formula = "y = alpha * op(a) x + beta * y",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .out_dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};
