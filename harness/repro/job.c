#include "harness/repro/job.h"

#include "harness/generate/generate.h"
#include "harness/repro/repro.h"

/* A small case that the kernel passes, and that would show it if the call were wrong. */
static bool draw_passing_case(kerf_executor *executor, const kerf_runnable *kernel, int64_t seed,
                              kerf_case *it, kerf_verdict *verdict, kerf_error *error)
{
    enum { TRIES = 400, LARGEST_DIM = 6, MOST_ELEMENTS = 4096 };
    kerf_random random = {(uint64_t)seed};
    kerf_domain domain = kernel->domain;
    kerf_geometry geometry;
    domain.max_dim = LARGEST_DIM;
    for (int tries = 0; tries < TRIES; tries++) {
        const bool choosy = tries < TRIES / 2;
        if (!kerf_generate(&domain, &random, it) || !kerf_case_geometry(it, &geometry) ||
            (choosy && geometry.total_elements > MOST_ELEMENTS))
            continue;
        kerf_executor_run(executor, kernel, it, verdict);
        if (verdict->outcome == KERF_PASSED && !(choosy && verdict->trivial))
            return true;
    }
    return kerf_fail(error, "it passed none of %d small cases", TRIES);
}

static bool fails_alike(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                        const kerf_verdict *first)
{
    kerf_verdict verdict;
    kerf_executor_reset(executor);
    kerf_executor_run(executor, kernel, it, &verdict);
    return verdict.outcome == KERF_FAILED &&
           kerf_same_signature(&verdict.signature, &first->signature) &&
           kerf_same(verdict.got, first->got);
}

/* A repro gets only the machinery that its failure needs. */
static void find_needs(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                       kerf_failure *failure)
{
    static kerf_case other;
    const kerf_verdict *verdict = &failure->verdict;
    kerf_runnable *unguarded = kerf_executor_variant(executor);
    *unguarded = *kernel;
    unguarded->arithmetic.contract.own_heap = true;
    kerf_case_copy(&other, it);
    other.canary = it->canary == KERF_CANARY_NAN ? KERF_CANARY_LARGE : KERF_CANARY_NAN;
    failure->flaky |= !fails_alike(executor, kernel, it, verdict);
    failure->reads_garbage = !fails_alike(executor, kernel, &other, verdict);
    /* Without guards on malloc, threads are not paused either. */
    failure->needs_guarded_malloc = it->schedule.mode == KERF_THREADED
                                        ? kerf_same(verdict->signature.subject, "heap")
                                        : !fails_alike(executor, unguarded, it, verdict);
}

static void run_case(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                     kerf_failure *failure, kerf_result *result)
{
    enum { TRIES = 20 };
    kerf_verdict *verdict = &failure->verdict;
    kerf_verdict explained = {0};
    kerf_geometry geometry;
    const bool slow = !kerf_case_geometry(it, &geometry) || geometry.work > KERF_MAX_WORK / TRIES;
    for (int tries = 0; tries < (slow ? 1 : TRIES) && verdict->outcome == KERF_PASSED; tries++) {
        failure->flaky = tries > 0;
        kerf_executor_run(executor, kernel, it, verdict);
    }
    if (verdict->outcome == KERF_FAILED && !slow && verdict->signature.kind != KERF_HANG) {
        find_needs(executor, kernel, it, failure);
        kerf_explain_case(executor, kernel, it, &explained, result);
    }
    if (explained.outcome != KERF_FAILED)
        kerf_result_from_verdict(kernel, it, verdict, result);
}

void kerf_repro_job(const kerf_request *request, const kerf_loaded *target, kerf_executor *executor,
                    const kerf_runnable *kernel)
{
    static kerf_case it;
    kerf_result result = {.state = KERF_RESULT_NOT_RUN};
    kerf_failure failure = {0};
    kerf_error refusal;
    const bool drawn = request->stored_count == 0;
    KERF_SET_STRING(result.kernel, kernel->kernel->name);
    if (drawn ? !draw_passing_case(executor, kernel, request->seed, &it, &failure.verdict, &refusal)
              : !kerf_case_for_kernel(kernel, &request->stored[0].bytes, &it, &refusal))
        kerf_text_printf(&result.summary, "%s", refusal.text);
    else if (drawn)
        kerf_result_from_verdict(kernel, &it, &failure.verdict, &result);
    else
        run_case(executor, kernel, &it, &failure, &result);
    if (result.state == (drawn ? KERF_RESULT_PASSED : KERF_RESULT_FAILED))
        kerf_send_repro(request, target, kernel, &it, &failure, &result);
    else
        kerf_send_result(&result);
}
