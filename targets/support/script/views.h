/* A tensor's memory, seen with its axes as a library wants them. */
#ifndef KERF_TARGETS_SCRIPT_VIEWS_H
#define KERF_TARGETS_SCRIPT_VIEWS_H

#include "kerf/target.h"

static inline kerf_tensor view_swapped(kerf_tensor view, int a, int b)
{
    const kerf_tensor given = view;
    view.shape[a] = given.shape[b];
    view.shape[b] = given.shape[a];
    view.strides[a] = given.strides[b];
    view.strides[b] = given.strides[a];
    return view;
}

/* With a new first axis, as if the tensor were repeated in memory. */
static inline kerf_tensor view_with_axis(kerf_tensor view, int64_t size)
{
    view.shape[view.rank] = size;
    view.strides[view.rank] = view.rank > 0 ? view.shape[0] * view.strides[0] : 1;
    for (int axis = view.rank++; axis > 0; axis--)
        view = view_swapped(view, axis - 1, axis);
    return view;
}

/* The part whose first index is 0. */
static inline kerf_tensor view_without_axis(kerf_tensor view)
{
    for (int axis = 1; axis < view.rank; axis++)
        view = view_swapped(view, axis - 1, axis);
    view.rank--;
    return view;
}

/* Whether an f32 tensor has such a value. */
static inline bool view_holds(const kerf_tensor *view, bool (*such)(float))
{
    const kerf_tensor tile = {
        .rank = 1, .shape = {view->period / (int64_t)sizeof(float)}, .strides = {1}};
    const kerf_tensor *walked = view->period > 0 ? &tile : view;
    int64_t index[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(walked) > 0; more;
         more = kerf_next_index(index, walked->shape, walked->rank))
        if (such(((const float *)view->data)[kerf_offset(walked, index)]))
            return true;
    return false;
}

/* The input of the op `transpose`, in the shape of its output. */
static inline kerf_tensor view_transposed(const kerf_call *call)
{
    kerf_tensor view = *kerf_tensor_of(call, "input");
    for (int axis = 0; axis < view.rank; axis++)
        view = view_swapped(view, axis, axis + (int)kerf_ints(call, "swap")[axis]);
    return view;
}

#endif
