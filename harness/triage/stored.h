/* Runs the case of a finding that an earlier worker made, and reports what came of it. */
#ifndef KERF_TRIAGE_STORED_H
#define KERF_TRIAGE_STORED_H

#include "harness/triage/examination.h"

typedef enum { KERF_STORED_QUIET, KERF_STORED_FAILS, KERF_STORED_FAILS_OTHERWISE } kerf_stored_end;

/* One that fails is then among the known findings, so that later failures can join it. Without
 * `measures`, it is marked there as unmeasured. A failure of another kind is the caller's to place.
 */
kerf_stored_end kerf_replay_stored(const kerf_investigator *investigator,
                                   const kerf_runnable *kernel, const kerf_stored_case *stored,
                                   bool measures);

#endif
