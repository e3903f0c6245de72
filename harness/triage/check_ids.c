#include "harness/triage/check_ids.h"

#include "base/random.h"
#include "harness/triage/classes.h"

/* Below this, a size may be needed only to reach a value that shows the fault. */
enum { SURE_THRESHOLD = 64 };

static bool needs_stride(const kerf_trigger *trigger, const kerf_case *smallest)
{
    for (int tensor = 0; smallest->op->tensors[tensor].name; tensor++)
        if (!(trigger->layouts[tensor] >> KERF_DENSE & 1) ||
            kerf_layout_is_permuted(&smallest->tensors[tensor].layout))
            return true;
    return false;
}

kerf_signature kerf_check_signature(const kerf_trigger *trigger, const kerf_case *smallest,
                                    const kerf_signature *signature)
{
    const bool stray = kerf_is_bounds_kind(signature->kind) ||
                       (signature->kind == KERF_MISMATCH && needs_stride(trigger, smallest));
    return stray && trigger->scenario == KERF_ORDINARY ? (kerf_signature){KERF_OVERREAD}
                                                       : *signature;
}

/* 0 if it says nothing that is sure. */
static uint64_t hash_condition(const kerf_condition *condition, bool any_values)
{
    /* In a long sum, the values decide at just which sizes an error passes the tolerance. */
    if (!any_values && condition->form != KERF_AMONG && condition->min >= SURE_THRESHOLD)
        return 1;
    if (condition->form == KERF_AT_LEAST)
        return any_values;
    if (condition->form == KERF_PERIODIC)
        return kerf_hash_number(2, (uint64_t)condition->period);
    return condition->form == KERF_BETWEEN ? kerf_hash_number(3, (uint64_t)condition->min) : 0;
}

uint64_t kerf_check_hash(uint64_t hash, const kerf_trigger *trigger, const kerf_case *smallest,
                         kerf_kind kind)
{
    const kerf_op *op = smallest->op;
    bool all_ones = true;
    bool ordinary = true;
    bool special = false;
    bool placed = false;
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const kerf_tensor_spec *spec = &smallest->tensors[tensor];
        const unsigned values = trigger->values[tensor];
        all_ones &= spec->fill == KERF_FILL_ONES && !values;
        ordinary &= !values;
        special |= values && !(values & ~(1U << KERF_NAN | 1U << KERF_INFINITE));
        placed |= spec->offset != 0 || spec->anchor > KERF_AT_START;
    }
    if (needs_stride(trigger, smallest))
        return kerf_hash_string(hash, "strides");
    hash = kerf_hash_number(hash, 2U * special + (placed && kind != KERF_OVERREAD));
    for (int param = 0; op->params[param].name; param++) {
        const kerf_param_kind sort = op->params[param].kind;
        const kerf_condition *condition = &trigger->integers[param][0];
        uint64_t sure = 0;
        /* With a measured tolerance, chance decides at which sizes and choices it first shows. */
        if (kerf_is_judged_by_adapter(op) && kind == KERF_MISMATCH && !all_ones)
            sure = sort == KERF_CHOICE ? condition->form != KERF_ANY && !(condition->members & 1)
                                       : sort == KERF_SIZE && condition->form == KERF_PERIODIC;
        else if (sort == KERF_CHOICE && condition->form != KERF_ANY && ordinary)
            sure = 1 + (uint64_t)smallest->params[param].value;
        else if (sort == KERF_SCALAR)
            sure = trigger->needed[param] && smallest->params[param].real == 0;
        else if (sort == KERF_SIZE && (ordinary || kind != KERF_MISMATCH))
            sure = hash_condition(condition, all_ones || kind != KERF_MISMATCH);
        if (sure)
            hash = kerf_hash_number(kerf_hash_string(hash, op->params[param].name), sure);
    }
    return hash;
}
