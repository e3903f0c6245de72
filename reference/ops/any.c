/* any and all. An element is true if it is not zero, so NaN is true. */
#include "reference/families/line.h"

enum { INPUT, OUTPUT };

static const kerf_operand tensors[] = {
    [INPUT] = {.name = "input"}, [OUTPUT] = {"output", KERF_OUTPUT, KERF_BOOL}, {0}};

/* output = `decisive` if some element's truth is that, and otherwise its opposite */
static kerf_integer search(const kerf_reference *reference, const int64_t *index, bool decisive)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    bool open = false;
    for (int64_t i = 0; i < line.length; i++) {
        const long double x = kerf_exact_at(reference, INPUT, kerf_line_at(&line, i));
        if (x != 0 && kerf_reads_as_zero(reference, x))
            open = true;
        else if ((x != 0) == decisive)
            return (kerf_integer){.value = decisive};
    }
    return (kerf_integer){!decisive, open};
}

static kerf_integer any(const kerf_reference *reference, const int64_t *index)
{
    return search(reference, index, true);
}

static kerf_integer all(const kerf_reference *reference, const int64_t *index)
{
    return search(reference, index, false);
}

const kerf_op kerf_op_any = {
    .name = "any",
    .formula = "output = whether any element is not 0, over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS | KERF_DTYPE_BIT(KERF_BOOL),
    .params = kerf_reduction_params,
    .tensors = tensors,
    .shape = kerf_reduction_shape,
    .integer = any,
};

const kerf_op kerf_op_all = {
    .name = "all",
    .formula = "output = whether no element is 0, over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS | KERF_DTYPE_BIT(KERF_BOOL),
    .params = kerf_reduction_params,
    .tensors = tensors,
    .shape = kerf_reduction_shape,
    .integer = all,
};
