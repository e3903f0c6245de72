#include "harness/case/invalid.h"

#include <stdlib.h>
#include <string.h>

const char *kerf_invalid_subject(const kerf_case *it)
{
    return it->invalid.kind == KERF_BAD_PARAM ? it->op->params[it->invalid.which].name
                                              : it->op->tensors[it->invalid.which].name;
}

/* The first index that the op's constraint does not leave alone, or 0 if the tensor holds none. */
static int64_t index_limit(const kerf_case *it, const kerf_geometry *geometry, int tensor)
{
    const kerf_dtype dtype = it->op->tensors[tensor].dtype;
    if (!it->op->constrain || (dtype != KERF_I64 && dtype != KERF_I32) ||
        !kerf_is_input(it->op, tensor) || geometry->elements[tensor] == 0)
        return 0;
    kerf_args args = kerf_case_args(it);
    args.tensors = geometry->tensors;
    uint64_t *bits = kerf_new((size_t)geometry->elements[tensor], sizeof *bits);
    int64_t limit = 0;
    /* Some element takes each valid index, and none takes one past the limit. */
    for (int64_t step = (int64_t)2 * KERF_MAX_ELEMENTS; step > 0; step /= 2) {
        bool kept = false;
        for (int64_t i = 0; i < geometry->elements[tensor]; i++)
            bits[i] = (uint64_t)(limit + step - 1);
        it->op->constrain(&args, tensor, bits);
        for (int64_t i = 0; i < geometry->elements[tensor]; i++)
            kept |= bits[i] == (uint64_t)(limit + step - 1);
        limit += kept ? step : 0;
    }
    free(bits);
    return limit <= KERF_MAX_ELEMENTS ? limit : 0;
}

/* What the op itself allows, without kerf's limits. Empty if there is nothing to break. Indices may
 * count from the end. */
static kerf_range valid_range(const kerf_case *it, const kerf_geometry *geometry)
{
    const kerf_invalid *invalid = &it->invalid;
    const kerf_range nothing = {1, 0};
    if (invalid->kind == KERF_BAD_SHAPE) {
        const kerf_tensor *tensor = &geometry->tensors[invalid->which];
        const long double size = (long double)tensor->shape[invalid->axis];
        return invalid->axis < tensor->rank ? (kerf_range){size, size} : nothing;
    }
    if (invalid->kind == KERF_BAD_INDEX) {
        const long double limit = (long double)index_limit(it, geometry, invalid->which);
        return invalid->axis <= 1 ? (kerf_range){-limit, limit - 1} : nothing;
    }
    const kerf_param *about = &it->op->params[invalid->which];
    if (about->kind == KERF_CHOICE || about->kind == KERF_RANK ||
        invalid->axis >= kerf_param_axes(it, invalid->which))
        return nothing;
    if (about->range)
        return kerf_range_by_rule(it, invalid->which, invalid->axis);
    return about->kind == KERF_SCALAR ? nothing : (kerf_range){(long double)about->min, INFINITY};
}

static bool breaks_scalar(const kerf_case *it)
{
    return it->invalid.kind == KERF_BAD_PARAM &&
           it->op->params[it->invalid.which].kind == KERF_SCALAR;
}

static bool is_extreme(int64_t number)
{
    return number > KERF_MAX_SIZE || number < -KERF_MAX_SIZE;
}

static bool invalid_value(const kerf_case *it, const kerf_geometry *geometry, kerf_value *value)
{
    const kerf_range range = valid_range(it, geometry);
    const int64_t excess = it->invalid.excess;
    const long double edge = excess > 0 ? range.max : range.min;
    if (range.min > range.max)
        return false;
    if (breaks_scalar(it)) {
        /* Far enough to stay outside in any dtype, and exact in most. */
        const double step = exp2(ceil(log2(fmax(fabs((double)edge), 1))));
        value->real = excess == 0 ? NAN : (double)edge + (excess > 0 ? step : -step);
        return excess == 0 || fabsl(edge) < 1e4;
    }
    if (!is_extreme(excess) && (excess == 0 || fabsl(edge) > 0x1p40L))
        return false;
    value->value = is_extreme(excess) ? excess : (int64_t)edge + excess;
    return value->value < range.min || value->value > range.max;
}

bool kerf_invalid_aim(kerf_case *it, kerf_value value)
{
    kerf_geometry geometry;
    if (!kerf_case_geometry(it, &geometry))
        return false;
    const kerf_range range = valid_range(it, &geometry);
    const long double number = breaks_scalar(it) ? value.real : (long double)value.value;
    if (range.min > range.max || (number >= range.min && number <= range.max))
        return false;
    if (breaks_scalar(it))
        it->invalid.excess = (number > range.max) - (number < range.min);
    else if (is_extreme(value.value))
        it->invalid.excess = value.value;
    else
        it->invalid.excess = (int64_t)(number - (number > range.max ? range.max : range.min));
    return true;
}

static bool same_shapes(const kerf_shape *a, const kerf_shape *b, int count)
{
    for (int tensor = 0; tensor < count; tensor++)
        if (a[tensor].rank != b[tensor].rank ||
            memcmp(a[tensor].size, b[tensor].size, (size_t)a[tensor].rank * sizeof(int64_t)) != 0)
            return false;
    return true;
}

