#include "reference/families/window.h"

const char *const kerf_window_paddings[] = {"explicit", "same", NULL};

static bool is_same(const kerf_value *params)
{
    return params[KERF_PADDING].value == KERF_SAME_PADDING;
}

static int64_t both_pads(const kerf_value *params, int axis)
{
    return params[KERF_PAD_BEGIN].at[axis] + params[KERF_PAD_END].at[axis];
}

kerf_range kerf_any_pad(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, is_same(args->params) ? 0 : INFINITY};
}

kerf_range kerf_pad_within_window(const kerf_args *args, int axis)
{
    return (kerf_range){0, is_same(args->params) ? 0 : kerf_window_span(args->params, axis) - 1};
}

kerf_range kerf_size_of_one_window(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    const int64_t needed = is_same(p) ? 1 : kerf_window_span(p, axis) - both_pads(p, axis);
    return (kerf_range){kerf_max(1, needed), INFINITY};
}

int64_t kerf_window_output_size(const kerf_value *params, int axis)
{
    const int64_t size = params[KERF_INPUT_SIZE].at[axis];
    const int64_t stride = params[KERF_STRIDE].at[axis];
    if (is_same(params))
        return (size + stride - 1) / stride;
    return (size + both_pads(params, axis) - kerf_window_span(params, axis)) / stride + 1;
}

int64_t kerf_same_pad_begin(const kerf_value *params, int axis)
{
    const int64_t stride = params[KERF_STRIDE].at[axis];
    const int64_t reach =
        (kerf_window_output_size(params, axis) - 1) * stride + kerf_window_span(params, axis);
    return kerf_max(0, reach - params[KERF_INPUT_SIZE].at[axis]) / 2;
}

/* Ceil mode adds a window that overhangs the padding, if the others leave a rest and it starts
 * before the input's end. */
static bool has_overhang(const kerf_value *params, int axis)
{
    const int64_t size = params[KERF_INPUT_SIZE].at[axis];
    const int64_t travel = size + both_pads(params, axis) - kerf_window_span(params, axis);
    return !is_same(params) && travel % params[KERF_STRIDE].at[axis] != 0 &&
           kerf_window_start(params, axis, kerf_window_output_size(params, axis)) < size;
}

int64_t kerf_pool_shapes(const kerf_args *args, bool ceil_mode, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int axes = args->op->params[KERF_KERNEL].axes;
    int64_t taps = 1;
    shapes[0] = shapes[1] = (kerf_shape){
        .rank = 2 + axes, .size = {p[KERF_POOL_BATCH].value, p[KERF_POOL_CHANNELS].value}};
    for (int axis = 0; axis < axes; axis++) {
        shapes[0].size[2 + axis] = p[KERF_INPUT_SIZE].at[axis];
        shapes[1].size[2 + axis] =
            kerf_window_output_size(p, axis) + (ceil_mode && has_overhang(p, axis));
        taps *= p[KERF_KERNEL].at[axis];
    }
    return taps;
}

int64_t kerf_pool_shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_pool_shapes(args, false, shapes);
}
