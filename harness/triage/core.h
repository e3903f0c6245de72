/* The core of a fault: what its minimized case needs that a plain case lacks. Optimized code has
 * many paths to one mistake, and their triggers differ in what they must avoid; their cores are
 * alike. */
#ifndef KERF_TRIAGE_CORE_H
#define KERF_TRIAGE_CORE_H

#include "harness/triage/trigger.h"

/* Mixes in the classes of the core. Finding ids are made from this, so it must not change. */
uint64_t kerf_core_hash(uint64_t hash, const kerf_trigger *trigger, const kerf_case *smallest,
                        const kerf_verdict *verdict);

/* It needs NaN, an infinity or an extreme magnitude. That is then all of its core. */
bool kerf_core_is_exotic(const kerf_trigger *trigger, const kerf_case *smallest);

/* Whether the trigger has a core, and another minimized case has all of it, on any axes. */
bool kerf_core_is_within(const kerf_trigger *trigger, const kerf_case *other);

/* Whether both hold only at certain sizes or counts, and at just the same ones. */
bool kerf_triggers_share_sizes(const kerf_trigger *a, const kerf_trigger *b, const kerf_op *op);

#endif
