#include "harness/triage/rearrange.h"

#include "harness/generate/draw.h"

#include <string.h>

enum { MOST_OFFERS = 4000 };

typedef struct {
    const kerf_probe *probe;
    bool (*take)(void *context, const kerf_case *rearranged);
    void *context;
    kerf_case original;
    kerf_geometry geometry;
    int offers;
} offering;

static int64_t plain_of(const kerf_case *it, kerf_slot slot)
{
    return (int64_t)it->op->params[slot.param].plain;
}

static void swap_ints(int64_t *a, int64_t *b)
{
    const int64_t was = *a;
    *a = *b;
    *b = was;
}

static bool offer(offering *o, const kerf_case *changed)
{
    static kerf_case valid;
    kerf_case_copy(&valid, changed);
    return o->offers++ < MOST_OFFERS && kerf_probe_reshape(o->probe, &valid, &o->geometry) &&
           !kerf_same_case(&valid, &o->original) && o->take(o->context, &valid);
}

/* As it is, then with each pair of tensors trading layouts, places and fills. */
static bool vary_tensors(offering *o, const kerf_case *base)
{
    static kerf_case it;
    if (offer(o, base))
        return true;
    for (int a = 0; a < o->geometry.count && base->patch_count == 0; a++) {
        for (int b = a + 1; b < o->geometry.count; b++) {
            const kerf_tensor_spec *first = &base->tensors[a];
            const kerf_tensor_spec *second = &base->tensors[b];
            if (first->fill == second->fill && first->anchor == second->anchor &&
                first->seed == second->seed && first->offset == second->offset &&
                memcmp(&first->layout, &second->layout, sizeof first->layout) == 0)
                continue;
            kerf_case_copy(&it, base);
            it.tensors[a] = *second;
            it.tensors[b] = *first;
            if (offer(o, &it))
                return true;
        }
    }
    return false;
}

/* As it is, then with each pair of choices of one kind trading values. */
static bool swap_choices(offering *o, const kerf_case *base)
{
    static kerf_case it;
    kerf_slot slots[KERF_MAX_SLOTS];
    const int count = kerf_list_slots(&o->probe->kernel->domain, base, 1U << KERF_CHOICE, slots);
    if (vary_tensors(o, base))
        return true;
    for (int a = 0; a < count; a++) {
        for (int b = a + 1; b < count; b++) {
            kerf_case_copy(&it, base);
            int64_t *first = kerf_slot_in(&it, slots[a]);
            int64_t *second = kerf_slot_in(&it, slots[b]);
            if (*first == *second ||
                it.op->params[slots[a].param].choices != it.op->params[slots[b].param].choices)
                continue;
            swap_ints(first, second);
            if (vary_tensors(o, &it))
                return true;
        }
    }
    return false;
}

/* As it is, then with one or two choices moved between plain and the next value. */
static bool vary_choices(offering *o, const kerf_case *base)
{
    static kerf_case it;
    kerf_slot slots[KERF_MAX_SLOTS];
    const int count = kerf_list_slots(&o->probe->kernel->domain, base, 1U << KERF_CHOICE, slots);
    if (swap_choices(o, base))
        return true;
    for (int a = 0; a < count; a++) {
        for (int b = a; b < count; b++) {
            kerf_case_copy(&it, base);
            int64_t *first = kerf_slot_in(&it, slots[a]);
            int64_t *second = kerf_slot_in(&it, slots[b]);
            if (*first == 0 && *second == 0 && a != b)
                continue;
            *first = !*first;
            *second = a == b ? *first : !*second;
            if (a == b ? swap_choices(o, &it) : vary_tensors(o, &it))
                return true;
        }
    }
    return false;
}

static bool swap_axes(offering *o, int a, int b)
{
    static kerf_case it;
    bool any = false;
    kerf_case_copy(&it, &o->original);
    for (int param = 0; it.op->params[param].name; param++) {
        if (kerf_param_axes(&it, param) > b && it.params[param].at[a] != it.params[param].at[b]) {
            swap_ints(&it.params[param].at[a], &it.params[param].at[b]);
            any = true;
        }
    }
    return any && offer(o, &it);
}

