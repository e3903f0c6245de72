/* What cdist and cdist_backward share. x1 is [batch, m, k], x2 is [batch, n, k], and their
 * distances are [batch, m, n]. */
#ifndef KERF_REFERENCE_DISTANCE_H
#define KERF_REFERENCE_DISTANCE_H

#include "reference/families/common.h"

enum { KERF_X1, KERF_X2, KERF_DISTANCES }; /* the first tensors of both ops */

extern const kerf_param kerf_distance_params[];

/* The p of the p-norm. */
double kerf_distance_order(const kerf_args *args);

/* Sets the first three shapes. Returns the cost of one coordinate of one pair. */
int64_t kerf_distance_shapes(const kerf_args *args, kerf_shape *shapes);

/* x^exponent, for an x that a kernel keeps from being negative. The exponent is not 0. */
kerf_real kerf_distance_power(const kerf_arithmetic *arithmetic, kerf_real x, long double exponent);

/* |a - b| */
kerf_real kerf_distance_gap(const kerf_arithmetic *arithmetic, double a, double b);

#endif
