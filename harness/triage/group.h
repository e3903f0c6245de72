/* Says which known finding a failure under investigation belongs to. */
#ifndef KERF_TRIAGE_GROUP_H
#define KERF_TRIAGE_GROUP_H

#include "harness/triage/examination.h"

/* The finding that the minimized case is another form of: it has the same core, or faults at the
 * same instruction, or gives the very same symptom once rearranged. And its extent
 * admits the case. */
kerf_finding *kerf_same_finding(kerf_examination *q, uint64_t hash);

bool kerf_is_smallest_yet(const kerf_finding *finding, const kerf_case *it);

/* Adds the examination's trigger, sites, runs and case to a finding, unless that is NULL. */
void kerf_enter_region(kerf_examination *q, kerf_finding *finding, uint64_t hash);

#endif
