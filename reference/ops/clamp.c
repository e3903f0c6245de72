/* clamp; hardtanh, which is clamp as an activation; and clamp_tensor, whose limits are tensors. */
#include "reference/families/backward.h"

enum { RANK, SHAPE, MIN, MAX };

static kerf_range min_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){-INFINITY, INFINITY};
}

static kerf_range max_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){args->params[MIN].real, INFINITY};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [MIN] = {"min", KERF_SCALAR, .plain = -INFINITY, .range = min_range},
    [MAX] = {"max", KERF_SCALAR, .plain = INFINITY, .range = max_range},
    {0},
};

static kerf_real rule(const kerf_reference *reference, long double x)
{
    const kerf_value *p = reference->args.params;
    return kerf_either(kerf_clamped(reference, MIN, kerf_exact(x)),
                       kerf_limit(&reference->arithmetic, kerf_exact(x),
                                  (double)kerf_loaded(reference, p[MIN].real),
                                  (double)kerf_loaded(reference, p[MAX].real)));
}

/* An integer dtype takes a limit truncated and saturated. */
static int64_t integer_limit(const kerf_args *args, int param)
{
    return (int64_t)kerf_round(args->dtype, args->params[param].real);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = (uint64_t)kerf_clamp(kerf_unary_integer(reference, index),
                                                        integer_limit(&reference->args, MIN),
                                                        integer_limit(&reference->args, MAX))};
}

KERF_UNARY_OP(clamp, rule, .formula = "output = min(max(input, min), max)",
              .authority = "ONNX, PyTorch", .dtypes = KERF_NUMERIC_DTYPES, .params = params,
              .shape = kerf_same_shape, .integer = integer);
KERF_UNARY_OP(hardtanh, rule, .formula = "output = min(max(input, min), max)",
              .authority = "PyTorch", .dtypes = KERF_FLOATS, .params = params,
              .shape = kerf_same_shape);

static kerf_real gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_value *p = reference->args.params;
    return kerf_passed_if(x > p[MIN].real && x < p[MAX].real, grad, x);
}

KERF_BACKWARD_OP(hardtanh_backward, gradient, kerf_backward_from_input,
                 .formula = "grad_input = min < input < max ? grad_output : 0",
                 .authority = "PyTorch", .params = params);

enum { INPUT, LOW, HIGH };

static const kerf_param tensor_params[] = {KERF_THREE_OPERAND_PARAMS(input, low, high), {0}};

static const kerf_operand tensors[] = {
    {.name = "input"}, {.name = "low"}, {.name = "high"}, {"output", KERF_OUTPUT}, {0}};

static kerf_real tensor_rule(const kerf_reference *reference, const long double *x)
{
    (void)reference;
    const bool any_nan = isnan(x[INPUT]) || isnan(x[LOW]) || isnan(x[HIGH]);
    return kerf_exact(any_nan ? NAN : fminl(fmaxl(x[INPUT], x[LOW]), x[HIGH]));
}

static kerf_integer tensor_integer(const kerf_reference *reference, const int64_t *index)
{
    const int64_t x = (int64_t)kerf_broadcast_integer(reference, INPUT, index);
    const int64_t low = (int64_t)kerf_broadcast_integer(reference, LOW, index);
    const int64_t high = (int64_t)kerf_broadcast_integer(reference, HIGH, index);
    return (kerf_integer){.value = (uint64_t)kerf_min(kerf_max(x, low), high)};
}

KERF_OPERANDS_OP(clamp_tensor, tensor_rule,
                 .formula = "output = min(max(input, low), high), or NaN if any is",
                 .authority = "PyTorch", .dtypes = KERF_NUMERIC_DTYPES, .params = tensor_params,
                 .tensors = tensors, .shape = kerf_binary_shape, .integer = tensor_integer);
