#include "reference/families/elementwise.h"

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
