/* One invalid argument, which the kernel has promised to refuse. */
#include "harness/case/invalid.h"
#include "harness/call/step.h"
#include "harness/case/describe.h"
#include "harness/scenarios/scenario.h"

#include <string.h>

static bool validates(const kerf_domain *domain)
{
    return domain->checked_params || domain->checked_tensors;
}

static int64_t draw_excess(kerf_random *random)
{
    static const int64_t limits[] = {INT32_MAX,        INT32_MAX / 2 + 1, UINT32_MAX,
                                     INT64_C(1) << 32, INT64_MAX / 2 + 1, INT64_MAX};
    const int64_t draw = kerf_below(random, 8);
    const int64_t size = draw < 4   ? 1
                         : draw < 6 ? kerf_between(random, 2, kerf_one_in(random, 2) ? 4 : 300)
                                    : KERF_PICK(random, limits);
    if (kerf_one_in(random, 16))
        return 0;
    return kerf_one_in(random, 2) ? size : -size - (draw >= 6 && kerf_one_in(random, 2));
}

static bool generate_invalid(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    kerf_geometry geometry;
    if (!kerf_generate_at(domain, kerf_modest_scale(random), random, it))
        return false;
    /* Ranges are narrowest, and checks likeliest to be missing, beside an empty axis. */
    const int sizes = kerf_list_slots(domain, it, KERF_SIZES, slots);
    if (sizes > 0 && kerf_one_in(random, 6))
        *kerf_slot_in(it, slots[kerf_below(random, sizes)]) = 0;
    for (int tries = 0; tries < 8; tries++) {
        const kerf_invalid_kind kind =
            kerf_one_in(random, 2)
                ? KERF_BAD_PARAM
                : (kerf_invalid_kind)kerf_between(random, KERF_BAD_SHAPE, KERF_BAD_INDEX);
        const int count =
            kind == KERF_BAD_PARAM ? kerf_param_count(it->op) : kerf_tensor_count(it->op);
        it->invalid.kind = kind;
        it->invalid.which = (int)kerf_below(random, count);
        it->invalid.axis = (int)kerf_below(random, kerf_one_in(random, 2) ? 2 : KERF_MAX_RANK);
        it->invalid.excess = draw_excess(random);
        if (kerf_repair(domain, it, &geometry))
            return true;
    }
    return false;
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

static void run_invalid(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress)
{
    kerf_run_single((kerf_single_call){set_invalid, judge_refusal}, runnable, it, progress);
}

static void interpret_invalid(const kerf_runnable *runnable, const kerf_case *it,
                              kerf_verdict *verdict)
{
    if (verdict->signature.kind == KERF_ABORT && runnable->arithmetic.contract.aborts_on_invalid) {
        verdict->outcome = KERF_PASSED;
        return;
    }
    kerf_text note = {0};
    kerf_text_printf(&note, "%s%s%s the invalid ", verdict->note, verdict->note[0] ? " " : "",
                     verdict->signature.kind == KERF_ACCEPTED_INVALID ? "" : "on");
    kerf_describe_invalid(it, &note);
    KERF_SET_STRING(verdict->note, note.data + (note.data[0] == ' '));
    kerf_text_free(&note);
}

static bool shrink_invalid(kerf_shrinker *shrinker, kerf_case *it)
{
    if (!it->invalid.kind)
        return false;
    const int64_t excess = it->invalid.excess;
    const int64_t sign = excess < 0 ? -1 : 1;
    const int64_t smaller[] = {sign, 2 * sign, 4 * sign, 64 * sign,
                               excess < 0 ? INT32_MIN : INT32_MAX};
    bool changed = false;
    for (size_t i = 0; !changed && i < KERF_COUNT_OF(smaller) &&
                       (excess < 0 ? smaller[i] > excess : smaller[i] < excess);
         i++) {
        kerf_copy(shrinker, it);
        shrinker->candidate.invalid.excess = smaller[i];
        changed = kerf_adopt(shrinker, it);
    }
    for (int axis = 0; axis < it->invalid.axis; axis++) {
        kerf_copy(shrinker, it);
        shrinker->candidate.invalid.axis = axis;
        changed |= kerf_adopt(shrinker, it);
    }
    /* One missing check may let several parameters through to the same instruction. */
    shrinker->any_tensor = true;
    for (int which = 0; shrinker->verdict->site != 0 && which < it->invalid.which; which++) {
        for (kerf_anchor anchor = KERF_AT_END; anchor <= KERF_AT_START && which < it->invalid.which;
             anchor++) {
            kerf_copy(shrinker, it);
            shrinker->candidate.invalid.which = which;
            for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
                shrinker->candidate.tensors[tensor].anchor = anchor;
            changed |= kerf_adopt(shrinker, it);
        }
    }
    shrinker->any_tensor = false;
    return changed;
}

const kerf_scenario_info kerf_invalid_scenario = {
    .share = 0.12,
    .cost = 1,
    .applies = validates,
    .generate = generate_invalid,
    .run = run_invalid,
    .interpret = interpret_invalid,
    .shrink = shrink_invalid,
};
