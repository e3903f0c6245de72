#include "reference/families/contraction.h"
#include "reference/families/mixed.h"

enum { LAYOUT, TRANS_A, TRANS_B, M, N, K, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG, END };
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
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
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
static kerf_contraction element(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_contraction sum = kerf_matrix_product(A, p[TRANS_A].value, B, p[TRANS_B].value, p[M].value,
                                               p[N].value, p[K].value);
    sum.alpha = (kerf_number){p[ALPHA].real, p[ALPHA_IMAG].real};
    sum.beta = (kerf_number){p[BETA].real, p[BETA_IMAG].real};
    return sum;
}

KERF_COMPLEX_CONTRACTION_FORMS(element)

const kerf_op kerf_op_gemm = {
    .name = "gemm",
    .formula = "c = alpha * op(a) op(b) + beta * c",
    .authority = "Netlib, PyTorch",
    .dtypes = KERF_BLAS_DTYPES | KERF_EIGHT_BIT_FLOATS,
    .out_dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
    .slice = element_slice,
};
