/* The geometry that convolution and pooling share: a window that slides over spatial axes. Such an
 * op's table starts with KERF_WINDOW_PARAMS, and goes on at KERF_WINDOW_END. */
#ifndef KERF_REFERENCE_WINDOW_H
#define KERF_REFERENCE_WINDOW_H

#include "reference/families/common.h"

enum { KERF_KERNEL, KERF_STRIDE, KERF_DILATION, KERF_PADDING, KERF_PAD_BEGIN, KERF_PAD_END };
enum { KERF_INPUT_SIZE = KERF_PAD_END + 1, KERF_WINDOW_END };

/* With "same" the pads are 0, and the padding follows from the sizes as in TensorFlow. */
enum { KERF_EXPLICIT_PADDING, KERF_SAME_PADDING };
extern const char *const kerf_window_paddings[];

/* clang-format off */
#define KERF_WINDOW_PARAMS(count, paddings, pad_range, size_range) \
    {"kernel", KERF_COUNT, (count), .plain = 1, .min = 1}, \
    {"stride", KERF_COUNT, (count), .plain = 1, .min = 1, .optional = true}, \
    {"dilation", KERF_COUNT, (count), .plain = 1, .min = 1, .optional = true}, \
    {"padding", KERF_CHOICE, .optional = true, .choices = (paddings)}, \
    {"pad_begin", KERF_COUNT, (count), .optional = true, .range = (pad_range)}, \
    {"pad_end", KERF_COUNT, (count), .optional = true, .range = (pad_range)}, \
    {"size", KERF_SIZE, (count), .plain = 1, .range = (size_range)}
/* clang-format on */

kerf_range kerf_any_pad(const kerf_args *args, int axis);
kerf_range kerf_pad_within_window(const kerf_args *args, int axis);
kerf_range kerf_size_of_one_window(const kerf_args *args, int axis);

/* The distance from a window's first tap to its last, plus one. */
static inline int64_t kerf_window_span(const kerf_value *params, int axis)
{
    return (params[KERF_KERNEL].at[axis] - 1) * params[KERF_DILATION].at[axis] + 1;
}

int64_t kerf_window_output_size(const kerf_value *params, int axis);

/* The input coordinate under the first tap of the window at `output`. It may lie in the padding. */
int64_t kerf_window_start(const kerf_value *params, int axis, int64_t output);

static inline bool kerf_inside(const kerf_value *params, int axis, int64_t coordinate)
{
    return coordinate >= 0 && coordinate < params[KERF_INPUT_SIZE].at[axis];
}

/* Pooling goes on with these parameters, and maps `input` to `output`. */
enum { KERF_POOL_BATCH = KERF_WINDOW_END, KERF_POOL_CHANNELS, KERF_POOL_MIN, KERF_POOL_MAX };

/* clang-format off */
#define KERF_POOL_PARAMS(count) \
    KERF_WINDOW_PARAMS(count, kerf_window_paddings, kerf_pad_within_window, kerf_size_of_one_window), \
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("channels"), \
    KERF_OUTPUT_MIN_PARAM, KERF_OUTPUT_MAX_PARAM
/* clang-format on */

int64_t kerf_pool_shape(const kerf_args *args, kerf_shape *shapes);

/* Sets `*value` to the input under `tap` of the window behind the output's `index`. False if that
 * tap lies in the padding. */
bool kerf_pool_tap(const kerf_reference *reference, const int64_t *index, const int64_t *tap,
                   double *value);

#endif
