/* The uses of a measured trigger. */
#include "harness/triage/trigger.h"

#include "harness/base/random.h"
#include "harness/case/describe.h"
#include "harness/triage/classes.h"

#include <stdlib.h>

enum { ALL_VALUES = (1 << KERF_VALUE_CLASSES) - 1, ALL_LAYOUTS = (1 << KERF_LAYOUT_CLASSES) - 1 };

static kerf_value_class scalar_class(const kerf_case *it, int param)
{
    return kerf_class_of(kerf_scalar_param_dtype(it), it->params[param].real);
}

/* A case of higher rank is matched by its last axes. */
static bool param_matches(const kerf_trigger *trigger, const kerf_case *it, int param)
{
    if (it->op->params[param].kind == KERF_SCALAR)
        return trigger->scalars[param] >> scalar_class(it, param) & 1;
    const int extra = kerf_param_axes(it, param) - trigger->axes[param];
    for (int axis = 0; extra >= 0 && axis < trigger->axes[param]; axis++)
        if (!kerf_condition_holds(&trigger->integers[param][axis],
                                  it->params[param].at[extra + axis]))
            return false;
    return extra >= 0;
}

bool kerf_trigger_matches(const kerf_trigger *trigger, const kerf_case *it)
{
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        if (!(trigger->layouts[tensor] >> kerf_layout_class_of(&it->tensors[tensor].layout) & 1))
            return false;
    for (int param = 0; it->op->params[param].name; param++)
        if (!param_matches(trigger, it, param))
            return false;
    kerf_geometry geometry;
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        if (trigger->values[tensor] && kerf_case_geometry(it, &geometry) &&
            !(trigger->values[tensor] & kerf_classes_in(it, &geometry, tensor)))
            return false;
    return true;
}

static uint64_t mix(uint64_t hash, const char *name, uint64_t class)
{
    return kerf_hash_number(kerf_hash_string(hash, name), class);
}

/* A threshold moves with a library's blocking, so its value stays out. Axes are mixed in without
 * their order, since a fault on one is mostly on the others too. */
static uint64_t hash_integers(const kerf_trigger *trigger, const kerf_case *it, int param)
{
    const kerf_param *about = &it->op->params[param];
    uint64_t hash = 0;
    for (int axis = 0; axis < trigger->axes[param]; axis++) {
        const kerf_condition *condition = &trigger->integers[param][axis];
        const int64_t value = it->params[param].at[axis];
        if (value == (int64_t)about->plain || condition->form == KERF_ANY)
            continue;
        const bool threshold =
            condition->form == KERF_AT_LEAST || (about->kind == KERF_COUNT && value != 0);
        hash |= kerf_hash_number(1, threshold ? UINT64_MAX : (uint64_t)value);
    }
    return hash;
}

uint64_t kerf_trigger_hash(uint64_t hash, const kerf_trigger *trigger, const kerf_case *smallest)
{
    const kerf_op *op = smallest->op;
    for (int param = 0; op->params[param].name; param++) {
        const kerf_param *about = &op->params[param];
        const bool scalar = about->kind == KERF_SCALAR;
        const uint64_t integers = scalar ? 0 : hash_integers(trigger, smallest, param);
        if (integers != 0)
            hash = mix(hash, about->name, integers);
        if (scalar && smallest->params[param].real != about->plain &&
            trigger->scalars[param] != ALL_VALUES)
            hash = mix(hash, about->name, scalar_class(smallest, param));
    }
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const kerf_tensor_spec *spec = &smallest->tensors[tensor];
        const char *name = op->tensors[tensor].name;
        const unsigned exotic = trigger->values[tensor] >> KERF_ZERO << KERF_ZERO;
        if (!(trigger->layouts[tensor] >> KERF_DENSE & 1))
            hash = mix(hash, name, kerf_layout_class_of(&spec->layout));
        if (exotic != 0)
            hash = mix(hash, name, 16 + (uint64_t)__builtin_ctz(exotic));
        if (spec->offset != 0 || spec->anchor > KERF_AT_START)
            hash = mix(hash, name, 32 + spec->anchor);
    }
    return hash;
}

