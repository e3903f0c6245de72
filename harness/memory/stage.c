#include "harness/memory/stage.h"

#include "harness/case/fill.h"
#include "harness/memory/canary.h"
#include "harness/memory/large.h"
#include "harness/memory/poison.h"
#include "harness/memory/rows.h"

#include <dlfcn.h>
#include <string.h>

/* libc's own. A sanitizer's would first check each byte, which takes as long again. */
static void *(*unchecked_copy)(void *to, const void *from, size_t size);
static int (*unchecked_compare)(const void *a, const void *b, size_t size);

static void *map_room(int bank, size_t size)
{
    return bank == 0 && KERF_ROOMY ? kerf_map_scratch(size) : kerf_map_zeros(size, false);
}

bool kerf_stage_init(kerf_stage *stage, int bank, kerf_error *error)
{
    /* The arena goes first, so as to get the highest addresses. */
    if (!kerf_arena_map(error))
        return false;
    *(void **)&unchecked_copy = dlsym(RTLD_NEXT, "memcpy");
    *(void **)&unchecked_compare = dlsym(RTLD_NEXT, "memcmp");
    if (!unchecked_copy || !unchecked_compare)
        return kerf_fail(error, "cannot find libc's memcpy and memcmp");
    const size_t dense =
        2 * sizeof(uint64_t) * (bank == 0 ? KERF_MAX_ELEMENTS : KERF_MAX_OTHER_ELEMENTS);
    const size_t image = kerf_arena_capacity(bank * KERF_MAX_TENSORS) + (1 << 16);
    stage->bank = bank;
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++) {
        stage->results[tensor] = map_room(bank, dense);
        stage->rooms[tensor] =
            (struct kerf_room){map_room(bank, dense), map_room(bank, dense), map_room(bank, image)};
    }
    return true;
}

static uint8_t *image_at(const kerf_stage *stage, int tensor, const uint8_t *address)
{
    return stage->rooms[tensor].image + (address - stage->buffers[tensor]->low);
}

static uint8_t *image_begin(const kerf_stage *stage, int tensor)
{
    return image_at(stage, tensor, stage->buffers[tensor]->begin);
}

/* Its elements fill all of its buffer. */
static bool is_solid(const kerf_stage *stage, const kerf_case *it, int tensor)
{
    return !it->tensors[tensor].layout.broadcast &&
           stage->geometry.span[tensor] == stage->geometry.elements[tensor];
}

static void spread_canary(const kerf_stage *stage, int tensor, const uint8_t *from,
                          const uint8_t *to)
{
    kerf_canary_spread(image_at(stage, tensor, from), (size_t)(to - from), (uintptr_t)from,
                       stage->prefill[tensor],
                       kerf_scalar_size(stage->geometry.tensors[tensor].dtype));
}

static bool is_as_imaged(const kerf_stage *stage, int tensor, const uint8_t *from,
                         const uint8_t *to)
{
    return unchecked_compare(from, image_at(stage, tensor, from), (size_t)(to - from)) == 0;
}

static void place_tensor(kerf_stage *stage, const kerf_case *it, int tensor,
                         const kerf_contract *contract)
{
    kerf_geometry *geometry = &stage->geometry;
    kerf_tensor *view = &geometry->tensors[tensor];
    const size_t size = kerf_format_of(view->dtype)->size;
    const size_t width = kerf_scalar_size(view->dtype);
    const kerf_buffer_request request = {it->op->tensors[tensor].name,
                                         (size_t)geometry->span[tensor] * size,
                                         contract->alignment > width ? contract->alignment : width,
                                         contract->overread_bytes,
                                         it->tensors[tensor].anchor,
                                         (size_t)it->tensors[tensor].offset};
    const kerf_buffer *buffer = stage->buffers[tensor] =
        kerf_arena_place(stage->bank * KERF_MAX_TENSORS + tensor, &request);
    const size_t whole = (size_t)(buffer->high - buffer->low);
    view->data = buffer->begin + (size_t)geometry->origin[tensor] * size;

    const bool is_input = kerf_is_input(it->op, tensor);
    const uint8_t *rest = buffer->low;
    if (is_input && is_solid(stage, it, tensor)) {
        spread_canary(stage, tensor, buffer->low, buffer->begin);
        rest = buffer->end;
    }
    spread_canary(stage, tensor, rest, buffer->high);
    if (is_input)
        kerf_scatter(geometry, tensor, stage->bits[tensor], image_begin(stage, tensor));
    unchecked_copy(buffer->low, stage->rooms[tensor].image, whole);

    if (kerf_can_poison() && !contract->reads_gaps && contract->overread_bytes == 0 &&
        kerf_layout_has_gaps(&it->tensors[tensor].layout)) {
        kerf_poison(buffer->begin, (size_t)(buffer->end - buffer->begin));
        kerf_unpoison_elements(geometry, tensor, buffer->begin);
    }
    kerf_buffer_poison_margins(buffer);
}

