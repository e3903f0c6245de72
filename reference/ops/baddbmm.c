/* baddbmm, which is gemm on a batch, and addbmm, which adds the batch's products up. */
#include "reference/families/contraction.h"

enum { BATCH, M, N, K, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG };
enum { A, B, C };

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
    {0},
};

static const kerf_operand tensors[] = {[A] = {"a"}, [B] = {"b"}, [C] = {"c", KERF_IN_OUT}, {0}};

static int64_t batched_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[K].value}};
    shapes[B] = (kerf_shape){3, {p[BATCH].value, p[K].value, p[N].value}};
    shapes[C] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[N].value}};
    return p[K].value;
}

static int64_t summed_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t terms = batched_shape(args, shapes);
    shapes[C] = (kerf_shape){2, {p[M].value, p[N].value}};
    return p[BATCH].value * terms;
}

/* c[s, i, j] = alpha * sum over l of a[s, i, l] * b[s, l, j] + beta * c[s, i, j] */
static kerf_contraction batched(const kerf_args *args)
{
    const kerf_value *p = args->params;
    const int64_t k = p[K].value;
    kerf_contraction sum = kerf_matrix_product(A, false, B, false, p[M].value, p[N].value, k);
    sum.batches = (kerf_loop){p[BATCH].value, .a = p[M].value * k, .b = k * p[N].value};
    sum.alpha = (kerf_number){p[ALPHA].real, p[ALPHA_IMAG].real};
    sum.beta = (kerf_number){p[BETA].real, p[BETA_IMAG].real};
    return sum;
}

KERF_COMPLEX_CONTRACTION_FORMS(batched)

/* c[i, j] = alpha * sum over s and l of a[s, i, l] * b[s, l, j] + beta * c[i, j] */
KERF_FORMULA kerf_complex summed(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const int64_t k = p[K].value;
    kerf_products sum = {0};
    for (int64_t s = 0; s < p[BATCH].value; s++)
        for (int64_t l = 0; l < k; l++)
            kerf_products_add(
                &sum, parts,
                kerf_number_at(reference, parts, A, (s * p[M].value + index[0]) * k + l),
                kerf_number_at(reference, parts, B, (s * k + l) * p[N].value + index[1]));
    return kerf_blas_update(
        &reference->arithmetic, parts, kerf_number_param(reference, ALPHA, ALPHA_IMAG), &sum,
        kerf_number_param(reference, BETA, BETA_IMAG), kerf_old_at(reference, parts, C, index));
}

KERF_FORMS(summed)

const kerf_op kerf_op_baddbmm = {
    .name = "baddbmm",
    .formula = "c[s] = alpha * a[s] b[s] + beta * c[s]",
    .authority = "PyTorch",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = batched_shape,
    .real = batched_real,
    .complex_pair = batched_complex,
    .slice = batched_slice,
};

const kerf_op kerf_op_addbmm = {
    .name = "addbmm",
    .formula = "c = alpha * (the sum over s of a[s] b[s]) + beta * c",
    .authority = "PyTorch",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = summed_shape,
    .real = summed_real,
    .complex_pair = summed_complex,
};
