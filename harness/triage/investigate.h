/* The slow path of triage: all that is done to one failure to learn which finding it is. */
#ifndef KERF_TRIAGE_INVESTIGATE_H
#define KERF_TRIAGE_INVESTIGATE_H

#include "harness/triage/ledger.h"
#include "harness/worker/loader.h"

typedef struct {
    kerf_executor *executor;
    const kerf_loaded *target;
    kerf_ledger *ledger;
    bool by_clock;  /* an investigation that takes too long is cut short */
    bool impatient; /* and so is one that is interrupted */
} kerf_investigator;

/* Returns the finding, which is reported if it is new. NULL for a hang that does not come again,
 * or if the ledger is full. */
kerf_finding *kerf_investigate(const kerf_investigator *investigator, const kerf_runnable *kernel,
                               const kerf_case *it, const kerf_verdict *verdict);

/* Runs the case of a stored finding, and enters it in the ledger if it fails in the same way. */
void kerf_investigate_stored(const kerf_investigator *investigator, const kerf_runnable *kernel,
                             const kerf_case *it, const kerf_stored_case *stored, bool measures,
                             kerf_result *result);

/* A finding that is known by its signature alone, with the case as it is. */
kerf_finding *kerf_file_unminimized(const kerf_investigator *investigator,
                                    const kerf_runnable *kernel, const kerf_case *it,
                                    const kerf_verdict *verdict);

#endif
