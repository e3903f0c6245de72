/* Finding the one value behind a fault that leaves no result to point at it, such as a crash. */
#ifndef KERF_TRIAGE_CULPRIT_H
#define KERF_TRIAGE_CULPRIT_H

#include "harness/exec/executor.h"

/* `it` failed with `signature`, and its `tensor` holds the `count` scalars `bits`. Returns the
 * position of the one to suspect. */
int64_t kerf_find_culprit(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                          const kerf_signature *signature, int tensor, const uint64_t *bits,
                          int64_t count);

#endif
