/* A library through which the Python tests put an outside authority in a kernel's place. The cases,
 * the runner and the oracle are kerf's own. judge.py is its only user. */
#include "tests/authority/authority.h"

#include "harness/call/step.h"
#include "harness/case/contract_file.h"
#include "harness/case/json.h"
#include "harness/generate/generate.h"
#include "harness/scenarios/ladder.h"
#include "harness/scenarios/scenario.h"

typedef struct {
    int64_t judged, trivial;
    kerf_error failure; /* empty if there is none */
    char json[1 << 16]; /* of the case that failed */
    int64_t longest;    /* axis of a case that was not trivial */
} tally;

static kerf_case it;
static kerf_text json;

static kerf_status ask(const kerf_call *call)
{
    authority *compute = kerf_context(call);
    return compute(json.data, call->tensors) ? KERF_OK : KERF_UNSUPPORTED;
}

static bool prepare(kerf_kernel *kernel, const char *contract, authority *compute,
                    kerf_runnable *runnable, kerf_error *error)
{
    kernel->name = "authority";
    kernel->run = ask;
    kernel->context = compute;
    return kerf_steps_init(error) && kerf_contract_apply(contract, "", &kernel->contract, error) &&
           kerf_runnable_init(runnable, kernel, &kernel->contract, error);
}

static bool judge(const kerf_runnable *runnable, tally *result)
{
    static kerf_progress progress;
    kerf_text_clear(&json);
    kerf_case_to_json(&it, &json);
    kerf_run_case(runnable, &it, &progress);
    result->judged += progress.verdict.outcome == KERF_PASSED;
    result->trivial += progress.verdict.outcome == KERF_PASSED && progress.verdict.trivial;
    if (progress.verdict.outcome == KERF_PASSED && !progress.verdict.trivial)
        result->longest = kerf_max(result->longest, progress.verdict.longest);
    if (progress.verdict.outcome != KERF_FAILED)
        return true;
    kerf_text summary = {0};
    kerf_verdict_summary(&progress.verdict, &summary);
    kerf_error_set(&result->failure, "%s (bound %s)", summary.data, progress.verdict.bound);
    KERF_SET_STRING(result->json, json.data);
    kerf_text_free(&summary);
    return false;
}

static bool generate(const kerf_domain *domain, int64_t work, kerf_random *random)
{
    kerf_ladder ladder = {.work_per_second = (double)work, .reached = work};
    return work > 0 ? kerf_ladder_draw(&ladder, domain, 1, random, &it)
                    : kerf_generate(domain, random, &it);
}

/* Generated cases, with every optional parameter varied, but for the `limits` given. With `work`
 * above 0 they come from the ladder, and have at most that many terms. */
void judge_generated(const char *op, const char *dtype, const char *out_dtype, const char *limits,
                     const char *contract, int64_t count, int64_t max_dim, int64_t work,
                     int64_t seed, authority *compute, tally *result)
{
    kerf_kernel kernel = {.op = op,
                          .dtype = kerf_dtype_named(dtype),
                          .out_dtype = kerf_dtype_named(out_dtype),
                          .takes = limits};
    kerf_runnable runnable;
    kerf_error error;
    if (!prepare(&kernel, contract, compute, &runnable, &error)) {
        result->failure = error;
        return;
    }
    for (int param = 0; param < KERF_MAX_PARAMS; param++)
        runnable.domain.params[param].varies = true;
    runnable.domain.max_dim = max_dim;
    kerf_random random = {kerf_hash_string(kerf_hash_string((uint64_t)seed, op), dtype)};
    while (count-- > 0 && generate(&runnable.domain, work, &random) && judge(&runnable, result))
        continue;
}

void judge_given(const char *case_json, const char *contract, authority *compute, tally *result)
{
    kerf_runnable runnable;
    kerf_error error;
    kerf_kernel kernel = {0};
    const bool read = kerf_case_from_json(case_json, &it, &error);
    if (read)
        kernel = (kerf_kernel){.op = it.op->name, .dtype = it.dtype, .out_dtype = it.out_dtype};
    if (read && prepare(&kernel, contract, compute, &runnable, &error))
        judge(&runnable, result);
    else
        result->failure = error;
}
