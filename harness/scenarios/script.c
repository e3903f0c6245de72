#include "harness/scenarios/script.h"

#include "harness/case/schedule.h"
#include "harness/memory/heap.h"

kerf_script *kerf_script_begin(const kerf_runnable *runnable, const kerf_case *it,
                               kerf_progress *progress)
{
    static kerf_script script;
    script.runnable = runnable;
    script.it = it;
    script.progress = progress;
    script.count = it->schedule.others + 1;
    script.instance = NULL;
    script.created = false;
    script.staged = 0;
    for (int index = 0; index < script.count; index++)
        kerf_schedule_call(&runnable->domain, it, index, &script.calls[index]);
    return &script;
}

static kerf_step *set_bank(kerf_script *script, int index, int bank, uint32_t borrowed)
{
    kerf_step *step = &kerf_steps[bank];
    if (!(script->staged >> bank & 1))
        kerf_step_set(step, script->runnable, &script->calls[index],
                      (kerf_staging){script->it->canary, .borrowed = borrowed,
                                     .lender = &kerf_steps[0].stage},
                      script->progress);
    script->staged |= 1U << bank;
    step->call.instance = script->instance;
    return step;
}

kerf_step *kerf_script_set(kerf_script *script, int index)
{
    const int own = script->count - 1;
    if (index == own || script->it->schedule.same_buffers)
        return set_bank(script, index, 0, 0);
    set_bank(script, own, 0, 0);
    return set_bank(script, index, index + 1,
                    kerf_schedule_shared(&script->runnable->domain, script->it));
}

bool kerf_script_judge(kerf_script *script, kerf_step *step)
{
    kerf_suspect unused;
    script->staged &= ~(1U << step->stage.bank);
    return kerf_step_judge(step, &unused);
}

bool kerf_script_play(kerf_script *script, int index)
{
    kerf_step *step = kerf_script_set(script, index);
    if (script->it->schedule.mode == KERF_IN_TURN) {
        kerf_step_call(step, KERF_WHOLE_CALL);
        return kerf_script_judge(script, step);
    }
    kerf_step_enter(step);
    if (!script->created) {
        kerf_step_invoke(step, KERF_CREATE);
        script->created = step->status == KERF_OK;
        script->instance = step->call.instance;
    }
    if (script->created)
        kerf_step_invoke(step, KERF_RUN);
    kerf_step_leave(step);
    return kerf_script_judge(script, step);
}

bool kerf_script_renew(kerf_script *script)
{
    if (!script->runnable->kernel->create)
        return true;
    kerf_step *step = kerf_script_set(script, 0);
    kerf_step_enter(step);
    if (script->created)
        kerf_step_invoke(step, KERF_DESTROY);
    kerf_step_invoke(step, KERF_CREATE);
    kerf_step_leave(step);
    script->created = step->status == KERF_OK;
    script->instance = step->call.instance;
    return kerf_step_check_status(step);
}

void kerf_script_end(kerf_script *script)
{
    kerf_verdict *verdict = &script->progress->verdict;
    kerf_location damage;
    for (int bank = 0; bank < KERF_BANKS; bank++)
        if (script->staged >> bank & 1)
            kerf_stage_collect(&kerf_steps[bank].stage, kerf_steps[bank].call.it, false, &damage);
    /* After any other failure the process is not used again. */
    if (!script->created ||
        (verdict->outcome == KERF_FAILED && !kerf_is_value_kind(verdict->signature.kind)))
        return;
    kerf_steps[0].call.instance = script->instance;
    kerf_step_call(kerf_steps, KERF_DESTROY);
    if (!kerf_heap_intact(&damage))
        kerf_verdict_fail_at(verdict, KERF_OVERWRITE, &damage);
}
