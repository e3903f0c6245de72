#include "harness/triage/isolate.h"

#include "harness/case/schedule.h"
#include "harness/scenarios/large.h"

enum { GENERATED_EARLIER_CALLS = 24 };

static bool fails_when_warm(kerf_executor *executor, const kerf_runnable *kernel,
                            const kerf_case *it, kerf_case *plainer, kerf_verdict *verdict)
{
    static kerf_case warm;
    kerf_verdict later;
    kerf_case_copy(&warm, it);
    warm.schedule.cold = false;
    kerf_executor_run(executor, kernel, &warm, &later);
    if (later.outcome != KERF_FAILED)
        return false;
    kerf_case_copy(plainer, &warm);
    *verdict = later;
    return true;
}

bool kerf_isolate(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                  kerf_case *ordinary, kerf_verdict *verdict)
{
    static kerf_case trial;
    if (kerf_scenario_of(it) == KERF_ORDINARY)
        return false;
    for (int index = it->schedule.others; index >= 0; index--) {
        kerf_geometry geometry;
        kerf_verdict alone;
        kerf_schedule_call(&kernel->domain, it, index, &trial);
        if (it->huge)
            kerf_cut_down(&kernel->domain, &trial);
        kerf_case_make_ordinary(&trial);
        if (!kerf_repair(&kernel->domain, &trial, &geometry))
            continue;
        if (it->schedule.mode != KERF_ONCE)
            kerf_executor_reset(executor);
        kerf_executor_run(executor, kernel, &trial, &alone);
        if (alone.outcome == KERF_FAILED) {
            kerf_case_copy(ordinary, &trial);
            *verdict = alone;
            return true;
        }
    }
    if (kerf_scenario_of(it) == KERF_TILED) {
        kerf_verdict untiled = {0};
        kerf_case_copy(&trial, it);
        if (kerf_untile(&kernel->domain, &trial))
            kerf_executor_run(executor, kernel, &trial, &untiled);
        if (untiled.outcome == KERF_FAILED) {
            kerf_case_copy(ordinary, &trial);
            *verdict = untiled;
        }
        return untiled.outcome == KERF_FAILED;
    }
    return it->schedule.cold && fails_when_warm(executor, kernel, it, ordinary, verdict);
}

bool kerf_find_earlier_call(kerf_executor *executor, const kerf_runnable *kernel,
                            const kerf_case *recent, int recent_count, kerf_case *it,
                            kerf_verdict *verdict)
{
    static kerf_case trial;
    static kerf_case generated;
    kerf_random random = {0};
    for (int attempt = 0; attempt < 2 * recent_count + GENERATED_EARLIER_CALLS; attempt++) {
        const kerf_case *earlier = attempt / 2 < recent_count ? &recent[attempt / 2] : &generated;
        kerf_geometry geometry;
        kerf_verdict after;
        if (earlier == &generated && !kerf_generate(&kernel->domain, &random, &generated))
            return false;
        kerf_case_copy(&trial, it);
        trial.schedule.mode = KERF_IN_TURN;
        trial.schedule.others = 1;
        trial.schedule.fill = earlier->tensors[0].fill;
        trial.schedule.same_buffers = attempt % 2;
        kerf_schedule_set_other(&trial, 0, earlier);
        if (!kerf_repair(&kernel->domain, &trial, &geometry))
            continue;
        kerf_executor_run(executor, kernel, &trial, &after);
        if (after.outcome == KERF_FAILED &&
            !kerf_isolate(executor, kernel, &trial, &generated, &(kerf_verdict){0})) {
            kerf_case_copy(it, &trial);
            *verdict = after;
            return true;
        }
    }
    return false;
}
