#include "reference/families/line.h"
#include "reference/families/mixed.h"

enum { INPUT, OUTPUT };

static const kerf_operand tensors[] = {
    [INPUT] = {.name = "input"}, [OUTPUT] = {"output", KERF_OUTPUT, KERF_I64}, {0}};

/* NaN counts. A subnormal that the kernel may flush leaves the count open. */
static kerf_integer element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_integer count = {0};
    for (int64_t i = 0; i < line.length; i++) {
        const long double x = kerf_exact_at(reference, INPUT, kerf_line_at(&line, i));
        count.value += x != 0;
        count.open |= x != 0 && kerf_reads_as_zero(reference, x);
    }
    return count;
}

const kerf_op kerf_op_count_nonzero = {
    .name = "count_nonzero",
    .formula = "output = how many elements are not 0, over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_REALS_AND_BOOL,
    .params = kerf_reduction_params,
    .tensors = tensors,
    .shape = kerf_reduction_shape,
    .integer = element,
};
