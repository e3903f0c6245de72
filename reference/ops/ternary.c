/* Arithmetic on three operands, with broadcasting. */
#include "reference/families/operands.h"

enum { INPUT, A, B };
enum { START, END, WEIGHT };
enum { VALUE = 8 }; /* after KERF_THREE_OPERAND_PARAMS */

static const kerf_param scaled_params[] = {
    KERF_THREE_OPERAND_PARAMS(input, a, b),
    [VALUE] = {"value", KERF_SCALAR, .plain = 1, .optional = true, .range = kerf_finite_scalars},
    {0},
};

static const kerf_operand scaled_tensors[] = {
    {.name = "input"}, {.name = "a"}, {.name = "b"}, {"output", KERF_OUTPUT}, {0}};

/* input + value * a * factor */
static kerf_real plus_scaled(const kerf_reference *reference, const long double *x,
                             kerf_real factor)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real value = kerf_exact(reference->args.params[VALUE].real);
    return kerf_add(arithmetic, kerf_exact(x[INPUT]),
                    KERF_PRODUCT_OF(arithmetic, value, kerf_exact(x[A]), factor));
}

static kerf_real addcmul_rule(const kerf_reference *reference, const long double *x)
{
    return plus_scaled(reference, x, kerf_exact(x[B]));
}

static kerf_real addcdiv_rule(const kerf_reference *reference, const long double *x)
{
    return plus_scaled(reference, x, kerf_inverse_of(&reference->arithmetic, kerf_exact(x[B])));
}

static const kerf_param lerp_params[] = {KERF_THREE_OPERAND_PARAMS(start, end, weight), {0}};

static const kerf_operand lerp_tensors[] = {
    {.name = "start"}, {.name = "end"}, {.name = "weight"}, {"output", KERF_OUTPUT}, {0}};

/* From the start, as a weighted mean, or from the end where the weight is not small. */
static kerf_real lerp_rule(const kerf_reference *reference, const long double *x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real start = kerf_exact(x[START]);
    const kerf_real end = kerf_exact(x[END]);
    const kerf_real weight = kerf_exact(x[WEIGHT]);
    const kerf_real span = kerf_difference_of(arithmetic, x[END], x[START]);
    const kerf_real rest = kerf_difference_of(arithmetic, 1, x[WEIGHT]);
    const kerf_real result = kerf_either(
        kerf_add(arithmetic, start, kerf_mul(arithmetic, weight, span)),
        kerf_add(arithmetic, kerf_mul(arithmetic, rest, start), kerf_mul(arithmetic, weight, end)));
    if (fabsl(x[WEIGHT]) < 0.5)
        return result;
    return kerf_either(result,
                       kerf_add(arithmetic, end, kerf_negated(kerf_mul(arithmetic, rest, span))));
}

static const double lerp_marks[] = {0.5, 1, 0};

#define FIELDS .authority = "MPFR, PyTorch", .dtypes = KERF_FLOATS, .shape = kerf_binary_shape

KERF_OPERANDS_OP(addcmul, addcmul_rule, .formula = "output = input + value * a * b",
                 .params = scaled_params, .tensors = scaled_tensors, FIELDS);
KERF_OPERANDS_OP(addcdiv, addcdiv_rule, .formula = "output = input + value * a / b",
                 .params = scaled_params, .tensors = scaled_tensors, FIELDS);
KERF_OPERANDS_OP(lerp, lerp_rule, .formula = "output = start + weight * (end - start)",
                 .params = lerp_params, .tensors = lerp_tensors, .landmarks = lerp_marks, FIELDS);
