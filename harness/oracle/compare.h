/* Holds a kernel's outputs against the reference. */
#ifndef KERF_ORACLE_COMPARE_H
#define KERF_ORACLE_COMPARE_H

#include "harness/oracle/verdict.h"

/* An element that still holds its prefill where the reference does not ask for those bits. The
 * kernel either skipped it or computed them by chance. */
typedef struct {
    int tensor; /* -1 if there is none */
    int64_t scalar;
    char element[128];
} kerf_suspect;

/* Whether a correct kernel may give `got`, a value of `dtype`. */
bool kerf_real_accepts(const kerf_arithmetic *arithmetic, kerf_dtype dtype, kerf_real expected,
                       long double got);

/* Judges every output element. `results` and `prefill` are by tensor. Makes the verdict a mismatch
 * if any is wrong, and otherwise sets only `trivial`. */
void kerf_compare(kerf_reference *reference, const uint64_t *const *results,
                  const uint64_t *prefill, kerf_verdict *verdict, kerf_suspect *suspect);

#endif
