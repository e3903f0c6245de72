/* With `shared`, all rows of values have one row of boundaries, as in PyTorch's bucketize. */
#include "reference/families/line.h"

#include <stdlib.h>

enum { BATCH, LENGTH, COUNT, RIGHT, SHARED };
enum { BOUNDARIES, VALUES, OUTPUT };

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1}, [LENGTH] = KERF_SIZE_PARAM("length"),
    [COUNT] = KERF_SIZE_PARAM("count"),          [RIGHT] = KERF_FLAG_PARAM("right"),
    [SHARED] = KERF_FLAG_PARAM("shared"),        {0},
};

static const kerf_operand tensors[] = {
    {"boundaries"}, {"values"}, {"output", KERF_OUTPUT, KERF_I64}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[BOUNDARIES] = p[SHARED].value ? (kerf_shape){1, {p[LENGTH].value}}
                                         : (kerf_shape){2, {p[BATCH].value, p[LENGTH].value}};
    shapes[VALUES] = shapes[OUTPUT] = (kerf_shape){2, {p[BATCH].value, p[COUNT].value}};
    return 8;
}

/* The bits decide between the two zeros, so that the order is the same with any qsort. */
static int compare(const void *a, const void *b, void *dtype)
{
    const uint64_t x_bits = *(const uint64_t *)a;
    const uint64_t y_bits = *(const uint64_t *)b;
    const long double x = kerf_decode(*(kerf_dtype *)dtype, x_bits);
    const long double y = kerf_decode(*(kerf_dtype *)dtype, y_bits);
    return x != y ? (x > y) - (x < y) : (x_bits < y_bits) - (x_bits > y_bits);
}

/* Each row of boundaries rises, and has no NaN. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor != BOUNDARIES)
        return;
    kerf_dtype dtype = args->dtype;
    const int64_t length = args->params[LENGTH].value;
    const int64_t count = kerf_elements(&args->tensors[tensor]);
    for (int64_t i = 0; i < count; i++)
        if (isnan(kerf_decode(dtype, bits[i])))
            bits[i] = kerf_encode(dtype, INFINITY);
    for (int64_t first = 0; first < count; first += length)
        qsort_r(bits + first, (size_t)length, sizeof *bits, compare, &dtype);
}

/* Whether the value can go after the boundary, or before it. NaN goes after all. */
static bool may_go(const kerf_reference *reference, bool after, long double value, int64_t position)
{
    const long double boundary = kerf_exact_at(reference, BOUNDARIES, position);
    if (value != boundary && kerf_may_tie(reference, value, boundary))
        return true;
    return after == !(reference->args.params[RIGHT].value ? value < boundary : value <= boundary);
}

/* boundaries[output - 1] < value <= boundaries[output], or <= and < if `right` */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t position = kerf_position(reference, VALUES, index);
    const int64_t first = p[SHARED].value ? 0 : index[0] * p[LENGTH].value;
    const int64_t got = (int64_t)results[OUTPUT][position];
    const long double value = kerf_exact_at(reference, VALUES, position);
    if (isnan(value) && reference->arithmetic.contract.nan_unspecified)
        return true;
    return got >= 0 && got <= p[LENGTH].value &&
           (got == 0 || may_go(reference, true, value, first + got - 1)) &&
           (got == p[LENGTH].value || may_go(reference, false, value, first + got));
}

const kerf_op kerf_op_searchsorted = {
    .name = "searchsorted",
    .formula = "output = where each value goes in its rising row of boundaries",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .accepts = accepts,
};