/* An adapter may read a parameter off a tensor, and would then see another valid call. */
static bool some_param_explains(const kerf_case *it, const kerf_shape *broken, int count)
{
    kerf_value params[KERF_MAX_PARAMS];
    kerf_args args = kerf_case_args(it);
    args.params = params;
    for (int param = 0; it->op->params[param].name; param++) {
        const kerf_param_kind kind = it->op->params[param].kind;
        for (int i = 0; kind <= KERF_COUNT && i < 2 * kerf_param_axes(it, param); i++) {
            kerf_shape shapes[KERF_MAX_TENSORS];
            memcpy(params, it->params, sizeof params);
            const int64_t value = params[param].at[i / 2] +=
                i % 2 ? it->invalid.excess : -it->invalid.excess;
            const kerf_range range = kerf_param_range(it, param, i / 2);
            if (value < range.min || value > range.max)
                continue;
            it->op->shape(&args, shapes);
            if (same_shapes(shapes, broken, count))
                return true;
        }
    }
    return false;
}

/* Whether the shapes should follow the broken parameter, as they would for a real caller. A count
 * that is below its range, or stands alone, may be a divisor or an axis, on which a rule would
 * fault. */
static bool shapes_follow(const kerf_case *it, int64_t value)
{
    const kerf_param *about = &it->op->params[it->invalid.which];
    if (about->kind == KERF_SIZE)
        return value >= -KERF_MAX_RANK && value <= KERF_MAX_SIZE;
    return about->kind == KERF_COUNT && about->axes != 0 && it->invalid.excess > 0 &&
           value <= KERF_MAX_COUNT;
}

static bool break_shapes(const kerf_case *it, kerf_invalid_call *broken, kerf_shape *shapes)
{
    const kerf_invalid *invalid = &it->invalid;
    const int64_t value = broken->value.value;
    kerf_args args = kerf_case_args(it);
    if (invalid->kind == KERF_BAD_PARAM && shapes_follow(it, value))
        args.params = broken->params;
    else if (invalid->kind == KERF_BAD_PARAM && it->op->params[invalid->which].kind == KERF_SIZE)
        return false; /* an adapter that reads it off a tensor would see nothing wrong */
    it->op->shape(&args, shapes);
    if (invalid->kind != KERF_BAD_SHAPE)
        return true;
    /* A size of 1 may broadcast, and one of 0 may stand for a tensor that is absent. */
    int64_t *size = &shapes[invalid->which].size[invalid->axis];
    const bool telling = *size > 1 && value > 1 && !is_extreme(invalid->excess);
    *size = value;
    return telling && !some_param_explains(it, shapes, broken->memory.count);
}

/* With nothing to compute, a kernel may return before its checks. */
static bool has_work(const kerf_op *op, const kerf_geometry *geometry)
{
    return geometry->elements[kerf_first_output(op)] > 0;
}

bool kerf_invalid_apply(const kerf_case *it, kerf_invalid_call *broken)
{
    const kerf_invalid *invalid = &it->invalid;
    kerf_shape shapes[KERF_MAX_TENSORS];
    kerf_geometry geometry;
    if (!kerf_case_geometry(it, &broken->memory) ||
        !invalid_value(it, &broken->memory, &broken->value))
        return false;
    if (invalid->kind == KERF_BAD_INDEX && it->op->tensors[invalid->which].dtype == KERF_I32 &&
        (int32_t)broken->value.value != broken->value.value)
        return false;
    memcpy(broken->params, it->params, sizeof broken->params);
    if (invalid->kind == KERF_BAD_PARAM)
        broken->params[invalid->which].at[invalid->axis] = broken->value.value;
    bool works = has_work(it->op, &broken->memory);
    if (!break_shapes(it, broken, shapes))
        return false;
    if (kerf_shapes_geometry(it, shapes, 1, &geometry)) {
        broken->memory = geometry;
        works |= has_work(it->op, &geometry);
    }
    for (int tensor = 0; tensor < broken->memory.count; tensor++) {
        kerf_tensor *shown = &broken->tensors[tensor];
        *shown = broken->memory.tensors[tensor];
        /* A negative size is shown, but no tensor is shown larger than its memory. */
        for (int axis = 0; axis < shown->rank; axis++) {
            if (shapes[tensor].size[axis] > shown->shape[axis])
                return false;
            shown->shape[axis] = shapes[tensor].size[axis];
        }
    }
    return works;
}

bool kerf_invalid_repair(const kerf_domain *domain, kerf_case *it, const kerf_geometry *geometry)
{
    kerf_invalid *invalid = &it->invalid;
    kerf_invalid_call broken;
    if (invalid->kind == KERF_ALL_VALID)
        return true;
    const bool of_param = invalid->kind == KERF_BAD_PARAM;
    if (!((of_param ? domain->checked_params : domain->checked_tensors) >> invalid->which & 1) ||
        (of_param && !domain->params[invalid->which].varies))
        return false;
    const int axes = of_param                          ? kerf_param_axes(it, invalid->which)
                     : invalid->kind == KERF_BAD_SHAPE ? geometry->tensors[invalid->which].rank
                                                       : 2;
    invalid->axis = (int)kerf_clamp(invalid->axis, 0, axes - 1);
    return kerf_invalid_apply(it, &broken);
}
