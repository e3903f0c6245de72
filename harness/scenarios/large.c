#include "harness/scenarios/large.h"

#include "harness/call/step.h"

#include <stdlib.h>

enum { MOST_TILED_TERMS = 1 << 22 }; /* behind one of the outputs that are judged */

/* Sets a gap so that the stride at that depth is `stride`, or as near as the kernel takes. */
static void set_stride(const kerf_domain *domain, kerf_case *it, int tensor, int depth,
                       int64_t stride)
{
    kerf_geometry geometry;
    int64_t *gap = &it->tensors[tensor].layout.gap[depth];
    *gap = 0;
    it->huge = true;
    if (!kerf_case_geometry(it, &geometry))
        return;
    const kerf_tensor *view = &geometry.tensors[tensor];
    /* Room is left for what lies within one stride to grow. */
    const int64_t widest = domain->wide_arguments ? KERF_MAX_HUGE : INT32_MAX - 1024;
    *gap = kerf_max(0, kerf_min(stride, widest) -
                           llabs(view->strides[geometry.order[tensor][view->rank - 1 - depth]]));
}

/* Spreads one axis, so that its last element or one before it lies past a mark. */
static void spread(const kerf_domain *domain, const kerf_geometry *geometry, int tensor,
                   kerf_random *random, kerf_case *it)
{
    const kerf_tensor *view = &geometry->tensors[tensor];
    if (view->rank == 0 || domain->layouts[tensor].narrow)
        return;
    const int depth = (int)kerf_below(random, view->rank);
    const int64_t size = view->shape[geometry->order[tensor][view->rank - 1 - depth]];
    if (size < 2 || !(domain->layouts[tensor].gaps >> depth & 1))
        return;
    const int64_t mark = INT64_C(1) << (kerf_one_in(random, 4) ? 29 : kerf_between(random, 31, 32));
    const int64_t steps =
        kerf_one_in(random, 2) ? size - 1 : kerf_between(random, size / 2, size - 1);
    set_stride(domain, it, tensor, depth, mark / steps + kerf_between(random, 1, 64));
}

/* No value is 0, since that is what a stray read finds between the elements. */
static void fill_exactly(kerf_case *it, kerf_random *random)
{
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        kerf_case_refill(it, tensor, KERF_FILL_EXACT, kerf_random_bits(random) >> 32);
}

static bool generate_far(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    kerf_geometry geometry;
    if (!kerf_generate_at(domain, (kerf_scale)kerf_between(random, KERF_TINY, KERF_TAILS), random,
                          it) ||
        !kerf_case_geometry(it, &geometry))
        return false;
    do
        spread(domain, &geometry, (int)kerf_below(random, geometry.count), random, it);
    while (kerf_one_in(random, 4));
    fill_exactly(it, random);
    return kerf_repair(domain, it, &geometry) && it->huge;
}

/* Without the limits that a geometry has. */
static double largest_tensor(const kerf_case *it)
{
    const kerf_args args = kerf_case_args(it);
    kerf_shape shapes[KERF_MAX_TENSORS];
    double largest = 0;
    it->op->shape(&args, shapes);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        double elements = 1;
        for (int axis = 0; axis < shapes[tensor].rank; axis++)
            elements *= (double)shapes[tensor].size[axis];
        largest = fmax(largest, elements);
    }
    return largest;
}

static bool generate_tiled(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    kerf_geometry geometry;
    if (!kerf_generate_at(domain, KERF_TINY, random, it))
        return false;
    const int count = kerf_list_slots(domain, it, KERF_SIZES, slots);
    if (count == 0)
        return false;
    /* Every element costs time, so the sizes that do not grow are 1, and the mark is only just
     * passed. */
    for (int i = 0; i < count; i++)
        *kerf_slot_in(it, slots[i]) = 1;
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        it->tensors[tensor].layout = kerf_dense_layout;
    for (int param = 0; it->op->params[param].name; param++)
        if (it->op->params[param].kind == KERF_SCALAR)
            it->params[param].real = it->op->params[param].plain;
    const kerf_slot grown[] = {slots[kerf_below(random, count)], slots[kerf_below(random, count)]};
    const double mark = 1.01 * (kerf_one_in(random, 4) ? 0x1p32 : 0x1p31);
    if (!kerf_repair(domain, it, &geometry))
        return false;
    for (int step = 0; step < 120 && largest_tensor(it) < mark; step++) {
        int64_t *size = kerf_slot_in(it, KERF_PICK(random, grown));
        *size += 1 + *size / (4 * largest_tensor(it) < mark ? 1 : 16);
        if (*size > KERF_MAX_HUGE)
            return false;
    }
    it->huge = true;
    fill_exactly(it, random);
    return kerf_repair(domain, it, &geometry) && largest_tensor(it) >= mark &&
           geometry.terms <= MOST_TILED_TERMS;
}

