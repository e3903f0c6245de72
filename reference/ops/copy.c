#include "reference/families/blas.h"

enum { X, Y };

static const kerf_operand copy_tensors[] = {
    [X] = {.name = "x"}, [Y] = {.name = "y", .role = KERF_OUTPUT}, {0}};

static const kerf_operand swap_tensors[] = {
    [X] = {.name = "x", .role = KERF_IN_OUT}, [Y] = {.name = "y", .role = KERF_IN_OUT}, {0}};

/* An output takes each element from the other vector. */
static kerf_source source(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_source){reference->output == Y ? X : Y, index[0]};
}

const kerf_op kerf_op_copy = {
    .name = "copy",
    .formula = "y = x",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_length_params,
    .tensors = copy_tensors,
    .shape = kerf_two_vectors_shape,
    .copy = source,
};

const kerf_op kerf_op_swap = {
    .name = "swap",
    .formula = "x, y = y, x",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_length_params,
    .tensors = swap_tensors,
    .shape = kerf_two_vectors_shape,
    .copy = source,
};
