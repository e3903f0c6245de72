/* What the ops that only move data share. Most start with a rank and the input's shape, and those
 * that work along one axis go on with it. */
#ifndef KERF_REFERENCE_MOVEMENT_H
#define KERF_REFERENCE_MOVEMENT_H

#include "reference/families/common.h"

enum { KERF_MOVE_RANK, KERF_MOVE_SHAPE, KERF_MOVE_AXIS, KERF_MOVE_COUNT, KERF_MOVE_TRIM };

/* clang-format off */
#define KERF_MOVE_AXIS_PARAMS \
    KERF_RANK_PARAM(1), KERF_SHAPE_PARAM, {"axis", KERF_COUNT, .range = kerf_move_axis_range}

/* `count` indices choose along the axis. */
#define KERF_SELECT_PARAMS \
    KERF_MOVE_AXIS_PARAMS, {"count", KERF_SIZE, .plain = 1, .range = kerf_move_count_range}
/* clang-format on */

int64_t kerf_move_axis_length(const kerf_args *args);
kerf_range kerf_move_axis_range(const kerf_args *args, int axis);
kerf_range kerf_move_count_range(const kerf_args *args, int axis);
kerf_range kerf_move_offset_range(const kerf_args *args, int axis); /* any, of either sign */

static inline kerf_source kerf_moved_from(const kerf_reference *reference, int tensor,
                                          const int64_t *at)
{
    return (kerf_source){tensor, kerf_position(reference, tensor, at)};
}

/* Sets `at` to `index` of the output, but for `coordinate` along the op's axis. */
void kerf_move_along(const kerf_reference *reference, const int64_t *index, int64_t coordinate,
                     int64_t *at);

/* Whether the element of the output at `index` has the bits of `source`. */
bool kerf_is_copy_of(const kerf_reference *reference, const uint64_t *const *results,
                     const int64_t *index, kerf_source source);

/* An op whose output is zero in places copies that from a scalar tensor, which is always +0. */
enum { KERF_MASKED_INPUT, KERF_MASKED_ZERO, KERF_MASKED_OUTPUT };
extern const kerf_operand kerf_masked_tensors[];
void kerf_keep_zero(const kerf_args *args, int tensor, uint64_t *bits);

/* Libraries take a value to fill with as a number, so a NaN in its bits becomes the usual one. */
void kerf_keep_number(const kerf_args *args, uint64_t *bits);

/* input, src and output, of an op that replaces a part of its input. */
extern const kerf_operand kerf_inset_tensors[];

/* Brings a tensor's indices to 0..length - 1, or with `from_end` to -length..length - 1. */
void kerf_wrap_indices(const kerf_tensor *tensor, int64_t length, bool from_end, uint64_t *bits);

/* An op with indices has them as its second tensor. They choose along the op's axis. */
enum { KERF_SELECT_INPUT, KERF_SELECT_INDEX, KERF_SELECT_OUTPUT };
extern const kerf_operand kerf_select_tensors[];
void kerf_keep_indices_below(const kerf_args *args, int tensor, int64_t length, uint64_t *bits);
void kerf_keep_indices_on_axis(const kerf_args *args, int tensor, uint64_t *bits);

static inline int64_t kerf_selected(const kerf_reference *reference, int64_t position)
{
    return (int64_t)reference->bits[KERF_SELECT_INDEX][position];
}

/* gather and scatter have an index for each element that moves. Along the other axes the index is
 * shorter than the input by `trim`. */
/* clang-format off */
#define KERF_GATHER_PARAMS KERF_SELECT_PARAMS, \
    {"trim", KERF_COUNT, KERF_EACH_AXIS, .optional = true, .range = kerf_gather_trim_range}
/* clang-format on */
kerf_range kerf_gather_trim_range(const kerf_args *args, int axis);
extern const kerf_param kerf_gather_params[];
kerf_shape kerf_gather_index_shape(const kerf_args *args);

#endif
