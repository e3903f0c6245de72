#include "reference/families/blas.h"

enum { LAYOUT, UPLO, TRANS, N, K, ALPHA, BETA, ALPHA_IMAG, BETA_IMAG };
enum { A, B };

static const char *const transposes[] = {"none", "transpose", NULL};
static const char *const conjugates[] = {"none", "conjugate", NULL};

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [TRANS] = KERF_BLAS_CHOICE("trans", transposes),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    [BETA_IMAG] = KERF_IMAGINARY_PARAM("beta_imag"),
    {0},
};

static const kerf_param herk_params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [TRANS] = KERF_BLAS_CHOICE("trans", conjugates),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [BETA] = KERF_SCALAR_PARAM("beta", 0),
    {0},
};

static const kerf_operand tensors[] = {{.name = "a"}, {.name = "c", .role = KERF_IN_OUT}, {0}};

static const kerf_operand syr2k_tensors[] = {
    {.name = "a"}, {.name = "b"}, {.name = "c", .role = KERF_IN_OUT}, {0}};

extern const kerf_op kerf_op_herk;

static int factors_of(const kerf_args *args)
{
    return args->op->tensors == syr2k_tensors ? 2 : 1;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int factors = factors_of(args);
    shapes[A] = shapes[B] = kerf_matrix(p[N].value, p[K].value, p[TRANS].value, p[LAYOUT].value);
    shapes[factors] = kerf_matrix(p[N].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return factors * p[K].value;
}

/* In the stored triangle, c[i, j] = alpha * sum over l of op(a)[i, l] * op(a)[j, l] + beta * c[i,
 * j]. herk conjugates the second factor, and syr2k adds up both orders of a and b. */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const kerf_number old = kerf_old_at(reference, parts, reference->output, index);
    if (!kerf_in_triangle(p[UPLO].value, index[0], index[1]))
        return kerf_unchanged(old);
    const bool hermitian = reference->args.op == &kerf_op_herk;
    const int64_t trans = hermitian && p[TRANS].value ? KERF_CONJUGATE_TRANSPOSE : p[TRANS].value;
    const int factors = factors_of(&reference->args);
    kerf_products sum = {0};
    for (int first = 0; first < factors; first++)
        for (int64_t l = 0; l < p[K].value; l++) {
            const kerf_number second =
                kerf_matrix_at(reference, parts, factors - 1 - first, trans, index[1], l);
            kerf_products_add(&sum, parts,
                              kerf_matrix_at(reference, parts, first, trans, index[0], l),
                              kerf_conjugate_if(hermitian, second));
        }
    const kerf_arithmetic arithmetic = kerf_skipping_zeros(reference);
    const kerf_number alpha = {p[ALPHA].real, hermitian ? 0 : p[ALPHA_IMAG].real};
    const kerf_number beta = {p[BETA].real, hermitian ? 0 : p[BETA_IMAG].real};
    if (hermitian && index[0] == index[1])
        return kerf_diagonal_update(&arithmetic, alpha.real, &sum, beta.real, old);
    return kerf_blas_update(&arithmetic, parts, alpha, &sum, beta, old);
}

KERF_FORMS(element)

const kerf_op kerf_op_syrk = {
    .name = "syrk",
    .formula = "c = alpha * op(a) op(a)^T + beta * c, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_syr2k = {
    .name = "syr2k",
    .formula = "c = alpha * (op(a) op(b)^T + op(b) op(a)^T) + beta * c, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = syr2k_tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_herk = {
    .name = "herk",
    .formula = "c = alpha * op(a) op(a)^H + beta * c, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_COMPLEXES,
    .params = herk_params,
    .tensors = tensors,
    .shape = shape,
    .complex_pair = element_complex,
};
