/* The mean and variance of a line, with bounds that hold for the two-pass formula, for Welford's
 * updates and for mean(x^2) - mean(x)^2. */
#ifndef KERF_REFERENCE_MOMENTS_H
#define KERF_REFERENCE_MOMENTS_H

#include "reference/families/line.h"

typedef struct kerf_moments {
    kerf_real mean, variance; /* the variance is divided by the line's length */
} kerf_moments;

/* Where squares overflow and underflow in f16, f32 and f64. */
extern const double kerf_square_landmarks[];

/* Of a line of the op's first tensor. */
kerf_moments kerf_moments_of(const kerf_reference *reference, const kerf_line *line);

/* A variance of `count` elements, divided by count - correction instead. */
kerf_real kerf_corrected(const kerf_arithmetic *arithmetic, kerf_real variance, int64_t count,
                         int64_t correction);

#endif
