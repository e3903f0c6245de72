/* Where in the input a pixel of a resized image lies. Kernels work that out in floating point, so
 * it is an interval. docs/ops/movement.md derives its width. */
#ifndef KERF_REFERENCE_RESIZE_H
#define KERF_REFERENCE_RESIZE_H

#include "reference/families/pooling.h"

enum { KERF_RESIZE_COORDINATES = KERF_RESIZED_END };
enum { KERF_ASYMMETRIC, KERF_HALF_PIXEL, KERF_ALIGN_CORNERS };
extern const char *const kerf_resize_coordinates[];

/* clang-format off */
#define KERF_RESIZE_PARAMS(usual) \
    KERF_RESIZED_PARAMS(2), \
    {"coordinates", KERF_CHOICE, .plain = (usual), .optional = true, \
     .choices = kerf_resize_coordinates}
/* clang-format on */

/* The input's pixels are at the integers. All three lie between its first and its last. */
typedef struct {
    long double exact, low, high;
} kerf_coordinate;

/* For a kernel whose coordinates have the relative error `unit` in each rounding. */
kerf_coordinate kerf_resize_source(const kerf_value *params, int axis, int64_t output,
                                   long double unit);

#endif
