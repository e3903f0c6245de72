#include "reference/families/line.h"

enum { RANK, SHAPE, AXIS, EXCLUSIVE, REVERSE };
enum { INPUT };
enum { STRETCH = 32 }; /* a running sum is remembered after each so many terms */

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [AXIS] = KERF_LINE_AXIS_PARAM,
    [EXCLUSIVE] = KERF_FLAG_PARAM("exclusive"),
    [REVERSE] = KERF_FLAG_PARAM("reverse"),
    {0},
};

typedef union {
    kerf_sum real;
    uint64_t integer;
} running_sum;

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    return STRETCH / 2;
}

/* output[i] = sum over j <= i of input[j]; j < i if exclusive; from the far end if reverse */
static running_sum prefix(const kerf_reference *reference, const int64_t *index, bool floating)
{
    const kerf_value *p = reference->args.params;
    kerf_line line = kerf_axis_line(reference, INPUT, index);
    int64_t place = index[kerf_line_axis(&reference->args)];
    if (p[REVERSE].value) {
        line.origin = kerf_line_at(&line, line.length - 1);
        line.stride[0] = -line.stride[0];
        place = line.length - 1 - place;
    }
    const int64_t count = place + !p[EXCLUSIVE].value;

    running_sum sum = {0};
    int64_t done = count / STRETCH * STRETCH;
    while (done > 0 && !kerf_recall(reference, kerf_line_at(&line, done - 1), &sum, sizeof sum))
        done -= STRETCH;
    while (done < count) {
        const int64_t at = kerf_line_at(&line, done++);
        if (floating)
            kerf_sum_product(&sum.real, kerf_scalar_at(reference, INPUT, at), 1);
        else
            sum.integer += kerf_integer_at(reference, INPUT, at);
        if (done % STRETCH == 0)
            kerf_keep(reference, at, &sum, sizeof sum);
    }
    return sum;
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_sum_total(&reference->arithmetic, prefix(reference, index, true).real);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = prefix(reference, index, false).integer};
}

const kerf_op kerf_op_cumsum = {
    .name = "cumsum",
    .formula = "output = the running sum of input along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .real = element,
    .integer = integer,
};
