/* Quick estimates of the references that are sums of products, for dtypes of 32 bits or fewer. An
 * estimate accepts only what the reference accepts, and nearly all of that. So it can pass a result
 * and never fail one: what it does not accept goes to the reference. */
#ifndef KERF_REFERENCE_ESTIMATE_H
#define KERF_REFERENCE_ESTIMATE_H

#include "kerf/op.h"

/* As a kerf_real. The error is 0 where the reference may ask for the exact value. */
typedef struct {
    double value, error;
    unsigned alternatives;
} kerf_estimate;

/* Estimates each output element, in row-major order. False if the case does not suit it. */
typedef bool kerf_estimator(const kerf_reference *reference, kerf_estimate *estimates);

/* NULL if there is none for this op, dtype and arithmetic. */
kerf_estimator *kerf_estimator_for(const kerf_reference *reference);

#endif
