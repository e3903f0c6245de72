/* The gated linear unit and its gradient. `shape` is the output's. Along the axis the input is
 * twice as long: the values, and then their gates. */
#include "reference/families/backward.h"
#include "reference/families/line.h"

enum { SHAPE = 1 };
enum { GRAD_OUTPUT, INPUT, GRAD_INPUT };
enum { VALUE, GATE, GRAD, OPERANDS };

static kerf_shape doubled(const kerf_args *args)
{
    kerf_shape shape = kerf_ranked_shape(args);
    /* An invalid case may have an axis that the shape lacks. */
    shape.size[kerf_clamp(kerf_line_axis(args), 0, KERF_MAX_RANK - 1)] *= 2;
    return shape;
}

static int64_t forward_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[0] = doubled(args);
    shapes[1] = kerf_ranked_shape(args);
    return KERF_FUNCTION_COST;
}

static int64_t backward_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[GRAD_OUTPUT] = kerf_ranked_shape(args);
    shapes[INPUT] = shapes[GRAD_INPUT] = doubled(args);
    return KERF_FUNCTION_COST;
}

/* The element of a tensor that lies `offset` further along the axis than `index`. */
static long double along(const kerf_reference *reference, int tensor, const int64_t *index,
                         int64_t offset)
{
    int64_t moved[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < reference->args.tensors[tensor].rank; axis++)
        moved[axis] = index[axis] + (axis == kerf_line_axis(&reference->args) ? offset : 0);
    return kerf_at(reference, tensor, moved);
}

static int64_t half_length(const kerf_reference *reference)
{
    return reference->args.params[SHAPE].at[kerf_line_axis(&reference->args)];
}

static kerf_real gated(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return kerf_mul(arithmetic, kerf_exact(x[VALUE]),
                    kerf_logistic(arithmetic, kerf_exact(x[GATE])));
}

static kerf_real gate_gradient(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real gate = kerf_exact(x[GATE]);
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(x[GRAD]), kerf_exact(x[VALUE]),
                           kerf_logistic(arithmetic, gate),
                           kerf_logistic_complement(arithmetic, gate));
}

static kerf_real forward(const kerf_reference *reference, const int64_t *index)
{
    const long double x[] = {along(reference, 0, index, 0),
                             along(reference, 0, index, half_length(reference))};
    return kerf_however_loaded(reference, gated, x, GRAD);
}

static kerf_real backward(const kerf_reference *reference, const int64_t *index)
{
    const int64_t half = half_length(reference);
    if (index[kerf_line_axis(&reference->args)] < half) {
        const long double x[] = {along(reference, GRAD_OUTPUT, index, 0),
                                 along(reference, INPUT, index, half)};
        return kerf_however_loaded(reference, gated, x, GRAD);
    }
    const long double x[] = {[VALUE] = along(reference, INPUT, index, -half),
                             [GATE] = along(reference, INPUT, index, 0),
                             [GRAD] = along(reference, GRAD_OUTPUT, index, -half)};
    return kerf_however_loaded(reference, gate_gradient, x, OPERANDS);
}

#define FIELDS                                                                 \
    .authority = "PyTorch", .dtypes = KERF_FLOATS, .params = kerf_line_params, \
    .landmarks = kerf_activation_landmarks

const kerf_op kerf_op_glu = {
    .name = "glu",
    .formula = "output = a * sigmoid(b), for the halves a and b of input along an axis",
    .tensors = kerf_unary_tensors,
    .shape = forward_shape,
    .real = forward,
    FIELDS,
};

const kerf_op kerf_op_glu_backward = {
    .name = "glu_backward",
    .formula = "grad_input = grad_output * (sigmoid(b), a * sigmoid'(b)), for the halves a and b",
    .tensors = kerf_backward_from_input,
    .shape = backward_shape,
    .real = backward,
    FIELDS,
};
