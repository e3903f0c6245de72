/* The supervisor's side of trying every input: how much there is to do, and how much was done. */
#ifndef KERF_SUPERVISOR_ACCURACY_H
#define KERF_SUPERVISOR_ACCURACY_H

#include "harness/supervisor/supervise.h"

/* The cases that hold the inputs of all selected kernels, on all their instruction sets. */
int64_t kerf_cases_of_every_input(const kerf_settings *settings);

/* Stores the kerf_accuracy that a worker has sent. */
void kerf_journal_accuracy(kerf_journal *journal, const kerf_unit *unit, kerf_wire *payload);

/* Stores each kernel that has inputs left as work not done, and notes that in the outcome. */
void kerf_find_untried_inputs(kerf_journal *journal, kerf_run_outcome *outcome);

#endif
