/* Changes of several fields at once that often leave a fault as it is: rows for columns, one
 * operand for another, two sizes for their product. */
#ifndef KERF_TRIAGE_REARRANGE_H
#define KERF_TRIAGE_REARRANGE_H

#include "harness/triage/probe.h"

/* Offers valid rearrangements of `it` until `take` returns true, and returns whether it did. */
bool kerf_rearrange(const kerf_probe *probe, const kerf_case *it,
                    bool (*take)(void *context, const kerf_case *rearranged), void *context);

#endif
