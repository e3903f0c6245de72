#include "harness/memory/stage.h"

#include "harness/case/fill.h"
#include "harness/memory/canary.h"
#include "harness/memory/fill_cache.h"
#include "harness/memory/large.h"
#include "harness/memory/poison.h"
#include "reference/decode.h"

#include <string.h>

/* Each starts at another place in its page, or they would push each other out of the cache. */
static void *map_room(int bank, size_t size)
{
    enum { PAGE = 4096, STEP = 7 * 64 };
    static size_t shift;
    uint8_t *room = bank == 0 && KERF_ROOMY ? kerf_map_scratch(size + 2 * (size_t)PAGE)
                                            : kerf_map_zeros(size + 2 * (size_t)PAGE, false);
    shift = (shift + STEP) % PAGE;
    return room + shift;
}

bool kerf_stage_init(kerf_stage *stage, int bank, kerf_error *error)
{
    /* The arena goes first, so as to get the highest addresses. */
    if (!kerf_arena_map(error))
        return false;
    const size_t dense =
        2 * sizeof(uint64_t) * (bank == 0 ? KERF_MAX_ELEMENTS : KERF_MAX_OTHER_ELEMENTS);
    stage->bank = bank;
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++) {
        stage->results[tensor] = map_room(bank, dense);
        stage->plan.walks[tensor].offsets = map_room(bank, dense);
        stage->rooms[tensor] = (struct kerf_room){
            map_room(bank, dense), map_room(bank, dense),
            bank == 0 && kerf_large_available() ? kerf_map_scratch(dense) : NULL};
    }
    return true;
}

static void poison_gaps(const kerf_walk *walk, const uint8_t *memory)
{
    kerf_poison(memory, walk->size);
    for (int64_t run = 0, step = walk->row / walk->length; run < walk->runs; run += step)
        kerf_unpoison(memory + walk->offsets[run], (size_t)walk->row * walk->width);
}

static void place_tensor(kerf_stage *stage, const kerf_case *it, int tensor,
                         const kerf_contract *contract)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const kerf_tensor_spec *spec = &it->tensors[tensor];
    const kerf_operand *operand = &it->op->tensors[tensor];
    const size_t alignment = (size_t)kerf_max(contract->alignment, operand->alignment);
    const kerf_buffer_request request = {operand->name,
                                         walk->size,
                                         alignment > walk->width ? alignment : walk->width,
                                         contract->overread_bytes,
                                         spec->anchor,
                                         (size_t)spec->offset};
    const kerf_buffer *buffer = stage->buffers[tensor] =
        kerf_arena_place(stage->bank * KERF_MAX_TENSORS + tensor, &request);
    stage->plan.geometry.tensors[tensor].data = buffer->begin + walk->origin;
    kerf_canary_spread(buffer->low, buffer->high, stage->prefill[tensor], walk->width);
    if (kerf_is_input(it->op, tensor))
        kerf_scatter(walk, stage->bits[tensor], buffer->begin);
    if (!kerf_can_poison())
        return;
    if (!contract->reads_gaps && contract->overread_bytes == 0 &&
        kerf_layout_has_gaps(&spec->layout))
        poison_gaps(walk, buffer->begin);
    kerf_buffer_poison_margins(buffer);
}

static void fill_input(kerf_stage *stage, const kerf_case *it, int tensor)
{
    const struct kerf_room *room = &stage->rooms[tensor];
    const kerf_walk *walk = &stage->plan.walks[tensor];
    stage->bits[tensor] = room->bits;
    stage->values[tensor] = room->values;
    if (!kerf_cached_fill(stage, it, tensor, NULL, &stage->bits[tensor], &stage->values[tensor]))
        kerf_decode_all(walk->scalar, room->bits, room->values,
                        kerf_fill(it, &stage->plan.geometry, tensor, room->bits));
}

