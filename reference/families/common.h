/* Parameters that many ops share, as entries of a parameter table. */
#ifndef KERF_REFERENCE_COMMON_H
#define KERF_REFERENCE_COMMON_H

#include "kerf/op.h"

/* clang-format off */
#define KERF_SIZE_PARAM(label) {.name = (label), .kind = KERF_SIZE, .plain = 1}
#define KERF_FLAG_PARAM(label) \
    {.name = (label), .kind = KERF_CHOICE, .optional = true, .choices = kerf_flag}
#define KERF_SCALAR_PARAM(label, value) \
    {.name = (label), .kind = KERF_SCALAR, .optional = true, .plain = (value)}

/* A tensor of any rank. */
#define KERF_RANK_PARAM(lowest) {.name = "rank", .kind = KERF_RANK, .plain = 1, .min = (lowest)}
#define KERF_SHAPE_PARAM {.name = "shape", .kind = KERF_SIZE, .axes = KERF_EACH_AXIS, .plain = 1}

/* A fused clamp of the result. The two stand together, in this order. */
#define KERF_OUTPUT_MIN_PARAM {.name = "output_min", .kind = KERF_SCALAR, .optional = true, \
                               .plain = -INFINITY, .range = kerf_output_min_range}
#define KERF_OUTPUT_MAX_PARAM {.name = "output_max", .kind = KERF_SCALAR, .optional = true, \
                               .plain = INFINITY, .range = kerf_output_max_range}
/* clang-format on */

kerf_range kerf_output_min_range(const kerf_args *args, int axis);
kerf_range kerf_output_max_range(const kerf_args *args, int axis);

/* Applies the clamp whose lower limit is the parameter `output_min`. */
static inline kerf_real kerf_clamped(const kerf_reference *reference, int output_min, kerf_real x)
{
    const kerf_value *limits = &reference->args.params[output_min];
    return kerf_limit(&reference->arithmetic, x, limits[0].real, limits[1].real);
}

/* The shape given by the first two parameters, KERF_RANK_PARAM and KERF_SHAPE_PARAM. */
kerf_shape kerf_ranked_shape(const kerf_args *args);

/* The shape rule of an op that maps one tensor to one of the same shape, and its tensors. */
int64_t kerf_same_shape(const kerf_args *args, kerf_shape *shapes);
extern const kerf_param kerf_unary_params[];
extern const kerf_operand kerf_unary_tensors[];

#endif
