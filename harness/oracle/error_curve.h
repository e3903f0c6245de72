/* Error against input, for a kernel of one argument. While a curve is being measured, the
 * comparison adds to it each result that it judges. A curve is plain data. */
#ifndef KERF_ORACLE_ERROR_CURVE_H
#define KERF_ORACLE_ERROR_CURVE_H

#include "harness/protocol/accuracy.h"

typedef struct {
    int tensor;    /* the argument */
    int64_t count; /* of the current case's elements, from the first, that are to be added */
    /* An input's bin follows from its place among all values of the dtype. */
    uint64_t sign, flipped_if_negative, lowest;
    int shift;
    int64_t wrong; /* in all bins */
    kerf_error_bin bins[KERF_ERROR_BINS];
    struct kerf_worst_result {
        double error;
        uint64_t input, got;
        long double expected;
        kerf_dtype dtype; /* of the result */
    } worst;
} kerf_error_curve;

/* The curve that this process is measuring, or NULL. */
extern kerf_error_curve *kerf_measured_curve;

void kerf_error_curve_init(kerf_error_curve *curve, int tensor, kerf_dtype dtype,
                           kerf_input_range range);

/* Adds one scalar of the element at `position` of the reference's output. */
void kerf_error_curve_add(kerf_error_curve *curve, const kerf_reference *reference,
                          int64_t position, kerf_real expected, uint64_t got, bool right);

/* Adds the results that have passed kerf_slice_check, given as bits and as values. It overwrites
 * the bounds. */
void kerf_error_curve_add_slice(kerf_error_curve *curve, const kerf_reference *reference,
                                const kerf_slice *slice, const uint64_t *results,
                                const double *values);

#endif
