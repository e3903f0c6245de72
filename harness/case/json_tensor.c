/* Reading one tensor of a case's JSON. */
#include "harness/case/json_fields.h"

#include "harness/case/describe.h"

#include <inttypes.h>
#include <stdlib.h>

static bool check_shape(const cJSON *json, const kerf_tensor *view, kerf_error *error)
{
    int64_t shape[KERF_MAX_RANK];
    bool same = kerf_json_ints(json, view->rank, shape, error);
    for (int axis = 0; same && axis < view->rank; axis++)
        same = shape[axis] == view->shape[axis];
    if (same)
        return true;
    kerf_text expected = {0};
    kerf_describe_ints(view->shape, view->rank, &expected);
    kerf_error_set(error, "the params give %s; correct the shape, or leave it out", expected.data);
    kerf_text_free(&expected);
    return false;
}

static bool read_order(const cJSON *json, int rank, uint8_t *order, kerf_error *error)
{
    int64_t axes[KERF_MAX_RANK];
    if (!kerf_json_ints(json, rank, axes, error))
        return false;
    unsigned seen = 0;
    for (int i = 0; i < rank; i++) {
        if (axes[i] < 0 || axes[i] >= rank || seen >> axes[i] & 1)
            return kerf_fail(error, "must name each of the axes 0..%d once", rank - 1);
        seen |= 1U << axes[i];
        order[i] = (uint8_t)axes[i];
    }
    return true;
}

/* A stable sort by falling stride, which leaves broadcast axes where they are. */
static void infer_order(const int64_t *strides, int rank, uint8_t *order)
{
    for (int pass = 0; pass < rank; pass++) {
        for (int i = 0, previous = -1; i < rank; i++) {
            if (strides[order[i]] == 0)
                continue;
            if (previous >= 0 && llabs(strides[order[previous]]) < llabs(strides[order[i]])) {
                const uint8_t axis = order[i];
                order[i] = order[previous];
                order[previous] = axis;
            }
            previous = i;
        }
    }
}

static bool strides_to_layout(const int64_t *strides, const kerf_tensor *view, const uint8_t *order,
                              int64_t widest, kerf_layout *layout, kerf_error *error)
{
    int64_t dense = 1;
    for (int depth = 0; depth < view->rank; depth++) {
        const int axis = order[view->rank - 1 - depth];
        const int64_t stride = llabs(strides[axis]);
        if (stride == 0) {
            layout->broadcast |= (uint8_t)(1 << depth);
            continue;
        }
        if (stride < dense || stride - dense > widest)
            return kerf_fail(error,
                             "the stride of axis %d must be 0, or in %" PRId64 "..%" PRId64
                             " with either sign",
                             axis, dense, dense + widest);
        if ((double)stride * (double)view->shape[axis] > 4 * (double)KERF_MAX_HUGE)
            return kerf_fail(error, "axis %d spans too many elements", axis);
        layout->gap[depth] = stride - dense;
        layout->reversed |= (uint8_t)((strides[axis] < 0) << depth);
        dense = stride * kerf_max(view->shape[axis], 1);
    }
    return true;
}

static bool read_layout(const cJSON *json, const kerf_geometry *dense, int tensor, bool huge,
                        kerf_layout *layout, kerf_error *error)
{
    const kerf_tensor *view = &dense->tensors[tensor];
    const cJSON *order = kerf_json_field(json, "order");
    const cJSON *given = kerf_json_field(json, "strides");
    const bool by_op = dense->ordered_by_op[tensor];
    if (order && by_op)
        return kerf_fail(error, "order: the params set it; leave it out");
    if (order && !read_order(order, view->rank, layout->order, error))
        return kerf_fail_in(error, "order");
    if (!given)
        return true;
    int64_t strides[KERF_MAX_RANK];
    if (!kerf_json_ints(given, view->rank, strides, error))
        return kerf_fail_in(error, "strides");
    for (int axis = 0; axis < view->rank; axis++)
        strides[axis] = kerf_max(strides[axis], -INT64_MAX);
    if (!order && !by_op)
        infer_order(strides, view->rank, layout->order);
    return strides_to_layout(strides, view, by_op ? dense->order[tensor] : layout->order,
                             huge ? KERF_MAX_HUGE : KERF_MAX_SIZE, layout, error) ||
           kerf_fail_in(error, "strides");
}

