/* Work that a run should have done and did not, although its targets ran. docs/nightly.md lists the
 * kinds. */
#ifndef KERF_SUPERVISOR_LOSSES_H
#define KERF_SUPERVISOR_LOSSES_H

#include "harness/supervisor/supervise.h"

/* Stores each, once the workers have ended. If any is not meant, says so in `outcome->undone`. */
void kerf_find_losses(kerf_journal *journal, kerf_run_outcome *outcome);

#endif
