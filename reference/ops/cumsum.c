#include "reference/families/mixed.h"
#include "reference/families/scan.h"

enum { RANK, SHAPE, AXIS, EXCLUSIVE, REVERSE };
enum { INPUT };

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [AXIS] = KERF_LINE_AXIS_PARAM,
    [EXCLUSIVE] = KERF_FLAG_PARAM("exclusive"),
    [REVERSE] = KERF_FLAG_PARAM("reverse"),
    {0},
};

/* output[i] = sum over j <= i of input[j]; j < i if exclusive; from the far end if reverse */
static void add_prefix(const kerf_reference *reference, const int64_t *index, kerf_scan scan,
                       void *sum)
{
    const kerf_value *p = reference->args.params;
    kerf_line line = kerf_axis_line(reference, INPUT, index);
    int64_t place = index[kerf_line_axis(&reference->args)];
    if (p[REVERSE].value) {
        line.origin = kerf_line_at(&line, line.length - 1);
        line.stride[0] = -line.stride[0];
        place = line.length - 1 - place;
    }
    kerf_scan_prefix(reference, scan, &line, place + !p[EXCLUSIVE].value, sum);
}

static void add_real(const kerf_reference *reference, int64_t position, void *terms)
{
    kerf_mixed_term(reference, position, terms);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    kerf_mixed_sum terms = {0};
    add_prefix(reference, index, (kerf_scan){add_real, sizeof terms}, &terms);
    return kerf_mixed_total(&reference->arithmetic, terms, 1);
}

static void add_integer(const kerf_reference *reference, int64_t position, void *sum)
{
    kerf_mixed_add(reference, position, sum);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    kerf_integer sum = {0};
    add_prefix(reference, index, (kerf_scan){add_integer, sizeof sum}, &sum);
    return sum;
}

const kerf_op kerf_op_cumsum = {
    .name = "cumsum",
    .formula = "output = the running sum of input along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_REALS_AND_BOOL,
    .out_dtypes = KERF_REALS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_scan_shape,
    .real = element,
    .integer = integer,
};