static bool set_tensor(kerf_stage *stage, const kerf_case *it, int tensor,
                       const kerf_staging *staging)
{
    kerf_geometry *geometry = &stage->plan.geometry;
    if (staging->borrowed >> tensor & 1) {
        geometry->tensors[tensor] = staging->lender->plan.geometry.tensors[tensor];
        stage->bits[tensor] = staging->lender->bits[tensor];
        stage->values[tensor] = staging->lender->values[tensor];
        stage->plan.op = NULL; /* it no longer follows from the case alone */
        return true;
    }
    stage->prefill[tensor] =
        kerf_canary_bits(staging->canary, stage->plan.walks[tensor].scalar, tensor);
    if (kerf_is_input(it->op, tensor) && !staging->keeps_bits)
        fill_input(stage, it, tensor);
    if (geometry->large >> tensor & 1)
        return kerf_large_place(stage, it, tensor, staging->contract);
    place_tensor(stage, it, tensor, staging->contract);
    return true;
}

bool kerf_stage_set(kerf_stage *stage, const kerf_case *it, const kerf_staging *staging)
{
    kerf_geometry *geometry = &stage->plan.geometry;
    if (stage->bank == 0)
        kerf_large_release();
    if (!kerf_plan_compile(&stage->plan, it, staging->geometry))
        return false;
    kerf_scratch_expect(geometry->total_elements);
    stage->sampled = it->sampled;
    const int guest = it->in_place >= 0 ? kerf_first_output(it->op) : -1;
    bool placed = true;
    for (int tensor = 0; tensor < geometry->count; tensor++) {
        stage->buffers[tensor] = NULL;
        stage->samples[tensor].count = geometry->elements[tensor] > 0;
        stage->samples[tensor].runs[0] = (struct kerf_run){0, geometry->elements[tensor]};
        if (geometry->tiled && kerf_is_output(it->op, tensor))
            kerf_large_sample(geometry, tensor, &stage->samples[tensor]);
        placed = placed && (tensor == guest || set_tensor(stage, it, tensor, staging));
    }
    if (guest >= 0) {
        geometry->tensors[guest].data = geometry->tensors[it->in_place].data;
        stage->prefill[guest] = stage->prefill[it->in_place];
    }
    return placed;
}

void kerf_stage_poke(kerf_stage *stage, int tensor, int64_t scalar, uint64_t bits)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const int64_t offset = kerf_walk_offset(walk, scalar);
    /* In a broadcast tensor, other scalars lie there too. */
    for (int64_t i = 0; i < kerf_walk_scalars(walk); i++)
        if (kerf_walk_offset(walk, i) == offset)
            stage->rooms[tensor].bits[i] = kerf_wrap(walk->scalar, bits);
    kerf_scatter(walk, stage->rooms[tensor].bits, stage->buffers[tensor]->begin);
}

void kerf_stage_unpoison(const kerf_stage *stage)
{
    const kerf_geometry *geometry = &stage->plan.geometry;
    for (int tensor = 0; tensor < geometry->count; tensor++)
        if (stage->buffers[tensor] && !(geometry->large >> tensor & 1))
            kerf_buffer_unpoison(stage->buffers[tensor]);
}

/* The lowest scalar of an input that is not as it was, or NULL. */
static const uint8_t *changed_input(const kerf_stage *stage, int tensor)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const uint8_t *memory = stage->buffers[tensor]->begin;
    const uint8_t *lowest = NULL;
    if (kerf_holds(walk, memory, stage->bits[tensor]))
        return NULL;
    for (int64_t i = 0; i < kerf_walk_scalars(walk); i++) {
        const uint8_t *scalar = memory + kerf_walk_offset(walk, i);
        if (memcmp(scalar, &stage->bits[tensor][i], walk->width) != 0 &&
            (!lowest || scalar < lowest))
            lowest = scalar;
    }
    return lowest;
}

/* The lowest canary that is broken, or NULL. With `skip_elements`, those hold none. */
static const uint8_t *broken_canary(const kerf_stage *stage, int tensor, bool skip_elements)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const kerf_buffer *buffer = stage->buffers[tensor];
    const uint64_t canary = stage->prefill[tensor];
    if (skip_elements && walk->solid) {
        const uint8_t *before = kerf_canary_broken(buffer->low, buffer->begin, canary, walk->width);
        return before ? before : kerf_canary_broken(buffer->end, buffer->high, canary, walk->width);
    }
    if (skip_elements)
        kerf_scatter_one(walk, canary, buffer->begin);
    return kerf_canary_broken(buffer->low, buffer->high, canary, walk->width);
}

