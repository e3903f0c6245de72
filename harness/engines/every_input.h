/* The cases that together give a kernel of one argument each of its inputs, or for f64 the hardest
 * and a dense spread. They are ordinary cases of one size. All types are plain values. */
#ifndef KERF_ENGINES_EVERY_INPUT_H
#define KERF_ENGINES_EVERY_INPUT_H

#include "harness/case/domain.h"

/* Consecutive bit patterns. */
typedef struct {
    uint64_t first;
    int64_t count;
} kerf_span;

enum { KERF_SPANS = 4 };

typedef struct {
    int tensor;       /* the argument */
    kerf_dtype dtype; /* and its dtype */
    kerf_input_range range;
    bool exhaustive;
    kerf_span spans[KERF_SPANS]; /* the numbers and the NaNs, without the sign bit and with it */
    int64_t inputs, cases;
    int64_t elements; /* in each case */
    uint64_t step;    /* from one case to the next, in the order of their inputs */
    kerf_case start;
} kerf_every_input;

/* Fails, with the reason, for a kernel that does not map one value to its results. */
bool kerf_every_input_of(const kerf_domain *domain, kerf_every_input *all, kerf_error *error);

/* Makes one of the cases, and returns how many of its elements are its own. Any others only fill it
 * up. Any first few cases are spread evenly over all inputs. */
int64_t kerf_every_input_case(const kerf_every_input *all, int64_t number, kerf_case *it);

#endif
