#include "reference/families/triangular.h"

enum { LAYOUT, UPLO, TRANS, UNIT_DIAGONAL, N, SIDE, M, ALPHA, ALPHA_IMAG };

const kerf_param kerf_triangular_vector_params[] = {KERF_TRIANGULAR_VECTOR_PARAMS, {0}};
const kerf_param kerf_triangular_matrix_params[] = {KERF_TRIANGULAR_MATRIX_PARAMS, {0}};

const kerf_operand kerf_triangular_vector_tensors[] = {
    {.name = "a"}, {.name = "x", .role = KERF_IN_OUT}, {0}};

const kerf_operand kerf_triangular_matrix_tensors[] = {
    {.name = "a"}, {.name = "b", .role = KERF_IN_OUT}, {0}};

int64_t kerf_triangular_vector_shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t n = args->params[N].value;
    shapes[KERF_TRIANGLE] = kerf_matrix(n, n, KERF_NO_TRANSPOSE, args->params[LAYOUT].value);
    shapes[KERF_TRIANGULAR_OPERAND] = kerf_vector(n);
    return n;
}

int64_t kerf_triangular_matrix_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t order = p[p[SIDE].value == KERF_LEFT ? M : N].value;
    shapes[KERF_TRIANGLE] = kerf_matrix(order, order, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    shapes[KERF_TRIANGULAR_OPERAND] =
        kerf_matrix(p[M].value, p[N].value, KERF_NO_TRANSPOSE, p[LAYOUT].value);
    return order;
}

kerf_triangle_line kerf_triangle_line_at(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_triangle_line line = {.reference = reference,
                               .parts = kerf_format_of(reference->args.dtype)->parts,
                               .alpha = KERF_ONE,
                               .length = reference->args.tensors[KERF_TRIANGLE].shape[0],
                               .diagonal = index[0],
                               .step = 1};
    if (reference->args.tensors[KERF_TRIANGULAR_OPERAND].rank == 2) {
        line.alpha = kerf_number_param(reference, ALPHA, ALPHA_IMAG);
        line.right = p[SIDE].value == KERF_RIGHT;
        line.diagonal = index[line.right];
        line.first = line.right ? index[0] * p[N].value : index[1];
        line.step = line.right ? 1 : p[N].value;
    }
    const bool along_stored_row = line.right == (p[TRANS].value != KERF_NO_TRANSPOSE);
    const bool from_diagonal = along_stored_row == (p[UPLO].value == KERF_UPPER);
    line.begin = from_diagonal ? line.diagonal : 0;
    line.end = from_diagonal ? line.length : line.diagonal + 1;
    return line;
}

kerf_number kerf_coefficient(const kerf_triangle_line *line, int64_t j)
{
    const kerf_value *p = line->reference->args.params;
    if (j < line->begin || j >= line->end)
        return KERF_ZERO;
    if (j == line->diagonal && p[UNIT_DIAGONAL].value)
        return KERF_ONE;
    return kerf_matrix_at(line->reference, line->parts, KERF_TRIANGLE, p[TRANS].value,
                          line->right ? j : line->diagonal, line->right ? line->diagonal : j);
}
