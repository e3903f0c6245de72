#include "reference/families/contraction.h"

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

/* output[s, i, j] = sum over l of op(a)[s, i, l] * op(b)[s, l, j] */
static kerf_contraction element(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_contraction sum = kerf_matrix_product(A, p[TRANS_A].value, B, p[TRANS_B].value, p[M].value,
                                               p[N].value, p[K].value);
    sum.batches =
        (kerf_loop){p[BATCH].value, .a = p[M].value * p[K].value, .b = p[K].value * p[N].value};
    return sum;
}

KERF_COMPLEX_CONTRACTION_FORMS(element)

const kerf_op kerf_op_bmm = {
    .name = "bmm",
    .formula = "output[s] = op(a[s]) op(b[s])",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_BLAS_DTYPES,
    .out_dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
    .slice = element_slice,
};
