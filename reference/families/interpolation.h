/* A value between the pixels of a plane of an op's first tensor. The kernel's coordinate is known
 * only as an interval. docs/ops/resizing.md derives the bound. */
#ifndef KERF_REFERENCE_INTERPOLATION_H
#define KERF_REFERENCE_INTERPOLATION_H

#include "reference/families/resize.h"

typedef enum { KERF_LINEAR, KERF_NEAREST, KERF_CUBIC } kerf_filter;

/* What lies beyond the plane. A mirror stands on the last pixel's centre, or on its outer edge. */
typedef enum {
    KERF_ZEROS_BEYOND,
    KERF_EDGE_BEYOND,
    KERF_MIRROR_AT_EDGE,
    KERF_MIRROR_AT_CENTRE
} kerf_beyond;

/* Where x lies once the mirrors or the edge have brought it to 0..size - 1. Zeros leave it. */
long double kerf_brought_inside(kerf_beyond beyond, int64_t size, long double x);

/* `index` names the plane, and `at` has a coordinate for each of its axes. `unit` is the relative
 * error of a rounding in the coordinates and weights. */
kerf_real kerf_interpolated(const kerf_reference *reference, kerf_filter filter, kerf_beyond beyond,
                            const int64_t *index, const kerf_coordinate *at, long double unit);

/* The reference's cost for one element. */
int64_t kerf_interpolation_cost(kerf_filter filter, int axes);

#endif
