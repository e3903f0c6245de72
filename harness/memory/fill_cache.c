#include "harness/memory/fill_cache.h"

#include "harness/case/fill.h"
#include "harness/memory/arena.h"
#include "reference/decode.h"
#include "reference/vectors.h"

/* No power of two, so that the entries start in different sets of the CPU's cache. */
enum { MOST_SCALARS = 1000, FEWEST_SCALARS = 64 };

typedef struct {
    const kerf_op *op;
    kerf_dtype scalar;
    uint64_t seed, constraint;
    int64_t count;
} key;

typedef struct {
    uint64_t bits[MOST_SCALARS + KERF_WIDTH];
    double values[MOST_SCALARS + KERF_WIDTH];
} entry;

enum { ENTRIES = KERF_MAX_TENSORS * KERF_FILL_END * KERF_RECURRING_SEEDS };

bool kerf_cached_fill(const kerf_stage *stage, const kerf_case *it, int tensor,
                      const kerf_fill_constraint *constraint, const uint64_t **bits,
                      const double **values)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const uint64_t hash = constraint ? constraint->hash : 0;
    static key keys[ENTRIES];
    static entry *entries;
    const kerf_tensor_spec *spec = &it->tensors[tensor];
    const int64_t count = kerf_walk_scalars(walk);
    /* The cache holds one call's inputs at a time, and they must not be changed. */
    if (!kerf_is_recurring(spec->seed) || count > MOST_SCALARS || stage->bank > 0 || it->huge ||
        it->invalid.kind || (it->op->constrain && !constraint) ||
        !kerf_fill_starts_longer_ones(it, tensor, count))
        return false;
    if (!entries)
        entries = kerf_map_zeros(ENTRIES * sizeof *entries, false);
    const size_t slot = ((size_t)tensor * KERF_FILL_END + spec->fill) * KERF_RECURRING_SEEDS +
                        spec->seed % KERF_RECURRING_SEEDS;
    key *held = &keys[slot];
    if (held->seed != spec->seed || held->count < count || held->op != it->op ||
        held->scalar != walk->scalar || held->constraint != hash) {
        *held = (key){it->op, walk->scalar, spec->seed, hash,
                      kerf_clamp(2 * count, FEWEST_SCALARS, MOST_SCALARS)};
        kerf_fill_by_rule(it->op, spec, walk->scalar, entries[slot].bits, held->count);
        if (constraint)
            constraint->apply(constraint->context, walk->scalar, entries[slot].bits, held->count);
        else
            kerf_decode_all(walk->scalar, entries[slot].bits, entries[slot].values, held->count);
    }
    *bits = entries[slot].bits;
    *values = entries[slot].values;
    return true;
}
