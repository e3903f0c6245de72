/* The one way in which a case is run and judged, for fuzzing, replay, minimizing and tests alike.
 * It runs the kernel in the calling process. */
#ifndef KERF_EXEC_RUNNER_H
#define KERF_EXEC_RUNNER_H

#include "harness/case/domain.h"
#include "harness/protocol/verdict.h"

/* A kernel that is ready to run. It points into its target. */
typedef struct {
    const kerf_kernel *kernel;
    kerf_domain domain;
    kerf_arithmetic arithmetic; /* holds the contract in force */
} kerf_runnable;

typedef enum { KERF_OUTSIDE_KERNEL, KERF_IN_KERNEL, KERF_REPORTING } kerf_phase;

/* Where a run stands. In shared memory, it tells the parent where a process died. */
typedef struct {
    _Atomic uint64_t calls;
    _Atomic int phase;
    _Atomic int64_t work;      /* of the case */
    _Atomic int extra_seconds; /* that the adapter asked for */
    bool explaining;           /* what is printed goes into a report */
    /* KERF_STATE once a schedule's first call has passed, and KERF_RACE once all have, one by one.
     * Before that, KERF_MISMATCH. */
    kerf_kind suspected;
    kerf_verdict verdict;
} kerf_progress;

/* Checks the kernel's description. `contract` stands in for its own. */
bool kerf_runnable_init(kerf_runnable *runnable, const kerf_kernel *kernel,
                        const kerf_contract *contract, kerf_error *error);

/* Call once, before the first case. */
bool kerf_runner_init(kerf_error *error);

/* The case must be in the kernel's domain. The result is in progress->verdict. */
void kerf_run_case(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress);

/* Adds the case's invalid argument to the note of its failure. */
void kerf_note_invalid(const kerf_case *it, kerf_verdict *verdict);

#endif
