/* From parameters and layouts to shapes and strides, with every product checked. */
#include "harness/case/case.h"

static void set_order(const kerf_layout *layout, const kerf_shape *shape, uint8_t *order)
{
    int placed = 0;
    for (int i = 0; i < KERF_MAX_RANK; i++) {
        const uint8_t axis =
            shape->column_major ? (uint8_t)(KERF_MAX_RANK - 1 - i) : layout->order[i];
        if (axis < shape->rank)
            order[placed++] = axis;
    }
}

static bool lay_out(const kerf_layout *layout, int index, kerf_geometry *geometry)
{
    kerf_tensor *tensor = &geometry->tensors[index];
    const int64_t most = KERF_MAX_SPAN / (int64_t)kerf_format_of(tensor->dtype)->size;
    int64_t dense = 1;
    int64_t positions = 1; /* as if no axis were empty, so that no loop over the others is long */
    int64_t last = 0;
    int64_t origin = 0;
    bool empty = false;
    for (int depth = 0; depth < tensor->rank; depth++) {
        const int axis = geometry->order[index][tensor->rank - 1 - depth];
        if (tensor->shape[axis] < 0 || tensor->shape[axis] > KERF_MAX_ELEMENTS)
            return false;
        const int64_t size = kerf_max(tensor->shape[axis], 1);
        const int64_t stride = layout->broadcast >> depth & 1 ? 0 : dense + layout->gap[depth];
        const bool reversed = layout->reversed >> depth & 1;
        tensor->strides[axis] = reversed ? -stride : stride;
        origin += reversed ? stride * (size - 1) : 0;
        last += stride * (size - 1);
        dense = stride == 0 ? dense : stride * size;
        positions *= size;
        empty |= tensor->shape[axis] == 0;
        if (positions > KERF_MAX_ELEMENTS || last >= most)
            return false;
    }
    geometry->elements[index] = empty ? 0 : positions;
    geometry->span[index] = empty ? 0 : last + 1;
    geometry->origin[index] = empty ? 0 : origin;
    return true;
}

bool kerf_case_geometry(const kerf_case *it, kerf_geometry *geometry)
{
    const kerf_args args = kerf_case_args(it);
    kerf_shape shapes[KERF_MAX_TENSORS];
    const int64_t terms = kerf_clamp(it->op->shape(&args, shapes), 1, KERF_MAX_WORK + 1);
    geometry->count = kerf_tensor_count(it->op);
    geometry->total_elements = 0;
    geometry->work = 0;
    for (int index = 0; index < geometry->count; index++) {
        const kerf_operand *operand = &it->op->tensors[index];
        kerf_tensor *tensor = &geometry->tensors[index];
        const kerf_dtype usual = operand->role == KERF_INPUT ? it->dtype : it->out_dtype;
        *tensor = (kerf_tensor){.dtype = operand->dtype ? operand->dtype : usual,
                                .rank = shapes[index].rank};
        for (int axis = 0; axis < tensor->rank; axis++)
            tensor->shape[axis] = shapes[index].size[axis];
        set_order(&it->tensors[index].layout, &shapes[index], geometry->order[index]);
        geometry->ordered_by_op[index] = shapes[index].column_major;
        if (!lay_out(&it->tensors[index].layout, index, geometry))
            return false;
        const int64_t elements = geometry->elements[index];
        geometry->total_elements += elements;
        geometry->work += 2 * elements + geometry->span[index] / 8;
        if (operand->role != KERF_INPUT)
            geometry->work += elements * (terms + 24);
    }
    return geometry->work <= KERF_MAX_WORK;
}

int64_t kerf_row_stride(const kerf_geometry *geometry, int tensor)
{
    const kerf_tensor *view = &geometry->tensors[tensor];
    const int64_t stride =
        view->rank < 2 ? 0 : view->strides[geometry->order[tensor][view->rank - 2]];
    return stride < 0 ? -stride : stride;
}
