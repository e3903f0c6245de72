/* What the triangular products and solves share. The ops on a vector are those on a matrix with
 * one column, with a on the left and alpha = 1. */
#ifndef KERF_REFERENCE_TRIANGULAR_H
#define KERF_REFERENCE_TRIANGULAR_H

#include "reference/families/blas.h"

#define KERF_TRIANGULAR_VECTOR_PARAMS                                  \
    KERF_LAYOUT_PARAM, KERF_UPLO_PARAM, KERF_TRANSPOSE_PARAM("trans"), \
        KERF_FLAG_PARAM("unit_diagonal"), KERF_SIZE_PARAM("n")
#define KERF_TRIANGULAR_MATRIX_PARAMS                                     \
    KERF_TRIANGULAR_VECTOR_PARAMS, KERF_SIDE_PARAM, KERF_SIZE_PARAM("m"), \
        KERF_SCALAR_PARAM("alpha", 1), KERF_IMAGINARY_PARAM("alpha_imag")

extern const kerf_param kerf_triangular_vector_params[];
extern const kerf_param kerf_triangular_matrix_params[];
extern const kerf_operand kerf_triangular_vector_tensors[];
extern const kerf_operand kerf_triangular_matrix_tensors[];

int64_t kerf_triangular_vector_shape(const kerf_args *args, kerf_shape *shapes);
int64_t kerf_triangular_matrix_shape(const kerf_args *args, kerf_shape *shapes);

/* The line of the triangular matrix, and the line of the operand, behind one output element. */
typedef struct {
    const kerf_reference *reference;
    int parts;
    kerf_number alpha;
    bool right;
    int64_t length, diagonal;
    int64_t begin, end;  /* of the coefficients that lie in the triangle */
    int64_t first, step; /* of the operand's positions */
} kerf_triangle_line;

enum { KERF_TRIANGLE, KERF_TRIANGULAR_OPERAND };

kerf_triangle_line kerf_triangle_line_at(const kerf_reference *reference, const int64_t *index);

/* 0 outside the triangle, and 1 on a unit diagonal, whatever is stored there. */
kerf_number kerf_coefficient(const kerf_triangle_line *line, int64_t j);

/* Element j of the operand's line, before the call. */
static inline kerf_number kerf_operand_at(const kerf_triangle_line *line, int64_t j)
{
    return kerf_number_at(line->reference, line->parts, KERF_TRIANGULAR_OPERAND,
                          line->first + j * line->step);
}

#endif
