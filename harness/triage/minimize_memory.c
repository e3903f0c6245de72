/* The passes on where tensors lie: layouts and placement. */
#include "harness/triage/minimize.h"

#include "harness/triage/classes.h"

#include <string.h>

static kerf_case candidate;

static kerf_tensor_spec *copy_of(const kerf_case *it, int tensor)
{
    kerf_case_copy(&candidate, it);
    return &candidate.tensors[tensor];
}

static bool shrink_gap(kerf_probe *probe, kerf_case *it, int tensor, int depth)
{
    const int64_t *gap = &it->tensors[tensor].layout.gap[depth];
    const int64_t start = *gap;
    for (int64_t smaller = 0; smaller < *gap && smaller < KERF_MAX_SIZE;
         smaller += smaller < 32 ? 1 : smaller / 2) {
        copy_of(it, tensor)->layout.gap[depth] = smaller;
        kerf_probe_adopt(probe, it, &candidate);
    }
    for (int64_t step = it->huge ? KERF_MAX_HUGE : KERF_MAX_SIZE; step > 0 && *gap > 32;
         step /= 2) {
        copy_of(it, tensor)->layout.gap[depth] -= step;
        if (step < *gap)
            kerf_probe_adopt(probe, it, &candidate);
    }
    return *gap != start;
}

static bool minimize_layout(kerf_probe *probe, kerf_case *it, int tensor)
{
    const kerf_layout *layout = &it->tensors[tensor].layout;
    memcpy(copy_of(it, tensor)->layout.order, kerf_dense_layout.order, KERF_MAX_RANK);
    bool changed = kerf_probe_adopt(probe, it, &candidate);
    for (kerf_layout_class class = KERF_DENSE; class < kerf_layout_class_of(layout); class ++) {
        kerf_layout_set_class(&copy_of(it, tensor)->layout, class);
        changed |= kerf_probe_adopt(probe, it, &candidate);
    }
    for (int depth = 0; depth < KERF_MAX_RANK; depth++) {
        copy_of(it, tensor)->layout.reversed &= (uint8_t) ~(1 << depth);
        changed |= layout->reversed && kerf_probe_adopt(probe, it, &candidate);
        copy_of(it, tensor)->layout.broadcast &= (uint8_t) ~(1 << depth);
        changed |= layout->broadcast && kerf_probe_adopt(probe, it, &candidate);
        changed |= shrink_gap(probe, it, tensor, depth);
    }
    return changed;
}

bool kerf_minimize_layouts(kerf_probe *probe, kerf_case *it)
{
    kerf_case_copy(&candidate, it);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        candidate.tensors[tensor].layout = kerf_dense_layout;
    bool changed = kerf_probe_adopt(probe, it, &candidate);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        changed |= minimize_layout(probe, it, tensor);
    return changed;
}

/* Against the start of a page, a tensor's alignment is its offset, whatever its size. So that is
 * where it goes, unless the fault is one that only a guard behind it shows. */
static bool minimize_place(kerf_probe *probe, kerf_case *it, int tensor)
{
    enum { WIDEST_VECTOR = 64 };
    const kerf_signature *signature = &probe->signature;
    const bool guarded = signature->side == KERF_AFTER &&
                         kerf_same(signature->subject, it->op->tensors[tensor].name);
    const kerf_anchor anchor = guarded ? KERF_AT_END : KERF_AT_START;
    const kerf_tensor_spec *spec = &it->tensors[tensor];
    const int32_t limit = spec->anchor == anchor ? spec->offset : WIDEST_VECTOR;
    for (int32_t offset = 0; offset < limit && offset < WIDEST_VECTOR;
         offset += offset < 4 ? 1 : 4) {
        kerf_tensor_spec *moved = copy_of(it, tensor);
        moved->anchor = anchor;
        moved->offset = offset;
        if (kerf_probe_adopt(probe, it, &candidate))
            return true;
    }
    copy_of(it, tensor)->offset = 0;
    return kerf_probe_adopt(probe, it, &candidate);
}

/* Likewise for a fault on the kernel's own allocations. */
static bool minimize_heap(kerf_probe *probe, kerf_case *it)
{
    enum { MALLOC_ALIGNMENT = 16, FARTHEST = 256 };
    const bool on_heap = kerf_same(probe->signature.subject, "heap");
    const int32_t limit = it->heap == KERF_AT_START ? it->heap_offset : FARTHEST;
    for (int32_t offset = 0; on_heap && offset < limit; offset += MALLOC_ALIGNMENT) {
        kerf_case_copy(&candidate, it);
        candidate.heap = KERF_AT_START;
        candidate.heap_offset = offset;
        if (kerf_probe_adopt(probe, it, &candidate))
            return true;
    }
    kerf_case_copy(&candidate, it);
    candidate.heap = KERF_AT_END;
    candidate.heap_offset = 0;
    return !(on_heap && it->heap == KERF_AT_START) && kerf_probe_adopt(probe, it, &candidate);
}

bool kerf_minimize_placement(kerf_probe *probe, kerf_case *it)
{
    bool changed = minimize_heap(probe, it);
    kerf_case_copy(&candidate, it);
    candidate.in_place = -1;
    changed |= kerf_probe_adopt(probe, it, &candidate);
    kerf_case_copy(&candidate, it);
    candidate.canary = KERF_CANARY_NAN;
    changed |= kerf_probe_adopt(probe, it, &candidate);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        changed |= minimize_place(probe, it, tensor);
    return changed;
}
