#include "reference/families/blas.h"

enum { LAYOUT, SIDE, UPLO, M, N, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG };
enum { A, B, C };

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [SIDE] = KERF_SIDE_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
    {0},
};

static const kerf_operand tensors[] = {
    {.name = "a"}, {.name = "b"}, {.name = "c", .role = KERF_IN_OUT}, {0}};

extern const kerf_op kerf_op_hemm;

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t order = p[p[SIDE].value == KERF_LEFT ? M : N].value;
    shapes[A] = kerf_matrix(order, order, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    shapes[B] = shapes[C] = kerf_matrix(p[M].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return order;
}

/* c[i, j] = alpha * sum over l of a[i, l] * b[l, j] + beta * c[i, j], where a mirrors its stored
 * triangle. On the right side, the products are b[i, l] * a[l, j]. */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const bool hermitian = reference->args.op == &kerf_op_hemm;
    const bool left = p[SIDE].value == KERF_LEFT;
    kerf_products sum = {0};
    for (int64_t l = 0; l < p[left ? M : N].value; l++) {
        const int64_t first[] = {index[0], l};
        const int64_t second[] = {l, index[1]};
        const int64_t *a = left ? first : second;
        const int64_t *b = left ? second : first;
        kerf_products_add(
            &sum, parts,
            kerf_mirrored_at(reference, parts, A, p[UPLO].value, hermitian, a[0], a[1]),
            kerf_matrix_at(reference, parts, B, KERF_NO_TRANSPOSE, b[0], b[1]));
    }
    return kerf_blas_update(
        &reference->arithmetic, parts, kerf_number_param(reference, ALPHA, ALPHA_IMAG), &sum,
        kerf_number_param(reference, BETA, BETA_IMAG), kerf_old_at(reference, parts, C, index));
}

KERF_FORMS(element)

const kerf_op kerf_op_symm = {
    .name = "symm",
    .formula = "c = alpha * (a b or b a) + beta * c, for a symmetric a",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_hemm = {
    .name = "hemm",
    .formula = "c = alpha * (a b or b a) + beta * c, for a Hermitian a",
    .authority = "Netlib",
    .dtypes = KERF_COMPLEXES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .complex_pair = element_complex,
};
