/* The passes on what makes a case more than one valid call of a usual size. */
#include "harness/triage/minimize.h"

#include "harness/generate/scenario.h"

#include <string.h>

enum { TRIED_IN_TURN = 20 };

static kerf_case candidate;

static kerf_schedule *copy_of(const kerf_case *it)
{
    kerf_case_copy(&candidate, it);
    return &candidate.schedule;
}

static bool minimize_invalid(kerf_probe *probe, kerf_case *it)
{
    const int64_t excess = it->invalid.excess;
    const int64_t sign = excess < 0 ? -1 : 1;
    const int64_t smaller[] = {sign, 2 * sign, 4 * sign, 64 * sign,
                               excess < 0 ? INT32_MIN : INT32_MAX};
    bool changed = false;
    for (size_t i = 0; !changed && i < KERF_COUNT_OF(smaller) &&
                       (excess < 0 ? smaller[i] > excess : smaller[i] < excess);
         i++) {
        copy_of(it);
        candidate.invalid.excess = smaller[i];
        changed = kerf_probe_adopt(probe, it, &candidate);
    }
    for (int axis = 0; axis < it->invalid.axis; axis++) {
        copy_of(it);
        candidate.invalid.axis = axis;
        changed |= kerf_probe_adopt(probe, it, &candidate);
    }
    /* One missing check may let several parameters through to the same instruction. */
    probe->any_tensor = true;
    for (int which = 0; probe->verdict.site != 0 && which < it->invalid.which; which++) {
        for (kerf_anchor anchor = KERF_AT_END; anchor <= KERF_AT_START && which < it->invalid.which;
             anchor++) {
            copy_of(it);
            candidate.invalid.which = which;
            for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
                candidate.tensors[tensor].anchor = anchor;
            changed |= kerf_probe_adopt(probe, it, &candidate);
        }
    }
    probe->any_tensor = false;
    return changed;
}

static bool drop_other(kerf_probe *probe, kerf_case *it, int index)
{
    kerf_schedule *schedule = copy_of(it);
    for (schedule->others--; index < schedule->others; index++) {
        schedule->differs[index] = it->schedule.differs[index + 1];
        memcpy(candidate.other_params[index], it->other_params[index + 1], sizeof it->params);
    }
    return schedule->others > 0 && kerf_probe_adopt(probe, it, &candidate);
}

/* Towards the case's own value, and failing that towards plain. */
static bool minimize_other_param(kerf_probe *probe, kerf_case *it, int index, int param)
{
    const kerf_param *about = &it->op->params[param];
    const int64_t plain = (int64_t)about->plain;
    copy_of(it)->differs[index] &= ~(UINT32_C(1) << param);
    if (kerf_probe_adopt(probe, it, &candidate))
        return true;
    bool changed = false;
    for (int axis = 0; about->kind != KERF_SCALAR && axis < KERF_MAX_RANK; axis++) {
        const int64_t *value = &it->other_params[index][param].at[axis];
        for (int64_t nearer = plain; nearer < *value;
             nearer += nearer < TRIED_IN_TURN ? 1 : nearer / 4) {
            copy_of(it);
            candidate.other_params[index][param].at[axis] = nearer;
            changed |= kerf_probe_adopt(probe, it, &candidate);
        }
    }
    return changed;
}

static bool minimize_others(kerf_probe *probe, kerf_case *it)
{
    bool changed = false;
    for (int index = it->schedule.others - 1; index >= 0; index--)
        changed |= drop_other(probe, it, index);
    for (int index = 0; index < it->schedule.others; index++)
        for (int param = 0; it->op->params[param].name; param++)
            changed |= it->schedule.differs[index] >> param & 1 &&
                       minimize_other_param(probe, it, index, param);
    static const kerf_fill_rule fills[] = {KERF_FILL_RAMP, KERF_FILL_EXACT, KERF_FILL_UNIFORM};
    /* Threads show in each other's results only if their values differ, and a ramp starts at 1. */
    const size_t first = it->schedule.mode == KERF_THREADED ? KERF_COUNT_OF(fills) - 1 : 0;
    for (size_t i = first; i < KERF_COUNT_OF(fills) && fills[i] != it->schedule.fill; i++) {
        copy_of(it)->fill = fills[i];
        if (kerf_probe_adopt(probe, it, &candidate))
            break;
    }
    copy_of(it)->same_buffers = false;
    return kerf_probe_adopt(probe, it, &candidate) || changed;
}

