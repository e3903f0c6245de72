/* Norms and distances. In cdist and cdist_backward, x1 is [batch, m, k], x2 is [batch, n, k], and
 * their distances are [batch, m, n]. */
#ifndef KERF_REFERENCE_DISTANCE_H
#define KERF_REFERENCE_DISTANCE_H

#include "reference/families/line.h"

enum { KERF_X1, KERF_X2, KERF_DISTANCES }; /* the first tensors of both ops */

extern const kerf_param kerf_distance_params[];

/* The choices of p, and their values. */
extern const char *const kerf_distance_order_names[];
extern const double kerf_distance_orders[];
/* clang-format off */
#define KERF_DISTANCE_ORDER_PARAM \
    {"p", KERF_CHOICE, .optional = true, .choices = kerf_distance_order_names}
/* clang-format on */

/* Of one coordinate of one pair. */
int64_t kerf_distance_cost(double p);

/* The p of the p-norm. */
double kerf_distance_order(const kerf_args *args);

/* Sets the first three shapes. Returns the cost of one coordinate of one pair. */
int64_t kerf_distance_shapes(const kerf_args *args, kerf_shape *shapes);

/* x^exponent, for an x that a kernel keeps from being negative. The exponent is not 0. */
kerf_real kerf_distance_power(const kerf_arithmetic *arithmetic, kerf_real x, long double exponent);

/* |a - b| */
kerf_real kerf_distance_gap(const kerf_arithmetic *arithmetic, double a, double b);

/* The p-norm of the difference of two runs of `count` elements, which start at a and b. */
kerf_real kerf_distance(const kerf_reference *reference, double p, kerf_source a, kerf_source b,
                        int64_t count);

/* The 2-norm of a line of scalars of the op's first tensor, without overflow or underflow on the
 * way, unless the contract has `unscaled_norm`. */
kerf_real kerf_euclidean_norm(const kerf_reference *reference, const kerf_line *line);

#endif