/* Damage past the end goes before the `lowest`, and is measured to its far end. */
static void locate_damage(const kerf_stage *stage, int tensor, const uint8_t *lowest,
                          kerf_location *damage)
{
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const kerf_buffer *buffer = stage->buffers[tensor];
    const uint8_t *worst = lowest;
    for (const uint8_t *next = buffer->end;
         (next = kerf_canary_broken(next, buffer->high, stage->prefill[tensor], walk->width));)
        worst = next++;
    kerf_arena_locate(worst - (uintptr_t)worst % walk->width, walk->width, damage);
    for (int64_t i = 0; damage->side == KERF_GAP && i < kerf_walk_scalars(walk); i++)
        if (kerf_walk_offset(walk, i) == damage->distance)
            damage->side = KERF_INSIDE;
}

static void keep_samples(const kerf_stage *stage, int tensor)
{
    const int parts = kerf_format_of(stage->plan.geometry.tensors[tensor].dtype)->parts;
    const kerf_sample *sample = &stage->samples[tensor];
    uint64_t *kept = stage->results[tensor];
    for (const struct kerf_run *run = sample->runs; run < sample->runs + sample->count; run++) {
        memmove(kept, stage->results[tensor] + run->first * parts,
                (size_t)(run->length * parts) * sizeof *kept);
        kept += run->length * parts;
    }
}

bool kerf_stage_collect(kerf_stage *stage, const kerf_case *it, bool outputs_too,
                        kerf_location *damage)
{
    const kerf_geometry *geometry = &stage->plan.geometry;
    bool intact = true;
    for (int tensor = 0; tensor < geometry->count; tensor++) {
        const kerf_buffer *buffer = stage->buffers[tensor];
        if (!buffer)
            continue;
        if (geometry->large >> tensor & 1) {
            intact &= kerf_large_collect(stage, it, tensor, damage);
            continue;
        }
        if (kerf_can_poison())
            kerf_buffer_unpoison(buffer);
        const int held = tensor == it->in_place ? kerf_first_output(it->op) : tensor;
        const bool written = kerf_is_output(it->op, held) && !outputs_too;
        const bool read = !written && kerf_is_input(it->op, tensor);
        if (written)
            kerf_gather(&stage->plan.walks[held], buffer->begin, stage->results[held]);
        if (geometry->tiled && kerf_is_output(it->op, held))
            keep_samples(stage, held);
        const uint8_t *changed = read ? changed_input(stage, tensor) : NULL;
        const uint8_t *broken = broken_canary(stage, tensor, written || read);
        if (intact && (changed || broken)) {
            locate_damage(stage, tensor,
                          !broken || (changed && changed < broken) ? changed : broken, damage);
            intact = false;
        }
    }
    return intact;
}

bool kerf_stage_rewind(kerf_stage *stage, const kerf_case *it, uint64_t *const *outputs)
{
    const kerf_geometry *geometry = &stage->plan.geometry;
    for (int tensor = 0; tensor < geometry->count; tensor++) {
        const kerf_walk *walk = &stage->plan.walks[tensor];
        const kerf_buffer *buffer = stage->buffers[tensor];
        const uint64_t canary = stage->prefill[tensor];
        if (geometry->large || !buffer ||
            kerf_canary_broken(buffer->low, buffer->begin, canary, walk->width) ||
            kerf_canary_broken(buffer->end, buffer->high, canary, walk->width) ||
            (kerf_is_output(it->op, tensor)
                 ? !walk->solid
                 : !kerf_holds(walk, buffer->begin, stage->bits[tensor])))
            return false;
    }
    for (int tensor = 0; tensor < geometry->count; tensor++) {
        const kerf_walk *walk = &stage->plan.walks[tensor];
        const kerf_buffer *buffer = stage->buffers[tensor];
        if (!kerf_is_output(it->op, tensor))
            continue;
        if (outputs[tensor])
            kerf_gather(walk, buffer->begin, outputs[tensor]);
        if (kerf_is_input(it->op, tensor))
            kerf_scatter(walk, stage->bits[tensor], buffer->begin);
        else
            kerf_canary_spread(buffer->begin, buffer->end, stage->prefill[tensor], walk->width);
    }
    return true;
}
