#include "harness/memory/stage.h"

#include "harness/case/fill.h"
#include "harness/memory/canary.h"
#include "harness/memory/heap.h"
#include "harness/memory/poison.h"

#include <string.h>

/* Visits a tensor's rows along its last axis, in row-major order. Offsets are in bytes from the
 * start of its buffer. */
typedef struct {
    const kerf_tensor *tensor;
    int64_t index[KERF_MAX_RANK];
    int64_t origin, offset, length, step;
    size_t width; /* of a scalar */
    int parts;
    bool more;
} row_walk;

static row_walk first_row(const kerf_stage *stage, int tensor)
{
    const kerf_tensor *view = &stage->geometry.tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    const int64_t size = (int64_t)format->size;
    const int64_t origin = stage->geometry.origin[tensor] * size;
    return (row_walk){.tensor = view,
                      .origin = origin,
                      .offset = origin,
                      .length = view->rank > 0 ? view->shape[view->rank - 1] : 1,
                      .step = view->rank > 0 ? view->strides[view->rank - 1] * size : size,
                      .width = format->size / (size_t)format->parts,
                      .parts = format->parts,
                      .more = stage->geometry.elements[tensor] > 0};
}

static void next_row(row_walk *row)
{
    row->more = kerf_next_index(row->index, row->tensor->shape, row->tensor->rank - 1);
    row->offset =
        row->origin + kerf_offset(row->tensor, row->index) * (int64_t)row->width * row->parts;
}

/* Copies a scalar with a constant size in each branch, so that none becomes a call. */
static inline void move_scalar(void *to, const void *from, size_t width)
{
    if (width == 4)
        __builtin_memcpy(to, from, 4);
    else if (width == 8)
        __builtin_memcpy(to, from, 8);
    else if (width == 2)
        __builtin_memcpy(to, from, 2);
    else
        __builtin_memcpy(to, from, 1);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a scalar is the low bytes of its bits");

static void scatter(const kerf_stage *stage, int tensor, const uint64_t *bits, uint8_t *memory)
{
    for (row_walk row = first_row(stage, tensor); row.more; next_row(&row))
        for (int64_t i = 0; i < row.length; i++)
            for (int part = 0; part < row.parts; part++)
                move_scalar(memory + row.offset + i * row.step + (size_t)part * row.width, bits++,
                            row.width);
}

static void gather(const kerf_stage *stage, int tensor, const uint8_t *memory, uint64_t *bits)
{
    for (row_walk row = first_row(stage, tensor); row.more; next_row(&row)) {
        for (int64_t i = 0; i < row.length; i++) {
            for (int part = 0; part < row.parts; part++) {
                uint64_t scalar = 0;
                move_scalar(&scalar, memory + row.offset + i * row.step + (size_t)part * row.width,
                            row.width);
                *bits++ = scalar;
            }
        }
    }
}

static void decode_all(kerf_dtype dtype, const uint64_t *bits, double *values, int64_t count)
{
    const kerf_dtype scalar = kerf_format_of(dtype)->scalar;
    for (int64_t i = 0; i < count; i++) {
        float single;
        __builtin_memcpy(&single, &bits[i], sizeof single);
        if (scalar == KERF_F32)
            values[i] = single;
        else if (scalar == KERF_F64)
            __builtin_memcpy(&values[i], &bits[i], sizeof values[i]);
        else
            values[i] = (double)kerf_decode(scalar, bits[i]);
    }
}

static void poison_gaps(const kerf_stage *stage, int tensor)
{
    const kerf_buffer *buffer = stage->buffers[tensor];
    kerf_poison(buffer->begin, (size_t)(buffer->end - buffer->begin));
    for (row_walk row = first_row(stage, tensor); row.more; next_row(&row)) {
        const size_t size = row.width * (size_t)row.parts;
        const int64_t run = row.step == (int64_t)size ? row.length : 1;
        for (int64_t i = 0; i < row.length; i += run)
            kerf_unpoison(buffer->begin + row.offset + i * row.step, size * (size_t)run);
    }
}

bool kerf_stage_init(kerf_stage *stage, kerf_error *error)
{
    const size_t dense = (size_t)2 * KERF_MAX_ELEMENTS * sizeof(uint64_t);
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++) {
        stage->bits[tensor] = kerf_map_zeros(dense, false);
        stage->values[tensor] = kerf_map_zeros(dense, false);
        stage->results[tensor] = kerf_map_zeros(dense, false);
        stage->images[tensor] = kerf_map_zeros((size_t)2 * KERF_MAX_SPAN, false);
    }
    return kerf_arena_map(error);
}

static uint8_t *image_begin(const kerf_stage *stage, int tensor)
{
    return stage->images[tensor] + (stage->buffers[tensor]->begin - stage->buffers[tensor]->low);
}

