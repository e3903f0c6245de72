/* The activations that cut at a threshold, and their gradients and relu's. NaN is kept. */
#include "reference/families/backward.h"

enum { RANK, SHAPE, THRESHOLD, VALUE, LAMBDA = THRESHOLD };

#define THRESHOLD_PARAM                                        \
    {                                                          \
        "threshold", KERF_SCALAR, .range = kerf_finite_scalars \
    }

static const kerf_param threshold_params[] = {
    KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, THRESHOLD_PARAM, KERF_SCALAR_PARAM("value", 0), {0}};

static const kerf_param gradient_params[] = {
    KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, THRESHOLD_PARAM, {0}};

static const kerf_param shrink_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [LAMBDA] = {"lambd", KERF_SCALAR, .plain = 0.5, .optional = true,
                .range = kerf_unsigned_scalars},
    {0},
};

static kerf_real threshold_rule(const kerf_reference *reference, long double x)
{
    const kerf_value *p = reference->args.params;
    return kerf_exact(x <= p[THRESHOLD].real ? p[VALUE].real : x);
}

static bool is_shrunk_away(const kerf_reference *reference, long double x)
{
    return fabsl(x) <= reference->args.params[LAMBDA].real;
}

static kerf_real hardshrink_rule(const kerf_reference *reference, long double x)
{
    return kerf_exact(is_shrunk_away(reference, x) ? 0 : x);
}

static kerf_real softshrink_rule(const kerf_reference *reference, long double x)
{
    const long double step = copysignl(reference->args.params[LAMBDA].real, x);
    return is_shrunk_away(reference, x) ? kerf_exact(0)
                                        : kerf_difference_of(&reference->arithmetic, x, step);
}

static kerf_real relu_gradient(const kerf_reference *reference, long double grad, long double x)
{
    (void)reference;
    return kerf_passed_if(x > 0, grad, x);
}

static kerf_real threshold_gradient(const kerf_reference *reference, long double grad,
                                    long double x)
{
    return kerf_passed_if(x > reference->args.params[THRESHOLD].real, grad, x);
}

static kerf_real shrink_gradient(const kerf_reference *reference, long double grad, long double x)
{
    return kerf_passed_if(!is_shrunk_away(reference, x), grad, x);
}

static const double landmarks[] = {0.5, 1, 0};

#define FIELDS .authority = "PyTorch", .landmarks = landmarks
#define FORWARD_FIELDS FIELDS, .dtypes = KERF_FLOATS, .shape = kerf_same_shape
#define SHRINK_GRADIENT "grad_input = |input| > lambd ? grad_output : 0"

KERF_UNARY_OP(threshold, threshold_rule, .formula = "output = input <= threshold ? value : input",
              .params = threshold_params, FORWARD_FIELDS);
KERF_UNARY_OP(hardshrink, hardshrink_rule, .formula = "output = |input| <= lambd ? 0 : input",
              .params = shrink_params, FORWARD_FIELDS);
KERF_UNARY_OP(softshrink, softshrink_rule,
              .formula = "output = input - clamp(input, -lambd, lambd)", .params = shrink_params,
              FORWARD_FIELDS);

KERF_BACKWARD_OP(relu_backward, relu_gradient, kerf_backward_from_input,
                 .formula = "grad_input = input > 0 ? grad_output : 0", .params = kerf_unary_params,
                 FIELDS);
KERF_BACKWARD_OP(threshold_backward, threshold_gradient, kerf_backward_from_input,
                 .formula = "grad_input = input > threshold ? grad_output : 0",
                 .params = gradient_params, FIELDS);
KERF_BACKWARD_OP(hardshrink_backward, shrink_gradient, kerf_backward_from_input,
                 .formula = SHRINK_GRADIENT, .params = shrink_params, FIELDS);
KERF_BACKWARD_OP(softshrink_backward, shrink_gradient, kerf_backward_from_input,
                 .formula = SHRINK_GRADIENT, .params = shrink_params, FIELDS);