static bool set_tensor(kerf_stage *stage, const kerf_case *it, int tensor,
                       const kerf_staging *staging)
{
    const struct kerf_room *room = &stage->rooms[tensor];
    const kerf_dtype dtype = stage->geometry.tensors[tensor].dtype;
    if (staging->borrowed >> tensor & 1) {
        stage->geometry.tensors[tensor] = staging->lender->geometry.tensors[tensor];
        stage->bits[tensor] = staging->lender->bits[tensor];
        stage->values[tensor] = staging->lender->values[tensor];
        return true;
    }
    stage->bits[tensor] = room->bits;
    stage->values[tensor] = room->values;
    stage->prefill[tensor] = kerf_canary_bits(staging->canary, dtype, tensor);
    if (kerf_is_input(it->op, tensor))
        kerf_decode_all(dtype, room->bits, room->values,
                        kerf_fill(it, &stage->geometry, tensor, room->bits));
    if (stage->geometry.large >> tensor & 1)
        return kerf_large_place(stage, it, tensor, staging->contract);
    place_tensor(stage, it, tensor, staging->contract);
    return true;
}

bool kerf_stage_set(kerf_stage *stage, const kerf_case *it, const kerf_staging *staging)
{
    kerf_geometry *geometry = &stage->geometry;
    if (stage->bank == 0)
        kerf_large_release();
    if (staging->geometry)
        *geometry = *staging->geometry;
    else
        kerf_case_geometry(it, geometry);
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
    const kerf_tensor *view = &stage->geometry.tensors[tensor];
    const int64_t width = (int64_t)kerf_scalar_size(view->dtype);
    int64_t offset = stage->geometry.origin[tensor];
    for (int axis = view->rank - 1; axis >= 0; scalar /= view->shape[axis--])
        offset += scalar % view->shape[axis] * view->strides[axis];
    kerf_pack(&bits, 1, (size_t)width, stage->buffers[tensor]->begin + offset * width);
    kerf_pack(&bits, 1, (size_t)width, image_begin(stage, tensor) + offset * width);
}

/* Damage outside the buffer goes before damage within, and is measured to its far end. */
static void locate_damage(const kerf_stage *stage, int tensor, kerf_location *damage)
{
    const kerf_buffer *buffer = stage->buffers[tensor];
    const uint8_t *image = stage->rooms[tensor].image;
    const size_t width = kerf_scalar_size(stage->geometry.tensors[tensor].dtype);
    const uint8_t *first = buffer->low + kerf_first_difference(buffer->low, image);
    const uint8_t *last = buffer->low + kerf_last_difference(buffer->low, image,
                                                             (size_t)(buffer->high - buffer->low));
    const uint8_t *worst = last >= buffer->end ? last : first;
    kerf_arena_locate(worst - (uintptr_t)worst % width, width, damage);
    if (damage->side == KERF_GAP && kerf_is_element(&stage->geometry, tensor, damage->distance))
        damage->side = KERF_INSIDE;
}

static void keep_samples(const kerf_stage *stage, int tensor)
{
    const int parts = kerf_format_of(stage->geometry.tensors[tensor].dtype)->parts;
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
    const kerf_geometry *geometry = &stage->geometry;
    bool intact = true;
    for (int tensor = 0; tensor < geometry->count; tensor++) {
        const kerf_buffer *buffer = stage->buffers[tensor];
        if (!buffer)
            continue;
        if (geometry->large >> tensor & 1) {
            intact &= kerf_large_collect(stage, it, tensor, damage);
            continue;
        }
        kerf_buffer_unpoison(buffer);
        const int held = tensor == it->in_place ? kerf_first_output(it->op) : tensor;
        const bool written = kerf_is_output(it->op, held) && !outputs_too;
        if (written)
            kerf_gather(geometry, held, buffer->begin, stage->results[held]);
        const bool cleared = written && is_solid(stage, it, tensor) &&
                             is_as_imaged(stage, tensor, buffer->low, buffer->begin) &&
                             is_as_imaged(stage, tensor, buffer->end, buffer->high);
        if (written && !cleared)
            kerf_scatter(geometry, held, stage->results[held], image_begin(stage, tensor));
        if (geometry->tiled && kerf_is_output(it->op, held))
            keep_samples(stage, held);
        if (intact && !cleared && !is_as_imaged(stage, tensor, buffer->low, buffer->high)) {
            locate_damage(stage, tensor, damage);
            intact = false;
        }
    }
    return intact;
}
