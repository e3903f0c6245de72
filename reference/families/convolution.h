/* The parameters and tensors that the convolutions have after their window's. */
#ifndef KERF_REFERENCE_CONVOLUTION_H
#define KERF_REFERENCE_CONVOLUTION_H

#include "reference/families/window.h"

enum {
    KERF_CONV_BATCH = KERF_WINDOW_END,
    KERF_CONV_GROUPS,
    KERF_CONV_INPUTS,  /* channels in each group */
    KERF_CONV_OUTPUTS, /* likewise */
    KERF_CONV_HAS_BIAS,
    KERF_CONV_MIN,
    KERF_CONV_MAX,
    KERF_CONV_END
};

enum { KERF_CONV_INPUT, KERF_CONV_WEIGHT, KERF_CONV_BIAS, KERF_CONV_OUTPUT };

/* clang-format off */
#define KERF_CONV_SIZE_PARAMS \
    KERF_SIZE_PARAM("batch"), \
    {"groups", KERF_SIZE, .plain = 1, .min = 1, .optional = true}, \
    {"group_inputs", KERF_SIZE, .plain = 1, .min = 1}, \
    {"group_outputs", KERF_SIZE, .plain = 1, .min = 1}
#define KERF_CONVOLUTION_PARAMS \
    KERF_CONV_SIZE_PARAMS, \
    KERF_FLAG_PARAM("has_bias"), KERF_OUTPUT_MIN_PARAM, KERF_OUTPUT_MAX_PARAM
/* clang-format on */

extern const kerf_operand kerf_convolution_tensors[];

/* Sets the shapes of the input and the bias, and the output's but for its spatial sizes. Returns
 * the number of terms behind one output element. */
int64_t kerf_convolution_shapes(const kerf_args *args, kerf_shape *shapes);

/* The whole shapes of a convolution that is not transposed, from the window's parameters and
 * KERF_CONV_SIZE_PARAMS alone. Returns the taps of a window. */
int64_t kerf_correlation_shapes(const kerf_args *args, kerf_shape *input, kerf_shape *weight,
                                kerf_shape *output);

kerf_shape kerf_conv_bias_shape(const kerf_args *args);

/* The adjoint of a convolution, at `index` of the output: the sum of all products of a weight and
 * an element of the first tensor whose window has the weight's tap there. The weight is the second
 * tensor, in the order [group, source channel, result channel, taps]. */
kerf_sum kerf_spread_sum(const kerf_reference *reference, const int64_t *index);

/* Adds the bias of `channel` and clamps. */
static inline kerf_real kerf_convolution_result(const kerf_reference *reference, kerf_sum sum,
                                                int64_t channel)
{
    if (reference->args.params[KERF_CONV_HAS_BIAS].value)
        kerf_sum_product(&sum, kerf_scalar_at(reference, KERF_CONV_BIAS, channel), 1);
    return kerf_clamped(reference, KERF_CONV_MIN, kerf_sum_total(&reference->arithmetic, sum));
}

#endif