void kerf_cut_down(const kerf_domain *domain, kerf_case *it)
{
    const int64_t kept = 64;
    kerf_slot slots[KERF_MAX_SLOTS];
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        int64_t *gaps = it->tensors[tensor].layout.gap;
        for (int depth = 0; depth < KERF_MAX_RANK; depth++)
            gaps[depth] = gaps[depth] > 16 * kept ? kept + gaps[depth] % kept : gaps[depth];
    }
    for (int i = kerf_list_slots(domain, it, KERF_SIZES, slots) - 1; i >= 0; i--) {
        int64_t *size = kerf_slot_in(it, slots[i]);
        *size = *size > 4 * kept ? 3 * kept + *size % kept : *size;
    }
}

bool kerf_untile(const kerf_domain *domain, kerf_case *it)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    kerf_geometry geometry;
    const int count = kerf_list_slots(domain, it, KERF_SIZES, slots);
    it->sampled = true;
    for (int halvings = 0; count > 0 && halvings < 64; halvings++) {
        int64_t *largest = kerf_slot_in(it, slots[0]);
        for (int i = 1; i < count; i++)
            largest = *kerf_slot_in(it, slots[i]) > *largest ? kerf_slot_in(it, slots[i]) : largest;
        *largest -= *largest / 2;
        it->huge = false;
        if (*largest <= KERF_MAX_SIZE && kerf_repair(domain, it, &geometry))
            return true;
    }
    return false;
}

static bool trade_size_for_stride(kerf_shrinker *shrinker, kerf_case *it, int tensor, int depth)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    for (int i = kerf_list_slots(&shrinker->kernel->domain, it, KERF_SIZES, slots) - 1; i >= 0;
         i--) {
        kerf_copy(shrinker, it);
        int64_t *size = kerf_slot_in(&shrinker->candidate, slots[i]);
        if (*size < 4)
            continue;
        *size = *size / 2 + 1;
        set_stride(&shrinker->kernel->domain, &shrinker->candidate, tensor, depth,
                   2 * it->tensors[tensor].layout.gap[depth] + KERF_MAX_COUNT);
        if (kerf_adopt(shrinker, it))
            return true;
    }
    return false;
}

void kerf_widen_far_strides(kerf_shrinker *shrinker, kerf_case *it)
{
    for (int tensor = 0; it->huge && it->op->tensors[tensor].name; tensor++) {
        for (int depth = 0; depth < KERF_MAX_RANK; depth++) {
            if (it->tensors[tensor].layout.gap[depth] <= KERF_MAX_SIZE)
                continue;
            kerf_copy(shrinker, it);
            shrinker->candidate.tensors[tensor].layout.gap[depth] = 0;
            if (kerf_adopt(shrinker, it))
                continue;
            /* Each doubling of the stride halves one size, whichever will do. */
            while (trade_size_for_stride(shrinker, it, tensor, depth))
                continue;
        }
    }
}

static bool takes_large(const kerf_domain *domain, bool by_gaps)
{
    bool large = false;
    for (int tensor = 0; domain->op->tensors[tensor].name; tensor++)
        large |= !domain->layouts[tensor].narrow && (!by_gaps || domain->layouts[tensor].gaps);
    return large && domain->max_dim >= KERF_MAX_SIZE;
}

static bool takes_far(const kerf_domain *domain)
{
    return takes_large(domain, true);
}

static bool takes_tiled(const kerf_domain *domain)
{
    return takes_large(domain, false);
}

const kerf_scenario_info kerf_far_scenario = {
    .share = 0.04, .cost = 8, .applies = takes_far, .generate = generate_far, .run = kerf_run_once};

/* One takes seconds, so the sweep gives them a share of the worker's time and not of a kernel's. */
const kerf_scenario_info kerf_tiled_scenario = {
    .applies = takes_tiled, .generate = generate_tiled, .run = kerf_run_once};
