/* What a nightly run does before and after its workers. Failures go into the journal. */
#ifndef KERF_SUPERVISOR_NIGHTLY_H
#define KERF_SUPERVISOR_NIGHTLY_H

#include "harness/supervisor/journal.h"

/* Gives more time to kernels that are new, whose library has changed, or whose corpus was still
 * gaining coverage in the last run. Returns how many those are. */
int64_t kerf_favour_kernels(kerf_plan *plan, kerf_journal *journal);

/* Stores a standalone program for each finding of this run that has none, as time allows. */
void kerf_store_repros(const kerf_plan *plan, kerf_journal *journal);

#endif
