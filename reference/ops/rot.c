#include "reference/families/blas.h"

enum { N, C, S };
enum { X, Y };

static const kerf_param params[] = {
    [N] = KERF_SIZE_PARAM("n"),
    [C] = {"c", KERF_SCALAR, .plain = 1},
    [S] = {"s", KERF_SCALAR, .plain = 1},
    {0},
};

static const kerf_operand tensors[] = {
    [X] = {.name = "x", .role = KERF_IN_OUT}, [Y] = {.name = "y", .role = KERF_IN_OUT}, {0}};

/* x[i], y[i] = c * x[i] + s * y[i], c * y[i] - s * x[i], where c and s are real */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const kerf_value *p = reference->args.params;
    const bool is_x = reference->output == X;
    kerf_products sum = {0};
    kerf_products_add(&sum, parts, (kerf_number){p[C].real, 0},
                      kerf_number_at(reference, parts, is_x ? X : Y, index[0]));
    kerf_products_add(&sum, parts, (kerf_number){is_x ? p[S].real : -p[S].real, 0},
                      kerf_number_at(reference, parts, is_x ? Y : X, index[0]));
    return kerf_products_total(&reference->arithmetic, parts, &sum);
}

KERF_FORMS(element)

const kerf_op kerf_op_rot = {
    .name = "rot",
    .formula = "x, y = c * x + s * y, c * y - s * x",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = kerf_two_vectors_shape,
    .real = element_real,
    .complex_pair = element_complex,
};
