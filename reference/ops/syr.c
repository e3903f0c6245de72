#include "reference/families/blas.h"

enum { LAYOUT, UPLO, N, ALPHA, ALPHA_IMAG };
enum { X, Y };

static const kerf_param params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    [ALPHA_IMAG] = KERF_IMAGINARY_PARAM("alpha_imag"),
    {0},
};

static const kerf_param her_params[] = {
    [LAYOUT] = KERF_LAYOUT_PARAM,
    [UPLO] = KERF_UPLO_PARAM,
    [N] = KERF_SIZE_PARAM("n"),
    [ALPHA] = KERF_SCALAR_PARAM("alpha", 1),
    {0},
};

static const kerf_operand tensors[] = {{.name = "x"}, {.name = "a", .role = KERF_IN_OUT}, {0}};

static const kerf_operand syr2_tensors[] = {
    {.name = "x"}, {.name = "y"}, {.name = "a", .role = KERF_IN_OUT}, {0}};

extern const kerf_op kerf_op_her;

static int matrix_of(const kerf_args *args)
{
    return args->op->tensors == syr2_tensors ? 2 : 1;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[X] = shapes[Y] = kerf_vector(p[N].value);
    shapes[matrix_of(args)] =
        kerf_matrix(p[N].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return 2;
}

/* In the stored triangle, a[i, j] += alpha * x[i] * x[j]. her conjugates x[j], and syr2 has
 * x[i] * y[j] + y[i] * x[j] for the product. */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const kerf_number old = kerf_old_at(reference, parts, reference->output, index);
    if (!kerf_in_triangle(p[UPLO].value, index[0], index[1]))
        return kerf_unchanged(old);
    const bool hermitian = reference->args.op == &kerf_op_her;
    const int vectors = matrix_of(&reference->args);
    kerf_products sum = {0};
    for (int first = 0; first < vectors; first++) {
        const kerf_number second = kerf_number_at(reference, parts, vectors - 1 - first, index[1]);
        kerf_products_add(&sum, parts, kerf_number_at(reference, parts, first, index[0]),
                          kerf_conjugate_if(hermitian, second));
    }
    const kerf_arithmetic arithmetic = kerf_skipping_zeros(reference);
    const kerf_number alpha = {p[ALPHA].real, hermitian ? 0 : p[ALPHA_IMAG].real};
    if (hermitian && index[0] == index[1])
        return kerf_diagonal_update(&arithmetic, alpha.real, &sum, 1, old);
    return kerf_blas_update(&arithmetic, parts, alpha, &sum, KERF_ONE, old);
}

KERF_FORMS(element)

const kerf_op kerf_op_syr = {
    .name = "syr",
    .formula = "a = alpha * x x^T + a, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_syr2 = {
    .name = "syr2",
    .formula = "a = alpha * (x y^T + y x^T) + a, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = syr2_tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_her = {
    .name = "her",
    .formula = "a = alpha * x x^H + a, in one triangle",
    .authority = "Netlib",
    .dtypes = KERF_COMPLEXES,
    .params = her_params,
    .tensors = tensors,
    .shape = shape,
    .complex_pair = element_complex,
};
