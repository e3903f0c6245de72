/* What the losses share: a reduction of the terms, and its factor in the gradient.
 * docs/ops/losses.md derives the bounds. All types are plain values. */
#ifndef KERF_REFERENCE_LOSS_H
#define KERF_REFERENCE_LOSS_H

#include "reference/families/operands.h"

typedef enum { KERF_LOSS_NONE, KERF_LOSS_MEAN, KERF_LOSS_SUM } kerf_loss_reduction;

extern const char *const kerf_loss_reductions[];

/* clang-format off */
#define KERF_LOSS_REDUCTION_PARAM {"reduction", KERF_CHOICE, .choices = kerf_loss_reductions}
/* clang-format on */

/* The terms of a loss, which a kernel may add in any order. Start from all zeros. */
typedef struct kerf_loss_terms {
    kerf_terms terms;
    bool inexact; /* some term is not an exact multiple of 1/2 */
} kerf_loss_terms;

void kerf_loss_add(const kerf_arithmetic *arithmetic, kerf_loss_terms *loss, kerf_real term);
kerf_real kerf_loss_sum(const kerf_arithmetic *arithmetic, kerf_loss_terms loss);

/* The division may be a product with a reciprocal, and may be applied to each term. */
kerf_real kerf_loss_mean(const kerf_arithmetic *arithmetic, kerf_loss_terms loss,
                         kerf_real divisor);

/* --- Losses with one term for each element of the input ------------------------------------------
 * The parameters are the rank, the shape, the reduction, and then a scalar or the flags that say
 * which weights there are. The tensors are the input, the target and those weights, and then the
 * output, or grad_output and grad_input. */

#define KERF_LOSS_PARAMS KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, KERF_LOSS_REDUCTION_PARAM
enum { KERF_LOSS_REDUCTION = 2, KERF_LOSS_OWN_PARAM };

/* The operands of a rule. Those that an op lacks are 1. */
enum { KERF_LOSS_INPUT, KERF_LOSS_TARGET, KERF_LOSS_WEIGHT, KERF_LOSS_POS_WEIGHT, KERF_LOSS_GRAD };

int64_t kerf_loss_shape(const kerf_args *args, kerf_shape *shapes);
kerf_real kerf_loss_real(const kerf_reference *reference, const int64_t *index,
                         kerf_operands_rule *rule);

/* grad_output * weight * a * b, over the number of terms if the loss is their mean. */
kerf_real kerf_loss_gradient(const kerf_reference *reference, const long double *x, kerf_real a,
                             kerf_real b);

/* The tensors of a loss and of its backward, from the inputs that they share. */
#define KERF_LOSS_TENSORS(name, ...)                                                \
    static const kerf_operand name[] = {__VA_ARGS__, {"output", KERF_OUTPUT}, {0}}; \
    static const kerf_operand name##_backward[] = {                                 \
        __VA_ARGS__, {"grad_output"}, {"grad_input", KERF_OUTPUT}, {0}}

/* Defines kerf_op_NAME and kerf_op_NAME_backward from the rules NAME_term and NAME_gradient, the
 * name that KERF_LOSS_TENSORS got, and further fields of both. */
#define KERF_LOSS_OPS(op, operands, text, ...)                                                 \
    KERF_LOSS_OP(op, op##_term, .tensors = (operands), .formula = "output = reduce(" text ")", \
                 .authority = "MPFR, PyTorch", __VA_ARGS__);                                   \
    KERF_LOSS_OP(op##_backward, op##_gradient, .tensors = operands##_backward,                 \
                 .formula = "grad_input = the gradient of " #op " by its input",               \
                 .authority = "PyTorch", __VA_ARGS__)

#define KERF_LOSS_OP(op, rule, ...)                                                   \
    static kerf_real op##_real(const kerf_reference *reference, const int64_t *index) \
    {                                                                                 \
        return kerf_loss_real(reference, index, rule);                                \
    }                                                                                 \
    const kerf_op kerf_op_##op = {.name = #op,                                        \
                                  .dtypes = KERF_FLOATS,                              \
                                  .shape = kerf_loss_shape,                           \
                                  .real = op##_real,                                  \
                                  __VA_ARGS__}

#endif
