/* Gated activations. The gate and the other factor, `up`, are two tensors, or the two halves of
 * each row of `input`. */
#include "reference/families/activation.h"

enum { ROWS, N, FUSED, APPROXIMATE, ALPHA = APPROXIMATE, LIMIT };
enum { INPUT, UP, OUTPUT };
enum { SEPARATE, GATE_FIRST, GATE_LAST };
enum { BY_ERF, BY_TANH, BY_SIGMOID };

extern const kerf_op kerf_op_gelu, kerf_op_relu, kerf_op_silu;

static const char *const fusions[] = {"no", "gate_first", "gate_last", NULL};
static const char *const forms[] = {"none", "tanh", "sigmoid", NULL};

static kerf_range positive_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0x1p-4, 64};
}

/* clang-format off */
#define SHARED_PARAMS \
    KERF_SIZE_PARAM("rows"), KERF_SIZE_PARAM("n"), {"fused", KERF_CHOICE, .optional = true, .choices = fusions}
/* clang-format on */

static const kerf_param plain_params[] = {SHARED_PARAMS, {0}};

static const kerf_param geglu_params[] = {
    SHARED_PARAMS, {"approximate", KERF_CHOICE, .optional = true, .choices = forms}, {0}};

static const kerf_param clamped_params[] = {
    SHARED_PARAMS,
    {"alpha", KERF_SCALAR, .plain = 1, .range = positive_range},
    {"limit", KERF_SCALAR, .plain = 7, .range = positive_range},
    {0}};

static const kerf_operand tensors[] = {{"input"}, {"up"}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const bool fused = p[FUSED].value != SEPARATE;
    shapes[OUTPUT] = (kerf_shape){2, {p[ROWS].value, p[N].value}};
    shapes[INPUT] = (kerf_shape){2, {p[ROWS].value, (fused ? 2 : 1) * p[N].value}};
    shapes[UP] = fused ? (kerf_shape){.rank = 1} : shapes[OUTPUT];
    return KERF_FUNCTION_COST;
}

typedef struct {
    int64_t at[KERF_MAX_RANK];
} place;

/* In `input`, of the half that comes last under that fusion. */
static place half(const kerf_reference *reference, const int64_t *index, int64_t last_if)
{
    const kerf_value *p = reference->args.params;
    return (place){{index[0], index[1] + (p[FUSED].value == last_if ? p[N].value : 0)}};
}

static kerf_real up(const kerf_reference *reference, const int64_t *index)
{
    return kerf_exact(reference->args.params[FUSED].value == SEPARATE
                          ? kerf_at(reference, UP, index)
                          : kerf_at(reference, INPUT, half(reference, index, GATE_FIRST).at));
}

/* output = activation(gate) * up. The activation may be rounded to the dtype first. */
static kerf_real product(const kerf_reference *reference, kerf_real activation, kerf_real factor)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_dtype dtype = reference->args.dtype;
    if (dtype != arithmetic->contract.accumulator && isfinite(activation.value) &&
        activation.error > 0)
        activation.error += kerf_ulp(dtype, fabsl(activation.value) + activation.error) / 2;
    return kerf_mul(arithmetic, activation, factor);
}

/* The bound of an activation is that of its own op, whose one input is the first tensor too. */
static kerf_real gated_by(const kerf_op *op, int64_t form, const kerf_reference *reference,
                          const int64_t *index)
{
    const int64_t *sizes = reference->args.tensors[INPUT].shape;
    const kerf_value params[] = {{.value = 2}, {.at = {sizes[0], sizes[1]}}, {.value = form}};
    kerf_reference inner = *reference;
    inner.args.op = op;
    inner.args.params = params;
    return product(reference, op->real(&inner, half(reference, index, GATE_LAST).at),
                   up(reference, index));
}

/* x * sigmoid(alpha * x), where alpha may be a rounded constant */
static kerf_real swish(const kerf_arithmetic *arithmetic, long double alpha, long double x)
{
    return kerf_gated(arithmetic, x,
                      kerf_logistic(arithmetic, kerf_rounded(arithmetic, alpha * x, 2)));
}

static kerf_real quick_rule(const kerf_reference *reference, long double x)
{
    return swish(&reference->arithmetic, 1.702L, x);
}

static kerf_real clamped_rule(const kerf_reference *reference, long double x)
{
    const kerf_value *p = reference->args.params;
    return swish(&reference->arithmetic, p[ALPHA].real, x > p[LIMIT].real ? p[LIMIT].real : x);
}

static kerf_real reglu(const kerf_reference *reference, const int64_t *index)
{
    return gated_by(&kerf_op_relu, 0, reference, index);
}

static kerf_real swiglu(const kerf_reference *reference, const int64_t *index)
{
    return gated_by(&kerf_op_silu, 0, reference, index);
}

static kerf_real geglu(const kerf_reference *reference, const int64_t *index)
{
    const int64_t form = reference->args.params[APPROXIMATE].value;
    if (form != BY_SIGMOID)
        return gated_by(&kerf_op_gelu, form, reference, index);
    return product(reference,
                   kerf_unary_real(reference, half(reference, index, GATE_LAST).at, quick_rule),
                   up(reference, index));
}

static kerf_real clamped_swiglu(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const double limit = reference->args.params[LIMIT].real;
    return product(
        reference, kerf_unary_real(reference, half(reference, index, GATE_LAST).at, clamped_rule),
        kerf_one_plus(arithmetic, kerf_limit(arithmetic, up(reference, index), -limit, limit)));
}

#define GATED(op, parameters, text)                                       \
    const kerf_op kerf_op_##op = {.name = #op,                            \
                                  .formula = "output = " text,            \
                                  .authority = "NumPy",                   \
                                  .dtypes = KERF_FLOATS,                  \
                                  .params = (parameters),                 \
                                  .tensors = tensors,                     \
                                  .landmarks = kerf_activation_landmarks, \
                                  .shape = shape,                         \
                                  .real = (op)}

GATED(reglu, plain_params, "relu(gate) * up");
GATED(swiglu, plain_params, "silu(gate) * up");
GATED(geglu, geglu_params, "gelu(gate) * up");
GATED(clamped_swiglu, clamped_params,
      "g * sigmoid(alpha * g) * (clamp(up, -limit, limit) + 1), for g = min(gate, limit)");
