/* Shrinks a failing case while its fault stays the same. It uses no randomness and no clock, so
 * that different cases of one fault end at the same small one. */
#ifndef KERF_TRIAGE_MINIMIZE_H
#define KERF_TRIAGE_MINIMIZE_H

#include "harness/triage/probe.h"

void kerf_minimize(kerf_probe *probe, kerf_case *it);

/* The passes of kerf_minimize on tensors. Each returns whether it changed the case. */
bool kerf_minimize_layouts(kerf_probe *probe, kerf_case *it);
bool kerf_minimize_placement(kerf_probe *probe, kerf_case *it);
bool kerf_minimize_fills(kerf_probe *probe, kerf_case *it);
bool kerf_minimize_values(kerf_probe *probe, kerf_case *it);

/* Tries plainer numbers for `*value`, and keeps the first for which `adopt` is true. */
bool kerf_simplify_number(kerf_dtype dtype, long double value,
                          bool (*adopt)(void *context, long double plainer), void *context);

#endif
