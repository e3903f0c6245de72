#include "reference/families/common.h"

enum { RANK, SHAPE, AXIS };
enum { INPUT };
enum { LARGEST, TOTAL };

static kerf_range axis_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){-args->params[RANK].value, -1};
}

/* The axis counts from the end: -1 is the last. */
static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [AXIS] = {"axis", KERF_COUNT, .plain = -1, .optional = true, .range = axis_range},
    {0},
};

/* Where exp overflows and underflows in f16, f32 and f64. */
static const double landmarks[] = {11.0898, 17.3287, 87.3365, 88.7228, 103.972,
                                   708.396, 709.783, 745.133, 0};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    return 16; /* an exp costs about as much as this many products */
}

/* exp(x - largest). The difference rounds, and may be scaled by a rounded log2(e). */
static kerf_real weight(const kerf_arithmetic *arithmetic, double x, long double largest)
{
    const long double difference = x - largest;
    if (difference == -INFINITY)
        return kerf_exact(0);
    kerf_real result = kerf_function(arithmetic, expl(difference));
    if (result.value > 0) {
        const long double shift = kerf_gamma(arithmetic, 3) * -difference + 2 * arithmetic->tiny;
        result.error += result.value * (shift < 1 ? shift / (1 - shift) : expm1l(shift));
    }
    return kerf_stored(arithmetic, result);
}

/* The largest input on the line through `index`, and the sum of the line's weights. */
static const kerf_real *line_of(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int axis = (int)(p[RANK].value + p[AXIS].value);
    const int64_t length = p[SHAPE].at[axis];
    int64_t at[KERF_MAX_RANK] = {0};
    for (int other = 0; other < p[RANK].value; other++)
        at[other] = other == axis ? 0 : index[other];
    bool known;
    kerf_real *line = kerf_remember(reference, kerf_position(reference, INPUT, at), &known);
    if (known)
        return line;

    double largest = -INFINITY;
    for (at[axis] = 0; at[axis] < length; at[axis]++)
        largest = fmax(largest, kerf_at(reference, INPUT, at));
    kerf_real total = kerf_exact(0);
    for (at[axis] = 0; at[axis] < length; at[axis]++) {
        const kerf_real term =
            weight(&reference->arithmetic, kerf_at(reference, INPUT, at), largest);
        total.value += term.value;
        total.error += term.error;
    }
    total.error += kerf_gamma(&reference->arithmetic, length) * (total.value + total.error);
    line[LARGEST] = kerf_exact(largest);
    line[TOTAL] = total;
    return line;
}

/* output[i] = exp(input[i] - largest) / sum over j of exp(input[j] - largest) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real *line = line_of(reference, index);
    const kerf_real total = line[TOTAL];
    if (isnan(total.value))
        return kerf_exact(NAN);
    if (total.error >= total.value)
        return kerf_anything();
    const kerf_real reciprocal = {1 / total.value,
                                  1 / (total.value - total.error) - 1 / total.value, 0};
    return kerf_mul(arithmetic, reciprocal,
                    weight(arithmetic, kerf_at(reference, INPUT, index), line[LARGEST].value));
}

const kerf_op kerf_op_softmax = {
    .name = "softmax",
    .formula = "output = exp(input) / sum(exp(input)) along an axis",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .landmarks = landmarks,
    .shape = shape,
    .real = element,
};
