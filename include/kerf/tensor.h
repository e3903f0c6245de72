/* A tensor as kernels and references see it. kerf owns the struct and all that it points to, for
 * the length of one call. */
#ifndef KERF_TENSOR_H
#define KERF_TENSOR_H

#include "kerf/dtype.h"

enum { KERF_MAX_RANK = 6 };

typedef struct kerf_tensor {
    /* The element whose indices are all 0. With a negative stride, others lie below it. */
    void *data;
    kerf_dtype dtype;
    int rank;
    int64_t shape[KERF_MAX_RANK];
    int64_t strides[KERF_MAX_RANK]; /* in elements */
    int64_t period; /* bytes after which the memory of a huge tensor repeats, or 0 */
} kerf_tensor;

static inline int64_t kerf_elements(const kerf_tensor *tensor)
{
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

/* Steps `index` through `shape` in row-major order. After the last index it returns false and
 * leaves all zeros. */
static inline bool kerf_next_index(int64_t *index, const int64_t *shape, int rank)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}

/* The index of the element at a row-major position. */
static inline void kerf_index_at(const kerf_tensor *tensor, int64_t position, int64_t *index)
{
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        index[axis] = position == 0 ? 0 : position % tensor->shape[axis];
        position = position == 0 ? 0 : position / tensor->shape[axis];
    }
}

/* The distance in elements from `data` to the element at `index`. */
static inline int64_t kerf_offset(const kerf_tensor *tensor, const int64_t *index)
{
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->rank; axis++)
        offset += index[axis] * tensor->strides[axis];
    return offset;
}

static inline int64_t kerf_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t kerf_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t kerf_clamp(int64_t value, int64_t low, int64_t high)
{
    return kerf_max(low, kerf_min(value, high));
}

#endif
