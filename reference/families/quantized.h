/* Affine quantization: a code q stands for (q - zero_point) * scale. Zero points are i32 tensors
 * and scales are f32 tensors. docs/ops/quantized.md derives the bounds. */
#ifndef KERF_REFERENCE_QUANTIZED_H
#define KERF_REFERENCE_QUANTIZED_H

#include "reference/families/common.h"

#define KERF_CODES (KERF_DTYPE_BIT(KERF_I8) | KERF_DTYPE_BIT(KERF_U8))

/* The case's arithmetic, in f32 where the dtype is an integer and the contract names no other. */
kerf_arithmetic kerf_scale_arithmetic(const kerf_reference *reference);

/* For `constrain`: scales lie in [2^-30, 2^30), and zero points are values of `codes`. */
void kerf_constrain_scales(const kerf_args *args, int tensor, uint64_t *bits);
void kerf_constrain_zero_points(const kerf_args *args, int tensor, kerf_dtype codes,
                                uint64_t *bits);

/* For `constrain`: a block with one scale has no meaning for a NaN or an infinity. They become 0.
 */
void kerf_keep_finite(const kerf_args *args, int tensor, uint64_t *bits);

/* The element for `channel` of a tensor that has one for each channel, or one for all. */
static inline long double kerf_channel_at(const kerf_reference *reference, int tensor,
                                          int64_t channel)
{
    return kerf_exact_at(reference, tensor,
                         reference->args.tensors[tensor].shape[0] > 1 ? channel : 0);
}

/* Whether `code` is an integer nearest to some number within `error` of `value`, saturated. */
bool kerf_rounds_to(long double value, long double error, kerf_range limits, long double code);

/* The tensors of a product of codes. An op with i32 results has the first six, and one zero point
 * in `zero_points`. The others have the input's and the output's there and in `scales`. */
enum {
    KERF_Q_INPUT,
    KERF_Q_WEIGHT,
    KERF_Q_BIAS,
    KERF_Q_OUTPUT,
    KERF_Q_ZERO_POINTS,
    KERF_Q_WEIGHT_ZERO_POINT,
    KERF_Q_SCALES,
    KERF_Q_WEIGHT_SCALE
};

extern const kerf_operand kerf_integer_product_tensors[];
extern const kerf_operand kerf_quantized_product_tensors[];

/* The parameters of such a product end with these. */
#define KERF_QUANTIZED_PARAMS                                           \
    KERF_FLAG_PARAM("per_channel"), KERF_FLAG_PARAM("unsigned_weight"), \
        KERF_FLAG_PARAM("symmetric_weight"), KERF_FLAG_PARAM("seven_bit_weight")

/* Sets the shapes of the zero points and the scales. */
void kerf_quantized_shapes(const kerf_args *args, int64_t channels, kerf_shape *shapes);
void kerf_quantized_constrain(const kerf_args *args, int tensor, uint64_t *bits);

/* bias + sum of (input - its zero point) * (weight - its zero point), in one output channel. */
typedef struct {
    const kerf_reference *reference;
    kerf_dtype weight_dtype;
    int64_t channel, input_zero, weight_zero, bias, products;
} kerf_accumulator;

kerf_accumulator kerf_accumulator_for(const kerf_reference *reference, int64_t channel);
void kerf_accumulate(kerf_accumulator *sum, int64_t input_position, int64_t weight_position);

static inline kerf_integer kerf_accumulated(kerf_accumulator sum)
{
    return (kerf_integer){.value = (uint64_t)(sum.bias + sum.products)};
}

/* Whether the output at `index` is the sum, scaled to the output's codes. */
bool kerf_requantizes(kerf_accumulator sum, const uint64_t *const *results, const int64_t *index);

#endif
