#include "reference/families/blas.h"

enum { BATCH, M, N, K, TRANS_A, TRANS_B };
enum { A, B, OUTPUT };

static const kerf_param params[] = {
    [BATCH] = KERF_SIZE_PARAM("batch"),
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [TRANS_A] = KERF_FLAG_PARAM("trans_a"),
    [TRANS_B] = KERF_FLAG_PARAM("trans_b"),
    {0},
};

static const kerf_operand tensors[] = {[A] = {.name = "a"},
                                       [B] = {.name = "b"},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static kerf_shape matrices(int64_t batch, int64_t rows, int64_t columns, bool transposed)
{
    return (kerf_shape){.rank = 3,
                        .size = {batch, transposed ? columns : rows, transposed ? rows : columns}};
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = matrices(p[BATCH].value, p[M].value, p[K].value, p[TRANS_A].value);
    shapes[B] = matrices(p[BATCH].value, p[K].value, p[N].value, p[TRANS_B].value);
    shapes[OUTPUT] = matrices(p[BATCH].value, p[M].value, p[N].value, false);
    return p[K].value;
}

KERF_FORMULA kerf_number factor(const kerf_reference *reference, int parts, int tensor,
                                bool transposed, int64_t batch, int64_t row, int64_t column)
{
    const int64_t at[KERF_MAX_RANK] = {batch, transposed ? column : row, transposed ? row : column};
    return kerf_number_at(reference, parts, tensor, kerf_position(reference, tensor, at));
}

/* output[s, i, j] = sum over l of op(a)[s, i, l] * op(b)[s, l, j] */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    kerf_products sum = {0};
    for (int64_t l = 0; l < p[K].value; l++)
        kerf_products_add(&sum, parts,
                          factor(reference, parts, A, p[TRANS_A].value, index[0], index[1], l),
                          factor(reference, parts, B, p[TRANS_B].value, index[0], l, index[2]));
    return kerf_products_total(&reference->arithmetic, parts, &sum);
}

KERF_FORMS(element)

const kerf_op kerf_op_bmm = {
    .name = "bmm",
    .formula = "output[s] = op(a[s]) op(b[s])",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};