static bool adopt_with_any_pause(kerf_probe *probe, kerf_case *it, const kerf_case *base)
{
    const int tensors = kerf_tensor_count(base->op);
    for (int attempt = 0; attempt < (1 + base->schedule.cold) * tensors; attempt++) {
        const int tensor = attempt % tensors;
        const bool cold = attempt >= tensors;
        kerf_geometry geometry;
        kerf_schedule *schedule = copy_of(base);
        /* Two other calls would run freely beside each other. */
        schedule->others = 1;
        schedule->pause_at = tensor;
        schedule->cold = cold;
        if (kerf_repair(&probe->kernel->domain, &candidate, &geometry) &&
            schedule->pause_at == tensor && kerf_probe_run(probe, &candidate) == KERF_SAME_FAULT) {
            kerf_case_copy(it, &candidate);
            return true;
        }
    }
    return false;
}

/* The plainest case with the same mode, and every size as given. */
static void start_plain(const kerf_probe *probe, const kerf_case *it, int64_t size,
                        kerf_case *plain)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    kerf_domain_start(&probe->kernel->domain, plain);
    for (int i = kerf_list_slots(&probe->kernel->domain, plain, KERF_SIZES, slots) - 1; i >= 0; i--)
        *kerf_slot_in(plain, slots[i]) = size;
    plain->schedule = it->schedule;
    plain->schedule.fill = KERF_FILL_UNIFORM; /* a ramp starts as the case's own ones do */
    memset(plain->schedule.differs, 0, sizeof plain->schedule.differs);
}

bool kerf_try_plainest(kerf_probe *probe, kerf_case *it)
{
    start_plain(probe, it, 1, &candidate);
    return kerf_probe_adopt(probe, it, &candidate);
}

bool kerf_find_pause(kerf_probe *probe, kerf_case *it)
{
    static kerf_case plain;
    if (it->schedule.mode != KERF_THREADED || probe->kernel->arithmetic.contract.own_heap)
        return false;
    /* A pause shows a race only if some loop goes on after it. */
    for (int64_t size = 1; size <= 3; size++) {
        start_plain(probe, it, size, &plain);
        if (adopt_with_any_pause(probe, it, &plain))
            return true;
    }
    memcpy(plain.params, it->params, sizeof it->params);
    return adopt_with_any_pause(probe, it, &plain) || adopt_with_any_pause(probe, it, it);
}

bool kerf_minimize_schedule(kerf_probe *probe, kerf_case *it)
{
    bool changed = it->invalid.kind && minimize_invalid(probe, it);
    if (it->schedule.mode == KERF_THREADED && probe->signature.kind == KERF_STATE) {
        copy_of(it)->mode = KERF_REUSED;
        changed |= kerf_probe_adopt(probe, it, &candidate);
    }
    for (int pool = 1; pool < it->schedule.pool; pool++) {
        copy_of(it)->pool = pool;
        changed |= kerf_probe_adopt(probe, it, &candidate);
    }
    return (it->schedule.others > 0 && minimize_others(probe, it)) || changed;
}

static bool trade_size_for_stride(kerf_probe *probe, kerf_case *it, int tensor, int depth)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    for (int i = kerf_list_slots(&probe->kernel->domain, it, KERF_SIZES, slots) - 1; i >= 0; i--) {
        copy_of(it);
        int64_t *size = kerf_slot_in(&candidate, slots[i]);
        if (*size < 4)
            continue;
        *size = *size / 2 + 1;
        kerf_set_stride(&probe->kernel->domain, &candidate, tensor, depth,
                        2 * it->tensors[tensor].layout.gap[depth] + KERF_MAX_COUNT);
        if (kerf_probe_adopt(probe, it, &candidate))
            return true;
    }
    return false;
}

void kerf_widen_far_strides(kerf_probe *probe, kerf_case *it)
{
    for (int tensor = 0; it->huge && it->op->tensors[tensor].name; tensor++) {
        for (int depth = 0; depth < KERF_MAX_RANK; depth++) {
            if (it->tensors[tensor].layout.gap[depth] <= KERF_MAX_SIZE)
                continue;
            copy_of(it);
            candidate.tensors[tensor].layout.gap[depth] = 0;
            if (kerf_probe_adopt(probe, it, &candidate))
                continue;
            /* Each doubling of the stride halves one size, whichever will do. */
            while (trade_size_for_stride(probe, it, tensor, depth))
                continue;
        }
    }
}
