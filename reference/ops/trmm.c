#include "reference/families/triangular.h"

/* b[i, j] = alpha * sum over l of op(a)[i, l] * b[l, j], or of b[i, l] * op(a)[l, j] on the right.
 * The zeros outside the triangle are terms too, since a kernel may pack them into its blocks. */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_triangle_line line = kerf_triangle_line_at(reference, index);
    const kerf_arithmetic arithmetic = kerf_skipping_zeros(reference);
    kerf_products sum = {0};
    for (int64_t l = 0; l < line.length; l++)
        kerf_products_add(&sum, parts, kerf_coefficient(&line, l), kerf_operand_at(&line, l));
    return kerf_blas_update(&arithmetic, parts, line.alpha, &sum, KERF_ZERO, KERF_ZERO);
}

KERF_FORMS(element)

const kerf_op kerf_op_trmv = {
    .name = "trmv",
    .formula = "x = op(a) x, for a triangular a",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_triangular_vector_params,
    .tensors = kerf_triangular_vector_tensors,
    .shape = kerf_triangular_vector_shape,
    .real = element_real,
    .complex_pair = element_complex,
};

const kerf_op kerf_op_trmm = {
    .name = "trmm",
    .formula = "b = alpha * (op(a) b or b op(a)), for a triangular a",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_triangular_matrix_params,
    .tensors = kerf_triangular_matrix_tensors,
    .shape = kerf_triangular_matrix_shape,
    .real = element_real,
    .complex_pair = element_complex,
};
