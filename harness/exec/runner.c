#include "harness/exec/runner.h"

#include "harness/case/describe.h"
#include "harness/case/invalid.h"
#include "harness/exec/step.h"
#include "harness/memory/heap.h"
#include "harness/memory/large.h"

#include <stdio.h>
#include <string.h>

/* A cache fills, and a queue is emptied now and then. A leak grows with each of this many calls. */
enum { LEAKING_CALLS = 128, MOST_LEAK_WORK = 1 << 16 };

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
    if (!kerf_domain_of_kernel(kernel, contract, &runnable->domain, error))
        return false;
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++)
        runnable->domain.layouts[tensor].narrow |= !kerf_large_available();
    runnable->arithmetic = kerf_arithmetic_for(kernel->dtype, contract);
    return true;
}

bool kerf_runner_init(kerf_error *error)
{
    for (int bank = 0; bank < KERF_BANKS; bank++)
        if (!kerf_steps[bank].stage.results[0] &&
            !kerf_stage_init(&kerf_steps[bank].stage, bank, error))
            return false;
    return true;
}

/* An element that holds one prefill may have been computed; one that holds two was not. */
static void check_suspect(kerf_step *step, const kerf_suspect *suspect)
{
    const kerf_case *it = step->call.it;
    kerf_progress *progress = step->call.progress;
    const kerf_verdict first = progress->verdict;
    const kerf_canary other = it->canary == KERF_CANARY_NAN ? KERF_CANARY_LARGE : KERF_CANARY_NAN;
    progress->verdict.outcome = KERF_PASSED;
    if (!kerf_step_set(step, step->runnable, it, (kerf_staging){other}, progress))
        return;
    kerf_step_call(step, KERF_WHOLE_CALL);
    if (!kerf_step_collect(step) || !kerf_step_check_status(step))
        return;
    progress->verdict = first;
    if (step->stage.results[suspect->tensor][suspect->scalar] !=
        step->stage.prefill[suspect->tensor])
        return;
    kerf_verdict_fail(&progress->verdict, KERF_UNWRITTEN, it->op->tensors[suspect->tensor].name);
    KERF_SET_STRING(progress->verdict.element, suspect->element);
    if (kerf_same(first.element, suspect->element))
        KERF_SET_STRING(progress->verdict.expected, first.expected);
    KERF_SET_STRING(progress->verdict.got, "nothing");
    progress->verdict.wrong = progress->verdict.far_wrong = first.wrong;
    progress->verdict.map = first.map;
}

/* The broken call lasts until the next is set. */
static bool set_invalid(kerf_step *step, const kerf_runnable *runnable, const kerf_case *it,
                        kerf_progress *progress)
{
    static kerf_invalid_call broken;
    static kerf_case shown;
    const kerf_invalid *invalid = &it->invalid;
    kerf_invalid_apply(it, &broken);
    kerf_case_copy(&shown, it);
    memcpy(shown.params, broken.params, sizeof shown.params);
    if (!kerf_step_set(step, runnable, &shown,
                       (kerf_staging){it->canary, .geometry = &broken.memory}, progress))
        return false;
    if (invalid->kind == KERF_BAD_INDEX)
        kerf_stage_poke(&step->stage, invalid->which,
                        invalid->axis ? broken.memory.elements[invalid->which] - 1 : 0,
                        (uint64_t)broken.value.value);
    for (int tensor = 0; tensor < broken.memory.count; tensor++)
        broken.tensors[tensor].data = step->stage.plan.geometry.tensors[tensor].data;
    step->call.tensors = broken.tensors;
    return true;
}

/* Returns whether the kernel kept more memory than it had before. */
static bool call_once(kerf_step *step, const kerf_runnable *runnable, const kerf_case *it,
                      kerf_progress *progress)
{
    if (it->invalid.kind ? !set_invalid(step, runnable, it, progress)
                         : !kerf_step_set(step, runnable, it, (kerf_staging){it->canary}, progress))
        return false;
    const int64_t live = kerf_heap_live;
    kerf_step_call(step, KERF_WHOLE_CALL);
    return kerf_heap_live > live;
}

static void judge_refusal(kerf_step *step)
{
    kerf_verdict *verdict = &step->call.progress->verdict;
    verdict->trivial = true; /* it says nothing of what the kernel computes */
    if (!kerf_step_collect(step) || step->status == KERF_INVALID)
        return;
    if (step->status == KERF_OK)
        kerf_verdict_fail(verdict, KERF_ACCEPTED_INVALID, "accepts");
    else
        verdict->outcome = KERF_REJECTED;
}

static void check_leak(kerf_step *step, const kerf_case *it, kerf_progress *progress)
{
    const int64_t start = kerf_heap_live;
    for (int calls = 0; calls < LEAKING_CALLS; calls++) {
        const bool grew = call_once(step, step->runnable, it, progress);
        if (!kerf_step_collect(step) || !grew)
            return;
    }
    const int64_t blocks = (kerf_heap_live - start) / LEAKING_CALLS;
    if (blocks < 1)
        return;
    kerf_verdict_fail(&progress->verdict, KERF_LEAK, "leaks memory");
    progress->verdict.error = (double)blocks;
    snprintf(progress->verdict.note, sizeof progress->verdict.note, "on each call (%d block%s)",
             (int)blocks, blocks == 1 ? "" : "s");
}

static void run_once(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress)
{
    kerf_step *step = kerf_steps;
    kerf_suspect suspect = {.tensor = -1};
    const bool grew = call_once(step, runnable, it, progress);
    if (it->invalid.kind)
        judge_refusal(step);
    else
        kerf_step_judge(step, &suspect);
    if (suspect.tensor >= 0)
        check_suspect(step, &suspect);
    if (grew && progress->verdict.outcome == KERF_PASSED &&
        !runnable->arithmetic.contract.own_heap && step->stage.plan.geometry.work <= MOST_LEAK_WORK)
        check_leak(step, it, progress);
}

void kerf_run_case(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress)
{
    progress->verdict.outcome = KERF_PASSED;
    progress->verdict.trivial = false;
    progress->verdict.judged = 0;
    progress->verdict.worst = 0;
    progress->suspected = KERF_MISMATCH;
    if (it->schedule.mode == KERF_ONCE)
        run_once(runnable, it, progress);
    else if (it->schedule.mode == KERF_THREADED)
        kerf_run_threads(runnable, it, progress);
    else
        kerf_run_sequence(runnable, it, progress);
}

void kerf_note_invalid(const kerf_case *it, kerf_verdict *verdict)
{
    kerf_text note = {0};
    kerf_text_printf(&note, "%s%s%s the invalid ", verdict->note, verdict->note[0] ? " " : "",
                     verdict->signature.kind == KERF_ACCEPTED_INVALID ? "" : "on");
    kerf_describe_invalid(it, &note);
    KERF_SET_STRING(verdict->note, note.data + (note.data[0] == ' '));
    kerf_text_free(&note);
}