/* "x = a|b", or "x != c" where that is shorter. */
static void describe_set(const char *name, const char *verb, const char *const *members, int count,
                         uint64_t set, kerf_text *needs)
{
    const bool negated = 2 * __builtin_popcountll(set) > count && kerf_same(verb, "=");
    const char *separator = "";
    kerf_text_item(needs, ", ", "%s %s ", name, negated ? "!=" : verb);
    for (int i = 0; i < count; i++) {
        if ((set >> i & 1) != negated) {
            kerf_text_printf(needs, "%s%s", separator, members[i]);
            separator = "|";
        }
    }
}

/* Returns whether the fault needs anything of it. */
static bool describe_param(const kerf_trigger *trigger, const kerf_param *about, int param,
                           kerf_text *needs)
{
    if (about->kind == KERF_SCALAR) {
        if (trigger->scalars[param] != ALL_VALUES)
            describe_set(about->name, "=", kerf_value_class_names, KERF_VALUE_CLASSES,
                         trigger->scalars[param], needs);
        return trigger->scalars[param] != ALL_VALUES;
    }
    const size_t before = needs->size;
    for (int axis = 0; axis < trigger->axes[param]; axis++) {
        const kerf_condition *condition = &trigger->integers[param][axis];
        if (condition->form == KERF_ANY)
            continue;
        const char *sign = about->plain < 0 ? "-" : "";
        char *name = about->axes ? kerf_format_string("%s%s[%d]", sign, about->name, axis)
                                 : kerf_format_string("%s%s", sign, about->name);
        if (about->kind == KERF_CHOICE) {
            describe_set(name, "=", about->choices, (int)condition->max + 1, condition->members,
                         needs);
        } else {
            kerf_text_item(needs, ", ", "%s", "");
            kerf_condition_describe(condition, name, needs);
        }
        free(name);
    }
    return needs->size != before;
}

void kerf_trigger_describe(const kerf_trigger *trigger, const kerf_domain *domain,
                           const kerf_case *smallest, kerf_text *needs, kerf_text *ignores)
{
    const kerf_op *op = smallest->op;
    for (int param = 0; op->params[param].name; param++)
        if (domain->params[param].varies && op->params[param].kind != KERF_RANK &&
            !describe_param(trigger, &op->params[param], param, needs))
            kerf_text_item(ignores, ", ", "%s", op->params[param].name);
    bool strides_vary = false;
    bool strides = false;
    bool values = false;
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const char *name = op->tensors[tensor].name;
        const kerf_tensor_spec *spec = &smallest->tensors[tensor];
        const kerf_layout_domain *may = &domain->layouts[tensor];
        const unsigned possible = 1U << KERF_DENSE | (unsigned)(may->gaps != 0) << KERF_GAPPED |
                                  (unsigned)may->reversed << KERF_REVERSED |
                                  (unsigned)may->broadcast << KERF_BROADCAST;
        if (trigger->layouts[tensor] != ALL_LAYOUTS)
            describe_set(name, "is", kerf_layout_class_names, KERF_LAYOUT_CLASSES,
                         trigger->layouts[tensor] & possible, needs);
        if (trigger->values[tensor])
            describe_set(name, "holds", kerf_value_class_names, KERF_VALUE_CLASSES,
                         trigger->values[tensor], needs);
        if (spec->anchor > KERF_AT_START)
            kerf_text_item(needs, ", ", "%s lies %s", name, kerf_anchor_names[spec->anchor]);
        else if (spec->offset != 0)
            kerf_text_item(needs, ", ", "%s is unaligned", name);
        strides_vary |= possible != 1U << KERF_DENSE;
        strides |= trigger->layouts[tensor] != ALL_LAYOUTS;
        values |= trigger->values[tensor] != 0;
    }
    if (strides_vary && !strides)
        kerf_text_item(ignores, ", ", "strides");
    if (!values)
        kerf_text_item(ignores, ", ", "special values");
}