static bool read_placement(const cJSON *json, kerf_dtype dtype, kerf_tensor_spec *spec,
                           kerf_error *error)
{
    const cJSON *place = kerf_json_field(json, "place");
    const cJSON *offset = kerf_json_field(json, "offset");
    const int64_t scalar = (int64_t)kerf_format_of(kerf_format_of(dtype)->scalar)->size;
    int anchor = KERF_AT_END;
    int64_t bytes = 0;
    if (place && !kerf_json_choice(place, kerf_anchor_names, &anchor, error))
        return kerf_fail_in(error, "place");
    if (offset && (!kerf_json_int(offset, &bytes, error) || bytes < 0 || bytes > KERF_MAX_OFFSET ||
                   bytes % scalar != 0))
        return kerf_fail(error, "offset: must be a multiple of %" PRId64 " in 0..%d", scalar,
                         KERF_MAX_OFFSET);
    spec->anchor = (kerf_anchor)anchor;
    spec->offset = (int32_t)bytes;
    return true;
}

static bool read_fill(const cJSON *json, kerf_dtype dtype, kerf_tensor_spec *spec,
                      kerf_error *error)
{
    const cJSON *fill = kerf_json_field(json, "fill");
    const cJSON *seed = kerf_json_field(json, "seed");
    const cJSON *value = kerf_json_field(json, "value");
    int rule = value ? KERF_FILL_CONSTANT : KERF_FILL_ONES;
    if (fill && !kerf_json_choice(fill, kerf_fill_names, &rule, error))
        return kerf_fail_in(error, "fill");
    spec->fill = (kerf_fill_rule)rule;
    if ((rule == KERF_FILL_CONSTANT) != (value != NULL))
        return kerf_fail(error, "value: the fill \"constant\" needs one, and no other takes one");
    if (seed && rule <= KERF_FILL_CONSTANT)
        return kerf_fail(error, "seed: the fill \"%s\" takes none", kerf_fill_names[rule]);
    if (value && !kerf_json_scalar(value, dtype, &spec->seed, error))
        return kerf_fail_in(error, "value");
    return !seed || kerf_json_scalar(seed, KERF_I64, &spec->seed, error) ||
           kerf_fail_in(error, "seed");
}

/* "values" lists every scalar; "except" maps positions to scalars. */
static bool read_scalars(const cJSON *list, const kerf_geometry *dense, int tensor, kerf_case *it,
                         kerf_error *error)
{
    const kerf_dtype dtype = dense->tensors[tensor].dtype;
    const int64_t count = dense->elements[tensor] * kerf_format_of(dtype)->parts;
    const bool whole = kerf_same(list->string, "values");
    if (whole && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != count))
        return kerf_fail(error, "must be a flat list of %" PRId64 " numbers", count);
    if (!whole && !cJSON_IsObject(list))
        return kerf_fail(error, "must map positions to values, as in {\"3\": \"nan\"}");
    int64_t position = 0;
    for (const cJSON *item = list->child; item; item = item->next, position++) {
        uint64_t bits;
        if (!whole &&
            (!kerf_parse_int(item->string, &position) || position < 0 || position >= count))
            return kerf_fail(error, "'%.40s' is not a position in 0..%" PRId64, item->string,
                             count - 1);
        if (!kerf_json_scalar(item, dtype, &bits, error))
            return kerf_fail_in(error, "item %" PRId64, position);
        if (!kerf_case_patch(it, tensor, position, bits))
            return kerf_fail(error, "a case holds at most %d explicit values; use a fill rule",
                             KERF_MAX_PATCHES);
    }
    return true;
}

bool kerf_json_tensor(const cJSON *json, const kerf_geometry *dense, int tensor, kerf_case *it,
                      kerf_error *error)
{
    static const char *const output_keys[] = {"shape", "strides", "order", "place", "offset", NULL};
    static const char *const input_keys[] = {"shape",  "strides", "order", "place",
                                             "offset", "fill",    "seed",  "value",
                                             "values", "except",  NULL};
    kerf_tensor_spec *spec = &it->tensors[tensor];
    const kerf_tensor *view = &dense->tensors[tensor];
    if (!kerf_json_keys(json, "field", kerf_is_input(it->op, tensor) ? input_keys : output_keys,
                        error))
        return false;
    const cJSON *shape = kerf_json_field(json, "shape");
    const cJSON *values = kerf_json_field(json, "values");
    const cJSON *except = kerf_json_field(json, "except");
    if (shape && !check_shape(shape, view, error))
        return kerf_fail_in(error, "shape");
    if ((values || except) && dense->tiled >> tensor & 1)
        return kerf_fail(error, "a tensor this large takes no explicit values; use a fill rule");
    if (values && !read_scalars(values, dense, tensor, it, error))
        return kerf_fail_in(error, "values");
    if (except && !read_scalars(except, dense, tensor, it, error))
        return kerf_fail_in(error, "except");
    return read_layout(json, dense, tensor, it->huge, &spec->layout, error) &&
           read_placement(json, view->dtype, spec, error) &&
           read_fill(json, view->dtype, spec, error);
}
