/* The backward of an activation: grad_input = grad_output * its derivative, element by element.
 * docs/ops/elementwise.md lists the formulas. All types are plain values. */
#ifndef KERF_REFERENCE_BACKWARD_H
#define KERF_REFERENCE_BACKWARD_H

#include "reference/families/activation.h"
#include "reference/families/operands.h"

/* grad_output, then the forward pass's input or its output, then grad_input. */
extern const kerf_operand kerf_backward_from_input[];
extern const kerf_operand kerf_backward_from_output[];

int64_t kerf_backward_shape(const kerf_args *args, kerf_shape *shapes);

/* Defines kerf_op_NAME from `kerf_real rule(reference, grad, x)` and further fields. */
#define KERF_BACKWARD_OP(op, rule, operands, ...)                                         \
    static kerf_real op##_of(const kerf_reference *reference, const long double *x)       \
    {                                                                                     \
        return kerf_amplified(&reference->arithmetic, rule(reference, x[0], x[1]), x[0]); \
    }                                                                                     \
    KERF_OPERANDS_OP(op, op##_of, .dtypes = KERF_FLOATS, .tensors = (operands),           \
                     .shape = kerf_backward_shape, __VA_ARGS__)

/* `grad` or 0, by a choice or by a product with a mask. Either may come of an `x` that is NaN. */
kerf_real kerf_passed_if(bool passes, long double grad, long double x);

/* At an infinite x, where the derivative tends to 1 or 0: that limit, or NaN. */
static inline kerf_real kerf_passed_at_infinity(long double grad, long double x)
{
    return (kerf_real){x > 0 ? grad : 0, 0, KERF_MAY_BE_NAN};
}

/* 1 - sigmoid(x) and 1 - tanh(x)^2, as written or without their cancellation. */
kerf_real kerf_logistic_complement(const kerf_arithmetic *arithmetic, kerf_real x);
kerf_real kerf_tanh_slope(const kerf_arithmetic *arithmetic, kerf_real x);

#endif