static bool vary_number_pair(offering *o, kerf_slot a, kerf_slot b)
{
    static kerf_case it;
    kerf_case_copy(&it, &o->original);
    int64_t *first = kerf_slot_in(&it, a);
    int64_t *second = kerf_slot_in(&it, b);
    const int64_t x = *first;
    const int64_t y = *second;
    const bool alike = it.op->params[a.param].kind == it.op->params[b.param].kind;
    swap_ints(first, second);
    if (alike && x != y && plain_of(&it, a) == plain_of(&it, b) && vary_choices(o, &it))
        return true;
    /* As small as they can be with the same difference. */
    *first = x - kerf_min(x, y) + 1;
    *second = y - kerf_min(x, y) + 1;
    if (kerf_min(x, y) > 2 && offer(o, &it))
        return true;
    /* One fewer of something, and the last that is left empty. */
    *first = x - 1;
    *second = 0;
    if (x > plain_of(&it, a) && y > 0 && it.op->params[b.param].kind == KERF_SIZE && offer(o, &it))
        return true;
    if (x <= plain_of(&it, a) || y <= plain_of(&it, b))
        return false;
    const int64_t pairs[][2] = {
        {1, x * y},     {x * y, 1},     {plain_of(&it, a), plain_of(&it, b)},
        {x / 2, y / 2}, {x - 1, y - 1}, {x - 1, y + 1},
        {x + 1, y - 1}, {x - 1, y - 2}, {x - 2, y - 1}};
    for (size_t i = 0; i < KERF_COUNT_OF(pairs); i++) {
        *first = pairs[i][0];
        *second = pairs[i][1];
        if (offer(o, &it))
            return true;
    }
    return false;
}

/* Dense tensors, and one number larger in place of the gaps. */
static bool trade_gaps(offering *o, const kerf_slot *slots, int count)
{
    static kerf_case dense;
    kerf_case_copy(&dense, &o->original);
    bool gapped = false;
    for (int tensor = 0; tensor < o->geometry.count; tensor++) {
        gapped |= kerf_layout_has_gaps(&dense.tensors[tensor].layout);
        dense.tensors[tensor].layout = kerf_dense_layout;
    }
    for (int64_t more = 1; gapped && more <= 8; more *= 2) {
        for (int i = 0; i < count; i++) {
            *kerf_slot_in(&dense, slots[i]) += more;
            if (offer(o, &dense))
                return true;
            *kerf_slot_in(&dense, slots[i]) -= more;
        }
    }
    return false;
}

/* As it is, then with one size a little larger. */
static bool grow_one_size(offering *o, kerf_case *it)
{
    kerf_slot sizes[KERF_MAX_SLOTS];
    const int count = kerf_list_slots(&o->probe->kernel->domain, it, KERF_SIZES, sizes);
    bool taken = offer(o, it);
    for (int i = 0; !taken && i < 2 * count; i++) {
        int64_t *size = kerf_slot_in(it, sizes[i % count]);
        *size += 1 + i / count;
        taken = offer(o, it);
        *size -= 1 + i / count;
    }
    return taken;
}

/* Windows, strides and pads hold each other in place. Each of a few stays, loses 1, or goes. */
static bool lower_counts_together(offering *o)
{
    enum { FEWEST = 3, MOST = 4, MOVES = 3 };
    static kerf_case it;
    kerf_slot slots[KERF_MAX_SLOTS];
    const int listed =
        kerf_list_slots(&o->probe->kernel->domain, &o->original, 1U << KERF_COUNT, slots);
    int count = 0;
    int combinations = 1;
    for (int i = 0; i < listed && count <= MOST; i++) {
        if (*kerf_slot_in(&o->original, slots[i]) > plain_of(&o->original, slots[i])) {
            slots[count++] = slots[i];
            combinations *= MOVES;
        }
    }
    for (int moves = 1; count >= FEWEST && count <= MOST && moves < combinations; moves++) {
        bool repeated = false;
        kerf_case_copy(&it, &o->original);
        for (int i = 0, rest = moves; i < count; i++, rest /= MOVES) {
            int64_t *value = kerf_slot_in(&it, slots[i]);
            const int64_t plain = plain_of(&it, slots[i]);
            repeated |= rest % MOVES == 2 && *value == plain + 1;
            *value = rest % MOVES == 2 ? plain : *value - rest % MOVES;
        }
        if (!repeated && grow_one_size(o, &it))
            return true;
    }
    return false;
}

bool kerf_rearrange(const kerf_probe *probe, const kerf_case *it,
                    bool (*take)(void *context, const kerf_case *rearranged), void *context)
{
    static offering o;
    o.probe = probe;
    o.take = take;
    o.context = context;
    o.offers = 0;
    kerf_case_copy(&o.original, it);
    if (!kerf_case_geometry(it, &o.geometry))
        return false;
    for (int a = 0; a < KERF_MAX_RANK; a++)
        for (int b = a + 1; b < KERF_MAX_RANK; b++)
            if (swap_axes(&o, a, b))
                return true;
    kerf_slot slots[KERF_MAX_SLOTS];
    const int count = kerf_list_slots(&probe->kernel->domain, it, KERF_NUMBERS, slots);
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (vary_number_pair(&o, slots[a], slots[b]))
                return true;
    return trade_gaps(&o, slots, count) || vary_choices(&o, &o.original) ||
           lower_counts_together(&o);
}
