/* Putting a wrong element into words. */
#ifndef KERF_ORACLE_MISMATCH_H
#define KERF_ORACLE_MISMATCH_H

#include "harness/oracle/tolerance.h"
#include "harness/protocol/verdict.h"

/* As "c[1,2].imag". */
void kerf_name_element(const kerf_reference *reference, const int64_t *index, int part, char *name,
                       size_t capacity);

/* With `any_nan`, a NaN's bits are left out. */
void kerf_name_scalar(kerf_dtype dtype, uint64_t bits, bool any_nan, char *name, size_t capacity);

/* From the true value, and rounded up, so that what breaks a limit never prints as that limit. */
void kerf_note_ulps(kerf_dtype dtype, long double expected, uint64_t got, kerf_verdict *verdict);

/* Each sets what the verdict says of the values. `expected` has been widened. */
void kerf_note_wrong_real(const kerf_tolerance *tolerance, kerf_real expected, uint64_t got,
                          kerf_verdict *verdict);
void kerf_note_wrong_bits(const kerf_tolerance *tolerance, uint64_t expected, uint64_t got,
                          bool may_be_off, kerf_verdict *verdict);

/* For an op that only checks answers. It tries others in the place of the element's `scalar`. */
void kerf_note_refused(const kerf_reference *reference, uint64_t *const *results,
                       const int64_t *index, int64_t scalar, kerf_verdict *verdict);

/* Adds an element to the verdict's map. */
void kerf_mark_wrong(const kerf_tensor *view, int64_t position, kerf_verdict *verdict);

#endif
