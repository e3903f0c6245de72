/* masked_fill and masked_scatter. The mask, and masked_scatter's src, have the input's shape. */
#include "reference/families/movement.h"
#include "reference/families/scan.h"

enum { INPUT, MASK, VALUE, OUTPUT, SRC = VALUE };

static const kerf_operand fill_tensors[] = {
    {"input"}, {"mask", KERF_INPUT, KERF_BOOL}, {"value"}, {"output", KERF_OUTPUT}, {0}};
static const kerf_operand scatter_tensors[] = {
    {"input"}, {"mask", KERF_INPUT, KERF_BOOL}, {"src"}, {"output", KERF_OUTPUT}, {0}};

static int64_t scatter_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[SRC] = shapes[OUTPUT] = kerf_ranked_shape(args);
    return kerf_scan_shape(args, shapes);
}

static int64_t fill_shape(const kerf_args *args, kerf_shape *shapes)
{
    scatter_shape(args, shapes);
    shapes[VALUE] = (kerf_shape){.rank = 0};
    return 1;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == VALUE)
        kerf_keep_number(args, bits);
}

static kerf_source filled(const kerf_reference *reference, const int64_t *index)
{
    const int64_t position = kerf_position(reference, INPUT, index);
    return reference->bits[MASK][position] ? (kerf_source){VALUE, 0}
                                           : (kerf_source){INPUT, position};
}

static void count_true(const kerf_reference *reference, int64_t position, void *count)
{
    *(int64_t *)count += reference->bits[MASK][position] != 0;
}

/* The n-th element whose mask is true takes the n-th element of src, both in row-major order. */
static kerf_source scattered(const kerf_reference *reference, const int64_t *index)
{
    const int64_t position = kerf_position(reference, INPUT, index);
    if (!reference->bits[MASK][position])
        return (kerf_source){INPUT, position};
    const kerf_line before = {0, position, 1, {position}, {1}};
    int64_t count = 0;
    kerf_scan_prefix(reference, (kerf_scan){count_true, sizeof count}, &before, position, &count);
    return (kerf_source){SRC, count};
}

const kerf_op kerf_op_masked_fill = {
    .name = "masked_fill",
    .formula = "output = mask ? value : input",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_unary_params,
    .tensors = fill_tensors,
    .shape = fill_shape,
    .constrain = constrain,
    .copy = filled,
};

const kerf_op kerf_op_masked_scatter = {
    .name = "masked_scatter",
    .formula = "output = input, with the next element of src wherever mask is true",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_unary_params,
    .tensors = scatter_tensors,
    .shape = scatter_shape,
    .copy = scattered,
};
