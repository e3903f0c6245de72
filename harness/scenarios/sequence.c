/* Several calls, one after another, which show what a kernel carries over from one to the next. */
#include "harness/scenarios/others.h"
#include "harness/scenarios/script.h"

#include <string.h>

static bool generate_sequence(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    static const kerf_schedule_mode modes[] = {KERF_TWICE, KERF_IN_TURN, KERF_REUSED, KERF_REUSED,
                                               KERF_REUSED};
    return kerf_generate_with_others(domain, KERF_PICK(random, modes), random, it);
}

static void play_twice(kerf_script *script)
{
    static uint64_t *first[KERF_MAX_TENSORS];
    const kerf_stage *stage = &kerf_steps[0].stage;
    for (int tensor = 0; tensor < stage->plan.geometry.count; tensor++) {
        const size_t count =
            kerf_is_output(script->it->op, tensor)
                ? (size_t)stage->plan.geometry.elements[tensor] *
                      (size_t)kerf_format_of(stage->plan.geometry.tensors[tensor].dtype)->parts
                : 0;
        first[tensor] = kerf_resize(first[tensor], count + 1, sizeof **first);
        memcpy(first[tensor], stage->results[tensor], count * sizeof **first);
    }
    if (kerf_script_play(script, 0) && script->it->schedule.pool == 1 &&
        !script->runnable->arithmetic.contract.nondeterministic)
        kerf_compare_repeat(script->it->op, stage, (const uint64_t *const *)first,
                            &script->progress->verdict);
}

static void run_sequence(const kerf_runnable *runnable, const kerf_case *it,
                         kerf_progress *progress)
{
    kerf_script *script = kerf_script_begin(runnable, it, progress);
    if (kerf_script_play(script, 0)) {
        progress->suspected = KERF_STATE;
        if (it->schedule.mode == KERF_TWICE)
            play_twice(script);
        for (int index = 1; index < script->count && kerf_script_play(script, index);)
            index++;
    }
    kerf_script_end(script);
}

static bool shrink_sequence(kerf_shrinker *shrinker, kerf_case *it)
{
    return it->schedule.others > 0 && it->schedule.mode != KERF_THREADED &&
           kerf_shrink_others(shrinker, it);
}

const kerf_scenario_info kerf_sequence_scenario = {
    .share = 0.1,
    .cost = 3,
    .generate = generate_sequence,
    .run = run_sequence,
    .shrink = shrink_sequence,
};
