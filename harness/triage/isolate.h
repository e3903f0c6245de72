/* A failure is put down to an invalid argument, a schedule or a huge extent only if the case passes
 * without it. */
#ifndef KERF_TRIAGE_ISOLATE_H
#define KERF_TRIAGE_ISOLATE_H

#include "harness/exec/executor.h"

/* Looks for an ordinary case within this one that fails by itself, or else for the same case
 * without being cold. Sets `ordinary`, which may be
 * the case itself, and `verdict` only if there is one. */
bool kerf_isolate(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                  kerf_case *ordinary, kerf_verdict *verdict);

/* For an ordinary case that failed after others and passes alone: looks for an earlier call that
 * makes it fail, first among the `recent` cases. Changes the case and verdict only if there is one.
 */
bool kerf_find_earlier_call(kerf_executor *executor, const kerf_runnable *kernel,
                            const kerf_case *recent, int recent_count, kerf_case *it,
                            kerf_verdict *verdict);

#endif
