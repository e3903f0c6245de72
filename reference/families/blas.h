/* What the BLAS ops share. Leading dimensions and increments are the tensors' strides. */
#ifndef KERF_REFERENCE_BLAS_H
#define KERF_REFERENCE_BLAS_H

#include "reference/families/common.h"

enum { KERF_ROW_MAJOR, KERF_COLUMN_MAJOR };
enum { KERF_NO_TRANSPOSE, KERF_TRANSPOSE, KERF_CONJUGATE_TRANSPOSE };

extern const char *const kerf_blas_layouts[];
extern const char *const kerf_blas_transposes[];

/* clang-format off */
#define KERF_LAYOUT_PARAM \
    {.name = "layout", .kind = KERF_CHOICE, .optional = true, .choices = kerf_blas_layouts}
#define KERF_TRANSPOSE_PARAM(label) \
    {.name = (label), .kind = KERF_CHOICE, .optional = true, .choices = kerf_blas_transposes}
/* clang-format on */

static inline kerf_shape kerf_vector(int64_t length)
{
    return (kerf_shape){.rank = 1, .size = {length}};
}

/* The stored shape of a matrix that has `rows` and `columns` once `transpose` is applied. */
static inline kerf_shape kerf_matrix(int64_t rows, int64_t columns, int64_t transpose,
                                     int64_t layout)
{
    return (kerf_shape){.rank = 2,
                        .size = {transpose ? columns : rows, transpose ? rows : columns},
                        .column_major = layout == KERF_COLUMN_MAJOR};
}

/* Element (row, column) of a matrix once `transpose` is applied. */
static inline double kerf_matrix_at(const kerf_reference *reference, int tensor, int64_t transpose,
                                    int64_t row, int64_t column)
{
    const int64_t width = reference->args.tensors[tensor].shape[1];
    return kerf_scalar_at(reference, tensor,
                          transpose ? column * width + row : row * width + column);
}

/* alpha * products + beta * old. A zero alpha or beta keeps its operand from the result, even
 * where that is NaN. */
kerf_real kerf_blas_update(const kerf_reference *reference, double alpha, kerf_sum products,
                           double beta, double old);

#endif
