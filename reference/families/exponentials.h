/* The weights exp(x - largest) behind softmax, logsumexp and attention. */
#ifndef KERF_REFERENCE_EXPONENTIALS_H
#define KERF_REFERENCE_EXPONENTIALS_H

#include "reference/families/line.h"

enum { KERF_EXP_COST = 16 }; /* an exp costs about as much as this many products */

/* Where exp overflows and underflows in f16, f32 and f64. */
extern const double kerf_softmax_landmarks[];

/* exp(exponent), for an exponent of at most 0 that is a rounded difference, as a product of up to
 * `rescalings` + 1 exponentials whose arguments add up to it. */
kerf_real kerf_softmax_weight(const kerf_arithmetic *arithmetic, kerf_real exponent,
                              int64_t rescalings);

typedef struct kerf_partition {
    long double largest; /* NaN is passed over */
    kerf_real total;     /* of the weights; NaN unless `largest` is finite or the line is empty */
} kerf_partition;

/* Of a line of the op's first tensor. It is remembered under the line's origin. */
kerf_partition kerf_partition_of(const kerf_reference *reference, const kerf_line *line);

/* log(total) */
kerf_real kerf_partition_log(const kerf_arithmetic *arithmetic, kerf_partition partition);

/* The shape rule of softmax and log_softmax. */
int64_t kerf_softmax_shape(const kerf_args *args, kerf_shape *shapes);

#endif
