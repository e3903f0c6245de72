#include "reference/families/blas.h"

enum { LAYOUT, TRANS_A, TRANS_B, M, N, K, ALPHA, BETA, END };
enum { A, B, C };

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [TRANS_A] = KERF_TRANSPOSE_PARAM("trans_a"),
    [TRANS_B] = KERF_TRANSPOSE_PARAM("trans_b"),
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [END] = {0},
};

static const kerf_operand tensors[] = {
    [A] = {.name = "a"}, [B] = {.name = "b"}, [C] = {.name = "c", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = kerf_matrix(p[M].value, p[K].value, p[TRANS_A].value, p[LAYOUT].value);
    shapes[B] = kerf_matrix(p[K].value, p[N].value, p[TRANS_B].value, p[LAYOUT].value);
    shapes[C] = kerf_matrix(p[M].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return p[K].value;
}

/* c[i, j] = alpha * sum over l of op(a)[i, l] * op(b)[l, j] + beta * c[i, j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_sum sum = {0};
    for (int64_t l = 0; l < p[K].value; l++)
        kerf_sum_product(&sum, kerf_matrix_at(reference, A, p[TRANS_A].value, index[0], l),
                         kerf_matrix_at(reference, B, p[TRANS_B].value, l, index[1]));
    return kerf_blas_update(reference, p[ALPHA].real, sum, p[BETA].real,
                            kerf_at(reference, C, index));
}

const kerf_op kerf_op_gemm = {
    .name = "gemm",
    .formula = "c = alpha * op(a) op(b) + beta * c",
    .authority = "Netlib",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
