/* embedding_bag and embedding_backward. Indices that equal `padding_row` are left out, and with its
 * plain value of -1 none is. */
#include "reference/families/movement.h"

#include <stdlib.h>

enum { ROWS, FEATURES, COUNT, PADDING_ROW, BAGS, MODE, BY_FREQUENCY = BAGS };
enum { WEIGHT, INDEX, OFFSETS, SAMPLE_WEIGHTS, OUTPUT };
enum { GRAD_OUTPUT, GRAD_WEIGHT = INDEX + 1 };
enum { SUM, MEAN, MAX, WEIGHTED_SUM };

static const char *const modes[] = {"sum", "mean", "max", "weighted_sum", NULL};

static kerf_range padding_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){-1, args->params[ROWS].value - 1};
}

/* clang-format off */
#define TABLE_PARAMS \
    {"rows", KERF_SIZE, .plain = 1, .min = 1}, KERF_SIZE_PARAM("features"), \
    KERF_SIZE_PARAM("count"), \
    {"padding_row", KERF_COUNT, .plain = -1, .optional = true, .range = padding_range}
/* clang-format on */

static const kerf_param params[] = {TABLE_PARAMS,
                                    {"bags", KERF_SIZE, .plain = 1, .min = 1},
                                    {"mode", KERF_CHOICE, .optional = true, .choices = modes},
                                    {0}};
static const kerf_param backward_params[] = {TABLE_PARAMS, KERF_FLAG_PARAM("by_frequency"), {0}};

static const kerf_operand tensors[] = {[WEIGHT] = {"weight"},
                                       [INDEX] = {"index", KERF_INPUT, KERF_I64},
                                       [OFFSETS] = {"offsets", KERF_INPUT, KERF_I64},
                                       [SAMPLE_WEIGHTS] = {"sample_weights"},
                                       [OUTPUT] = {"output", KERF_OUTPUT},
                                       {0}};
static const kerf_operand backward_tensors[] = {
    {"grad_output"}, {"index", KERF_INPUT, KERF_I64}, {"grad_weight", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[WEIGHT] = (kerf_shape){2, {p[ROWS].value, p[FEATURES].value}};
    shapes[INDEX] = (kerf_shape){1, {p[COUNT].value}};
    shapes[OFFSETS] = (kerf_shape){1, {p[BAGS].value}};
    shapes[SAMPLE_WEIGHTS] = (kerf_shape){1, {p[MODE].value == WEIGHTED_SUM ? p[COUNT].value : 0}};
    shapes[OUTPUT] = (kerf_shape){2, {p[BAGS].value, p[FEATURES].value}};
    return 1 + p[COUNT].value / kerf_max(p[BAGS].value, 1);
}

static int64_t backward_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[GRAD_OUTPUT] = (kerf_shape){2, {p[COUNT].value, p[FEATURES].value}};
    shapes[INDEX] = (kerf_shape){1, {p[COUNT].value}};
    shapes[GRAD_WEIGHT] = (kerf_shape){2, {p[ROWS].value, p[FEATURES].value}};
    return p[COUNT].value;
}

static int compare(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a;
    const uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Offsets rise from 0, and stay within the indices. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_value *p = args->params;
    kerf_keep_indices_below(args, tensor, p[ROWS].value, bits);
    if (tensor == OFFSETS) {
        kerf_wrap_indices(&args->tensors[tensor], p[COUNT].value + 1, false, bits);
        qsort(bits, (size_t)p[BAGS].value, sizeof *bits, compare);
        bits[0] = 0;
    }
}

/* output[b, f] = the sum, mean or maximum of weight[index[i], f], for i from offsets[b] to the next
 * offset. An empty bag gives 0, and the maximum of a bag with a NaN is open. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const uint64_t *offsets = &reference->bits[OFFSETS][index[0]];
    const int64_t end = index[0] + 1 < p[BAGS].value ? (int64_t)offsets[1] : p[COUNT].value;
    kerf_sum sum = {0};
    double largest = -INFINITY;
    int64_t members = 0;
    for (int64_t i = (int64_t)offsets[0]; i < end; i++) {
        const int64_t row = kerf_selected(reference, i);
        if (row == p[PADDING_ROW].value)
            continue;
        const double x = kerf_scalar_at(reference, WEIGHT, row * p[FEATURES].value + index[1]);
        const bool weighted = p[MODE].value == WEIGHTED_SUM;
        kerf_sum_product(&sum, x, weighted ? kerf_scalar_at(reference, SAMPLE_WEIGHTS, i) : 1);
        largest = x > largest || isnan(x) ? x : largest;
        members++;
    }
    if (members > 0 && p[MODE].value == MAX)
        return isnan(largest) ? kerf_anything()
                              : kerf_stored(&reference->arithmetic, kerf_exact(largest));
    return members > 0 && p[MODE].value == MEAN
               ? kerf_sum_mean(&reference->arithmetic, sum, members)
               : kerf_sum_total(&reference->arithmetic, sum);
}

/* grad_weight[r, f] = the sum of grad_output[i, f] where index[i] = r, or by frequency its mean */
static kerf_real backward_element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_sum sum = {0};
    int64_t uses = 0;
    for (int64_t i = 0; i < p[COUNT].value && index[0] != p[PADDING_ROW].value; i++) {
        if (kerf_selected(reference, i) != index[0])
            continue;
        kerf_sum_product(
            &sum, kerf_scalar_at(reference, GRAD_OUTPUT, i * p[FEATURES].value + index[1]), 1);
        uses++;
    }
    return uses > 0 && p[BY_FREQUENCY].value ? kerf_sum_mean(&reference->arithmetic, sum, uses)
                                             : kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_embedding_bag = {
    .name = "embedding_bag",
    .formula = "output = the sum, mean or maximum of the rows of weight that each bag names",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};

const kerf_op kerf_op_embedding_backward = {
    .name = "embedding_backward",
    .formula = "grad_weight = the sum of the rows of grad_output whose index names each row",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = backward_params,
    .tensors = backward_tensors,
    .shape = backward_shape,
    .constrain = constrain,
    .real = backward_element,
};
