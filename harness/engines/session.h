/* One worker's share of a run: its budget, its counts and its failures. Every engine is a loop
 * around this. A session lasts as long as the process. */
#ifndef KERF_ENGINES_SESSION_H
#define KERF_ENGINES_SESSION_H

#include "harness/exec/interrupt.h"
#include "harness/exec/loader.h"
#include "harness/triage/triage.h"

typedef struct {
    const kerf_request *request;
    const kerf_loaded *target;
    kerf_domain *domains; /* by kernel */
    kerf_counts *counts;  /* by kernel, in shared memory */
    kerf_executor *executor;
    kerf_triage *triage;
    double start; /* after the stored findings */
    double next_report, next_profile;
    double triage_seconds; /* for the first failure of each kernel */
    uint64_t have_failed;  /* a bit for each kernel, as far as those go */
} kerf_session;

/* Also runs the stored findings, and reports what came of each. */
bool kerf_session_start(kerf_session *session, const kerf_request *request,
                        const kerf_loaded *target, kerf_error *error);

/* False once the budget is spent. Reports progress when that is due. */
bool kerf_session_continues(kerf_session *session);

/* Whether counts have used up a share of `cases`: by judging them, or by trying far more. */
bool kerf_counts_reach(const kerf_counts *counts, int64_t cases);

/* As kerf_triage_risk. A case that is to be avoided is counted as skipped. */
kerf_risk kerf_session_risk(const kerf_session *session, int kernel, const kerf_case *it);

void kerf_session_count(const kerf_session *session, int kernel, const kerf_verdict *verdict);

/* Takes a verdict that is neither a pass nor a rejection, for the executor's most recent case.
 * `cost` is the time that the case took. False if the session cannot go on. */
bool kerf_session_fault(kerf_session *session, int kernel, const kerf_verdict *verdict, double cost,
                        kerf_error *error);

/* Reports the totals. */
void kerf_session_finish(kerf_session *session);

#endif
