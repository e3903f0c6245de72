#include "harness/worker/runner.h"

#include "harness/memory/stage.h"
#include "harness/oracle/compare.h"
#include "harness/oracle/fp_mode.h"
#include "harness/worker/call.h"
#include "reference/memo.h"

#include <fenv.h>
#include <string.h>

static kerf_stage stage;
static kerf_memo memo;

bool kerf_runnable_init(kerf_runnable *runnable, const kerf_kernel *kernel,
                        const kerf_contract *contract, kerf_error *error)
{
    if (!kernel->name || !kernel->name[0] || strlen(kernel->name) >= KERF_NAME_SIZE ||
        strpbrk(kernel->name, " \t\n") || !kernel->run)
        return kerf_fail(error,
                         "it needs a run function, and a name of under %d bytes without "
                         "spaces",
                         KERF_NAME_SIZE);
    if (contract->overread_bytes > KERF_MAX_CONTRACT_BYTES ||
        contract->alignment > KERF_MAX_CONTRACT_BYTES ||
        (contract->alignment & (contract->alignment - 1)) != 0)
        return kerf_fail(error,
                         "contract: overread_bytes and alignment must be at most %d, and "
                         "alignment a power of two",
                         KERF_MAX_CONTRACT_BYTES);
    runnable->kernel = kernel;
    if (!kerf_domain_of_kernel(kernel, &runnable->domain, error))
        return false;
    runnable->arithmetic = kerf_arithmetic_for(kernel->dtype, contract);
    return true;
}

bool kerf_runner_init(kerf_error *error)
{
    return stage.bits[0] || kerf_stage_init(&stage, error);
}

/* Runs the kernel and checks all but the values. False if that settles the verdict. */
static bool call_kernel(const kerf_runnable *runnable, const kerf_case *it, kerf_canary canary,
                        kerf_progress *progress)
{
    kerf_verdict *verdict = &progress->verdict;
    kerf_stage_set(&stage, it, canary, &runnable->arithmetic.contract);
    kerf_call call = {runnable->kernel, it, stage.geometry.tensors, progress};
    verdict->elements = stage.geometry.total_elements;
    progress->work = stage.geometry.work;
    progress->calls++;
    progress->extra_seconds = 0;

    const kerf_fp_mode mode = kerf_fp_mode_now();
    progress->phase = KERF_IN_KERNEL;
    const kerf_kernel *kernel = runnable->kernel;
    kerf_status status = kernel->create ? kernel->create(&call, &call.instance) : KERF_OK;
    const bool created = status == KERF_OK;
    if (created)
        status = kernel->run(&call);
    if (created && kernel->destroy)
        kernel->destroy(call.instance);
    progress->phase = KERF_OUTSIDE_KERNEL;
    const char *changed = kerf_fp_mode_change(mode, kerf_fp_mode_now());
    if (changed)
        fesetenv(FE_DFL_ENV);

    kerf_location damage;
    if (!kerf_stage_collect(&stage, it, &damage))
        kerf_verdict_fail_at(
            verdict, damage.side == KERF_INSIDE ? KERF_INPUT_MODIFIED : KERF_OVERWRITE, &damage);
    else if (changed)
        kerf_verdict_fail(verdict, KERF_FP_ENV, changed);
    else if (status != KERF_OK && verdict->outcome == KERF_PASSED)
        verdict->outcome = KERF_REJECTED;
    return verdict->outcome == KERF_PASSED;
}

/* An element that holds one prefill may have been computed; one that holds two was not. */
static void check_suspect(const kerf_runnable *runnable, const kerf_case *it,
                          const kerf_suspect *suspect, kerf_progress *progress)
{
    const kerf_verdict first = progress->verdict;
    const kerf_canary other = it->canary == KERF_CANARY_NAN ? KERF_CANARY_LARGE : KERF_CANARY_NAN;
    progress->verdict.outcome = KERF_PASSED;
    if (!call_kernel(runnable, it, other, progress))
        return;
    progress->verdict = first;
    if (stage.results[suspect->tensor][suspect->scalar] != stage.prefill[suspect->tensor])
        return;
    kerf_verdict_fail(&progress->verdict, KERF_UNWRITTEN, it->op->tensors[suspect->tensor].name);
    KERF_SET_STRING(progress->verdict.element, suspect->element);
    if (kerf_same(first.element, suspect->element))
        KERF_SET_STRING(progress->verdict.expected, first.expected);
    KERF_SET_STRING(progress->verdict.got, "nothing");
    progress->verdict.wrong = first.wrong;
}

void kerf_run_case(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress)
{
    progress->verdict.outcome = KERF_PASSED;
    progress->verdict.trivial = false;
    progress->verdict.worst = 0;
    if (!call_kernel(runnable, it, it->canary, progress))
        return;
    kerf_reference reference = {.args = kerf_case_args(it),
                                .arithmetic = runnable->arithmetic,
                                .values = (const double *const *)stage.values,
                                .bits = (const uint64_t *const *)stage.bits,
                                .memo = &memo};
    reference.args.tensors = stage.geometry.tensors;
    kerf_memo_forget(&memo);
    kerf_suspect suspect;
    kerf_compare(&reference, (const uint64_t *const *)stage.results, stage.prefill,
                 &progress->verdict, &suspect);
    if (suspect.tensor >= 0)
        check_suspect(runnable, it, &suspect, progress);
}
