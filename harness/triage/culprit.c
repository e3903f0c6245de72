#include "harness/triage/culprit.h"

#include "harness/triage/examination.h"

/* The sizes stay as they are, and each value where it is, so that the same code runs. */
int64_t kerf_find_culprit(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                          const kerf_signature *signature, int tensor, const uint64_t *bits,
                          int64_t count)
{
    static kerf_case part;
    const double timeout = kerf_shorten_timeout(executor, signature);
    int64_t first = 0;
    while (count > 1) {
        const int64_t half = kerf_min(count / 2, KERF_MAX_PATCHES);
        kerf_verdict verdict;
        kerf_case_copy(&part, it);
        kerf_case_refill(&part, tensor, KERF_FILL_CONSTANT, bits[first]);
        for (int64_t i = first + 1; i < first + half; i++)
            kerf_case_patch(&part, tensor, i, bits[i]);
        kerf_executor_run(executor, kernel, &part, &verdict);
        const bool holds_it =
            verdict.outcome == KERF_FAILED && kerf_same_signature(&verdict.signature, signature);
        first += holds_it ? 0 : half;
        count = holds_it ? half : count - half;
    }
    kerf_executor_set_timeout(executor, timeout);
    return first;
}
