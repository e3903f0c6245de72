#include "reference/families/line.h"

#include <string.h>

enum { RANK, SHAPE, KEEP, AXIS = KEEP };
enum { INPUT, OUTPUT };

const kerf_param kerf_reduction_params[] = {
    KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, KERF_KEEP_PARAM, {0}};

const kerf_param kerf_line_params[] = {
    KERF_RANK_PARAM(1), KERF_SHAPE_PARAM, KERF_LINE_AXIS_PARAM, {0}};

int64_t kerf_capped_product(int64_t a, int64_t b)
{
    return kerf_min(kerf_min(a, INT32_MAX) * kerf_min(b, INT32_MAX), INT32_MAX);
}

/* The elements whose indices differ from `index` only on `axes`, which has one bit for each. */
static kerf_line line_through(const kerf_tensor *tensor, const int64_t *index, unsigned axes)
{
    kerf_line line = {.length = 1};
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (axes >> axis & 1) {
            line.extent[line.rank] = tensor->shape[axis];
            line.stride[line.rank++] = stride;
            line.length *= tensor->shape[axis];
        } else {
            line.origin += index[axis] * stride;
        }
        stride *= tensor->shape[axis];
    }
    return line;
}

int64_t kerf_reduction_shape(const kerf_args *args, kerf_shape *shapes)
{
    int64_t terms = 1;
    kerf_same_shape(args, shapes);
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++) {
        if (!args->params[KEEP].at[axis]) {
            terms = kerf_capped_product(terms, shapes[INPUT].size[axis]);
            shapes[OUTPUT].size[axis] = 1;
        }
    }
    return terms;
}

kerf_line kerf_reduced_line(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    unsigned axes = 0;
    for (int axis = 0; axis < p[RANK].value; axis++)
        axes |= p[KEEP].at[axis] ? 0 : 1U << axis;
    return line_through(&reference->args.tensors[INPUT], index, axes);
}

kerf_range kerf_line_axis_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){-args->params[RANK].value, -1};
}

int kerf_line_axis(const kerf_args *args)
{
    return (int)(args->params[RANK].value + args->params[AXIS].value);
}

kerf_line kerf_axis_line(const kerf_reference *reference, int tensor, const int64_t *index)
{
    return line_through(&reference->args.tensors[tensor], index,
                        1U << kerf_line_axis(&reference->args));
}

enum { SLOT_BYTES = KERF_MEMO_REALS * sizeof(kerf_real) };

/* The room for the bytes of a struct from `offset` on, and how many of them it takes. */
static size_t slot_for(const kerf_reference *reference, int64_t key, size_t size, size_t offset,
                       kerf_real **slot, bool *known)
{
    const int64_t slots = (int64_t)((size + SLOT_BYTES - 1) / SLOT_BYTES);
    *slot = kerf_remember(reference, key * slots + (int64_t)(offset / SLOT_BYTES), known);
    return size - offset < SLOT_BYTES ? size - offset : SLOT_BYTES;
}

bool kerf_recall(const kerf_reference *reference, int64_t key, void *data, size_t size)
{
    kerf_real *slot;
    bool known = true;
    for (size_t offset = 0; known && offset < size; offset += SLOT_BYTES)
        slot_for(reference, key, size, offset, &slot, &known);
    for (size_t offset = 0; known && offset < size; offset += SLOT_BYTES) {
        const size_t bytes = slot_for(reference, key, size, offset, &slot, &known);
        memcpy((char *)data + offset, slot, bytes);
    }
    return known;
}

void kerf_keep(const kerf_reference *reference, int64_t key, const void *data, size_t size)
{
    for (size_t offset = 0; offset < size; offset += SLOT_BYTES) {
        kerf_real *slot;
        bool known;
        const size_t bytes = slot_for(reference, key, size, offset, &slot, &known);
        memcpy(slot, (const char *)data + offset, bytes);
    }
}

void kerf_force_sign(const kerf_tensor *tensor, bool negative, uint64_t *bits)
{
    const uint64_t sign = kerf_encode(tensor->dtype, -0.0L);
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--)
        bits[i] = negative ? bits[i] | sign : bits[i] & ~sign;
}
