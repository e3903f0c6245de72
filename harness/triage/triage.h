/* From failures to findings: confirm in a fresh process, minimize, measure the trigger, and group.
 * Findings go to the supervisor as they are made. A triage lasts as long as the process. */
#ifndef KERF_TRIAGE_TRIAGE_H
#define KERF_TRIAGE_TRIAGE_H

#include "harness/exec/executor.h"
#include "harness/exec/loader.h"

typedef struct kerf_triage kerf_triage;

/* Borrows its arguments. With a budget in cases, next to nothing that it does depends on how long
 * things take. */
kerf_triage *kerf_triage_create(kerf_executor *executor, const kerf_loaded *target,
                                const kerf_request *request);

/* Runs the request's stored findings, as far as there is time, and reports what came of each. */
void kerf_triage_stored(kerf_triage *triage);

/* Runs one case, and investigates it if it fails. Returns whether it reported a finding. If the
 * worker is interrupted, that has the smallest case so far. */
bool kerf_triage_one(kerf_triage *triage, const kerf_runnable *kernel, const kerf_case *it,
                     kerf_verdict *verdict);

/* `cost` is the time that the failing case took. */
void kerf_triage_failure(kerf_triage *triage, const kerf_runnable *kernel, const kerf_case *it,
                         const kerf_verdict *verdict, double cost);

/* For a death outside any kernel: looks among the last few cases for one that did the damage, and
 * fails if there is none. */
bool kerf_triage_stray_death(kerf_triage *triage, const kerf_verdict *verdict, kerf_error *error);

typedef enum {
    KERF_CLEAR,
    KERF_RISKY,  /* in the trigger of a fault that costs a process */
    KERF_AVOIDED /* and that has had its share of the time */
} kerf_risk;

/* Hangs are always avoided, and with a budget in cases all else is clear. May be called in the
 * executor's child. */
kerf_risk kerf_triage_risk(const kerf_triage *triage, const kerf_runnable *kernel,
                           const kerf_case *it);

/* Reports the hits, and what the extents have gained. */
void kerf_triage_finish(kerf_triage *triage);

#endif
