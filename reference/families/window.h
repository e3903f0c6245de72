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

__attribute__((pure)) int64_t kerf_same_pad_begin(const kerf_value *params, int axis);

/* The input coordinate under the first tap of the window at `output`. It may lie in the padding. */
static inline int64_t kerf_window_start(const kerf_value *params, int axis, int64_t output)
{
    const bool same = params[KERF_PADDING].value == KERF_SAME_PADDING;
    return output * params[KERF_STRIDE].at[axis] -
           (same ? kerf_same_pad_begin(params, axis) : params[KERF_PAD_BEGIN].at[axis]);
}

static inline bool kerf_inside(const kerf_value *params, int axis, int64_t coordinate)
{
    return coordinate >= 0 && coordinate < params[KERF_INPUT_SIZE].at[axis];
}

enum { KERF_MAX_WINDOW_AXES = 3 };

/* The windows of one case. A plane is what a tensor holds for one sample and one channel. */
typedef struct {
    const kerf_value *params;
    int axes;
    const int64_t *size;  /* of a plane that the windows lie on */
    const int64_t *count; /* of windows, along each axis */
    int64_t taps, plane_size, plane_windows;
    int64_t start[KERF_MAX_WINDOW_AXES]; /* of the first window */
} kerf_windows;

/* The windows lie on the tensor `covered`, and the tensor `grid` has an element for each. */
static inline kerf_windows kerf_windows_of(const kerf_args *args, int covered, int grid)
{
    kerf_windows windows = {args->params,
                            args->op->params[KERF_KERNEL].axes,
                            args->tensors[covered].shape + 2,
                            args->tensors[grid].shape + 2,
                            .taps = 1,
                            .plane_size = 1,
                            .plane_windows = 1};
    for (int axis = 0; axis < windows.axes; axis++) {
        windows.taps *= args->params[KERF_KERNEL].at[axis];
        windows.plane_size *= windows.size[axis];
        windows.plane_windows *= windows.count[axis];
        windows.start[axis] = kerf_window_start(args->params, axis, 0);
    }
    return windows;
}

/* The position in its plane of the element under `tap` of `window`, or -1 for the padding. */
static inline int64_t kerf_under_tap(const kerf_windows *windows, const int64_t *window,
                                     const int64_t *tap)
{
    const kerf_value *p = windows->params;
    int64_t position = 0;
    for (int axis = 0; axis < windows->axes; axis++) {
        const int64_t at = windows->start[axis] + window[axis] * p[KERF_STRIDE].at[axis] +
                           tap[axis] * p[KERF_DILATION].at[axis];
        if (at < 0 || at >= windows->size[axis])
            return -1;
        position = position * windows->size[axis] + at;
    }
    return position;
}

/* The inverse: sets `window` to the one whose `tap` lies on the element `at`, and returns its
 * position in its plane, or -1 if there is none. */
static inline int64_t kerf_window_over(const kerf_windows *windows, const int64_t *at,
                                       const int64_t *tap, int64_t *window)
{
    const kerf_value *p = windows->params;
    int64_t position = 0;
    for (int axis = 0; axis < windows->axes && axis < KERF_MAX_WINDOW_AXES; axis++) {
        const int64_t stride = p[KERF_STRIDE].at[axis];
        const int64_t shift =
            at[axis] - windows->start[axis] - tap[axis] * p[KERF_DILATION].at[axis];
        window[axis] = shift / stride;
        if (shift < 0 || shift % stride != 0 || window[axis] >= windows->count[axis])
            return -1;
        position = position * windows->count[axis] + window[axis];
    }
    return position;
}

static inline bool kerf_next_tap(const kerf_windows *windows, int64_t *tap)
{
    return kerf_next_index(tap, windows->params[KERF_KERNEL].at, windows->axes);
}

/* The number of the plane that holds `index`, counted through samples and channels. */
static inline int64_t kerf_plane(const kerf_tensor *tensor, const int64_t *index)
{
    return index[0] * tensor->shape[1] + index[1];
}

/* Pooling goes on with these parameters, and maps `input` to `output`. */
enum { KERF_POOL_BATCH = KERF_WINDOW_END, KERF_POOL_CHANNELS, KERF_POOL_MIN, KERF_POOL_MAX };

/* clang-format off */
#define KERF_POOL_PARAMS(count) \
    KERF_WINDOW_PARAMS(count, kerf_window_paddings, kerf_pad_within_window, kerf_size_of_one_window), \
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("channels"), \
    KERF_OUTPUT_MIN_PARAM, KERF_OUTPUT_MAX_PARAM
/* clang-format on */

/* Sets the first two shapes to the input's and the output's. Returns the taps of a window. */
int64_t kerf_pool_shapes(const kerf_args *args, bool ceil_mode, kerf_shape *shapes);

/* The shape rule of a pooling without ceil mode. */
int64_t kerf_pool_shape(const kerf_args *args, kerf_shape *shapes);

#endif
