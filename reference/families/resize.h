/* Where in the input a pixel of a resized image lies. Kernels work that out in floating point, so
 * it is an interval. docs/ops/resizing.md derives its width. */
#ifndef KERF_REFERENCE_RESIZE_H
#define KERF_REFERENCE_RESIZE_H

#include "reference/families/pooling.h"

enum { KERF_RESIZE_COORDINATES = KERF_RESIZED_END };
enum { KERF_ASYMMETRIC, KERF_HALF_PIXEL, KERF_ALIGN_CORNERS };
extern const char *const kerf_resize_coordinates[];

/* clang-format off */
#define KERF_RESIZE_PARAMS(axes, usual) \
    KERF_RESIZED_PARAMS(axes), \
    {"coordinates", KERF_CHOICE, .plain = (usual), .optional = true, \
     .choices = kerf_resize_coordinates}
/* clang-format on */

/* The input's pixels are at the integers. */
typedef struct {
    long double exact, low, high;
} kerf_coordinate;

/* For a kernel whose coordinates have the relative error `unit` in each rounding. */
kerf_coordinate kerf_resize_point(const kerf_value *params, int axis, int64_t output,
                                  long double unit);

/* The same, clamped to the input's first and last pixel. */
kerf_coordinate kerf_resize_source(const kerf_value *params, int axis, int64_t output,
                                   long double unit);

/* The pixel at that coordinate, rounded down if it is asymmetric and else to the nearest, with ties
 * up. Coordinates are f32 whatever the dtype. */
kerf_coordinate kerf_resize_nearest(const kerf_value *params, int axis, int64_t output);

/* The `unit` of a kernel that interpolates. */
static inline long double kerf_resize_unit(const kerf_arithmetic *arithmetic)
{
    return fminl(arithmetic->unit, FLT_EPSILON / 2);
}

#endif