static void set_tensor(kerf_stage *stage, const kerf_case *it, int tensor, kerf_canary canary,
                       const kerf_contract *contract)
{
    kerf_geometry *geometry = &stage->geometry;
    kerf_tensor *view = &geometry->tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    const size_t width = format->size / (size_t)format->parts;
    const kerf_buffer_request request = {it->op->tensors[tensor].name,
                                         (size_t)geometry->span[tensor] * format->size,
                                         contract->alignment > width ? contract->alignment : width,
                                         contract->overread_bytes,
                                         it->tensors[tensor].anchor,
                                         (size_t)it->tensors[tensor].offset};
    const kerf_buffer *buffer = stage->buffers[tensor] = kerf_arena_place(tensor, &request);
    const size_t whole = (size_t)(buffer->high - buffer->low);
    view->data = buffer->begin + (size_t)geometry->origin[tensor] * format->size;

    stage->prefill[tensor] = kerf_canary_bits(canary, view->dtype, tensor);
    kerf_canary_spread(stage->images[tensor], whole, (uintptr_t)buffer->low, stage->prefill[tensor],
                       width);
    if (kerf_is_input(it->op, tensor)) {
        const int64_t count = kerf_fill(it, geometry, tensor, stage->bits[tensor]);
        decode_all(view->dtype, stage->bits[tensor], stage->values[tensor], count);
        scatter(stage, tensor, stage->bits[tensor], image_begin(stage, tensor));
    }
    memcpy(buffer->low, stage->images[tensor], whole);

    if (!contract->reads_gaps && contract->overread_bytes == 0 &&
        kerf_layout_has_gaps(&it->tensors[tensor].layout))
        poison_gaps(stage, tensor);
    kerf_buffer_poison_margins(buffer);
}

void kerf_stage_set(kerf_stage *stage, const kerf_case *it, kerf_canary canary,
                    const kerf_contract *contract)
{
    kerf_case_geometry(it, &stage->geometry);
    const int guest = it->in_place >= 0 ? kerf_first_output(it->op) : -1;
    for (int tensor = 0; tensor < stage->geometry.count; tensor++)
        if (tensor != guest)
            set_tensor(stage, it, tensor, canary, contract);
    if (guest >= 0) {
        stage->buffers[guest] = NULL;
        stage->geometry.tensors[guest].data = stage->geometry.tensors[it->in_place].data;
        stage->prefill[guest] = stage->prefill[it->in_place];
    }
    kerf_heap_begin(it->heap, canary, contract->overread_bytes);
}

static bool is_element(const kerf_stage *stage, int tensor, int64_t offset)
{
    for (row_walk row = first_row(stage, tensor); row.more; next_row(&row)) {
        for (int64_t i = 0; i < row.length; i++) {
            const int64_t within = offset - (row.offset + i * row.step);
            if (within >= 0 && within < (int64_t)row.width * row.parts)
                return true;
        }
    }
    return false;
}

/* Damage outside the buffer goes before damage within, and is measured to its far end. */
static void locate_damage(const kerf_stage *stage, int tensor, kerf_location *damage)
{
    const kerf_buffer *buffer = stage->buffers[tensor];
    const uint8_t *image = stage->images[tensor];
    const size_t width = first_row(stage, tensor).width;
    const uint8_t *first = buffer->low + kerf_first_difference(buffer->low, image);
    const uint8_t *last = buffer->low + kerf_last_difference(buffer->low, image,
                                                             (size_t)(buffer->high - buffer->low));
    const uint8_t *worst = last >= buffer->end ? last : first;
    kerf_arena_locate(worst - (uintptr_t)worst % width, width, damage);
    if (damage->side == KERF_GAP && is_element(stage, tensor, damage->distance))
        damage->side = KERF_INSIDE;
}

bool kerf_stage_collect(kerf_stage *stage, const kerf_case *it, kerf_location *damage)
{
    bool intact = kerf_heap_intact(damage);
    for (int tensor = 0; tensor < stage->geometry.count; tensor++) {
        const kerf_buffer *buffer = stage->buffers[tensor];
        if (!buffer)
            continue;
        kerf_buffer_unpoison(buffer);
        const int held = tensor == it->in_place ? kerf_first_output(it->op) : tensor;
        if (kerf_is_output(it->op, held)) {
            gather(stage, held, buffer->begin, stage->results[held]);
            scatter(stage, held, stage->results[held], image_begin(stage, tensor));
        }
        if (intact &&
            memcmp(buffer->low, stage->images[tensor], (size_t)(buffer->high - buffer->low)) != 0) {
            locate_damage(stage, tensor, damage);
            intact = false;
        }
    }
    return intact;
}
