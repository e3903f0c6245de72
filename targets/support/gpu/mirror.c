#include "targets/support/gpu/mirror.h"

#include <stdlib.h>
#include <string.h>

uint8_t *gpu_image_room(void)
{
    static uint8_t *room;
    if (!room)
        room = gpu_new(GPU_LARGEST_ORDINARY + GPU_BASE_ALIGNMENT + 2 * GPU_MARGIN);
    return room;
}

gpu_stretch gpu_first_stretch(const gpu_buffer *buffer)
{
    const kerf_tensor *tensor = &buffer->tensor;
    const int64_t element = (int64_t)kerf_format_of(tensor->dtype)->size;
    gpu_stretch stretch = {.size = element, .more = buffer->size > 0};
    /* The axes that move, from the longest step to the shortest. */
    for (int axis = 0; axis < tensor->rank; axis++) {
        const int64_t step = llabs(tensor->strides[axis]) * element;
        if (step == 0 || tensor->shape[axis] <= 1)
            continue;
        int place = stretch.rank++;
        for (; place > 0 && stretch.steps[place - 1] < step; place--) {
            stretch.steps[place] = stretch.steps[place - 1];
            stretch.counts[place] = stretch.counts[place - 1];
        }
        stretch.steps[place] = step;
        stretch.counts[place] = tensor->shape[axis];
    }
    while (stretch.rank > 0 && stretch.steps[stretch.rank - 1] == stretch.size)
        stretch.size *= stretch.counts[--stretch.rank];
    return stretch;
}

void gpu_next_stretch(gpu_stretch *stretch)
{
    stretch->more = kerf_next_index(stretch->index, stretch->counts, stretch->rank);
    stretch->at = 0;
    for (int axis = 0; axis < stretch->rank; axis++)
        stretch->at += stretch->index[axis] * stretch->steps[axis];
}

typedef struct {
    uint64_t bits;
    size_t width;
} canary;

/* A signalling NaN: it spoils a result that reads it, and any arithmetic changes it. Each buffer
 * has its own, so that a copy from one margin to another shows. */
static canary canary_of(const gpu_buffer *buffer)
{
    const kerf_dtype scalar = kerf_format_of(buffer->tensor.dtype)->scalar;
    const kerf_format *format = kerf_format_of(scalar);
    const uint64_t mark = (uint64_t)buffer->slot + 1;
    return (canary){format->has_infinity && format->size > 1
                        ? kerf_encode(scalar, INFINITY) | mark
                        : (0xe0 | mark) * UINT64_C(0x0101010101010101),
                    format->size};
}

static void spread(canary pattern, uint8_t *bytes, size_t size)
{
    memcpy(bytes, &pattern.bits, size < pattern.width ? size : pattern.width);
    for (size_t done = pattern.width; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

/* The part of a stretch that lies in the image; its size may be 0. */
static size_t overlap(const gpu_stretch *stretch, gpu_image image, int64_t *from)
{
    *from = kerf_max(stretch->at, image.from);
    return (size_t)kerf_max(0, kerf_min(stretch->at + stretch->size, image.to) - *from);
}

void gpu_image_pack(const gpu_buffer *buffer, gpu_image image)
{
    spread(canary_of(buffer), image.bytes, (size_t)(image.to - image.from));
    for (gpu_stretch stretch = gpu_first_stretch(buffer); stretch.more;
         gpu_next_stretch(&stretch)) {
        int64_t from;
        const size_t size = overlap(&stretch, image, &from);
        if (size > 0)
            memcpy(image.bytes + (from - image.from), buffer->begin + from, size);
    }
}

kerf_status gpu_image_unpack(const kerf_call *call, const gpu_buffer *buffer, gpu_image image)
{
    const canary pattern = canary_of(buffer);
    for (gpu_stretch stretch = gpu_first_stretch(buffer); stretch.more;
         gpu_next_stretch(&stretch)) {
        int64_t from;
        const size_t size = overlap(&stretch, image, &from);
        if (size == 0)
            continue;
        uint8_t *elements = image.bytes + (from - image.from);
        if (memcmp(buffer->begin + from, elements, size) != 0)
            memcpy(buffer->begin + from, elements, size);
        spread(pattern, elements, size);
    }
    /* Only canaries are left: the first scalar is one, and each equals the next. */
    size_t at = (size_t)(image.to - image.from);
    if (at == 0 || (memcmp(image.bytes, &pattern.bits, pattern.width) == 0 &&
                    memcmp(image.bytes, image.bytes + pattern.width, at - pattern.width) == 0))
        return KERF_OK;
    if (buffer->is_scratch)
        return kerf_fault(call, KERF_SANITIZER, "writes outside a scratch buffer", buffer->name);
    do
        at -= pattern.width;
    while (memcmp(image.bytes + at, &pattern.bits, pattern.width) == 0);
    const int64_t stray = image.from + (int64_t)at;
    const int64_t to_last_byte = stray >= (int64_t)buffer->size ? (int64_t)pattern.width - 1 : 0;
    return kerf_fault_at(call, true, buffer->name,
                         stray + to_last_byte + (buffer->begin - (uint8_t *)buffer->tensor.data));
}
