/* What tells the findings of a check apart. A fused kernel shows one fault in several buffers, and
 * with whichever values happen to carry it past a tolerance. So less counts than for an op. Finding
 * ids are made from this, so it must not change. */
#ifndef KERF_TRIAGE_CHECK_IDS_H
#define KERF_TRIAGE_CHECK_IDS_H

#include "harness/triage/trigger.h"

/* One for all stray accesses, and for the wrong values that a stride brings about. */
kerf_signature kerf_check_signature(const kerf_trigger *trigger, const kerf_case *smallest,
                                    const kerf_signature *signature);

/* Mixes in the conditions that are sure, for one valid call of a usual size. */
uint64_t kerf_check_hash(uint64_t hash, const kerf_trigger *trigger, const kerf_case *smallest,
                         kerf_kind kind);

#endif
