#include "harness/memory/arena.h"

#include "harness/memory/poison.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Window w is centred on base + w * 2^31, and base is a multiple of 2^32. So a slot's even window
 * holds an address whose low 32 bits wrap, and its odd one an address where they change sign. */
#define PITCH ((uintptr_t)1 << 31)
enum { WINDOWS = 2 * KERF_SLOTS, HALF_WINDOW = KERF_MAX_SPAN / 2 + (1 << 18), MARGIN = 256 };

static uint8_t *base;
static kerf_buffer buffers[KERF_SLOTS];

static uint8_t *centre_of(int window)
{
    return base + (uintptr_t)window * PITCH;
}

bool kerf_arena_map(kerf_error *error)
{
    if (base)
        return true;
    uint8_t *reserved = mmap(NULL, (WINDOWS + 3) * PITCH, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED)
        return kerf_fail(error, "cannot reserve addresses for guard pages: %s; lift 'ulimit -v'",
                         strerror(errno));
    base = reserved + PITCH + -(uintptr_t)(reserved + PITCH) % (2 * PITCH);
    for (int window = 0; window < WINDOWS; window++) {
        if (window >= 2 * KERF_MAX_TENSORS && window % 2 == 1)
            continue;
        uint8_t *start = centre_of(window) - HALF_WINDOW;
        if (mprotect(start, (size_t)2 * HALF_WINDOW, PROT_READ | PROT_WRITE) != 0)
            return kerf_fail(error, "cannot map guarded memory: %s", strerror(errno));
        /* A huge page would be cleared anew in each process that touches one byte of it. */
        madvise(start, (size_t)2 * HALF_WINDOW, MADV_NOHUGEPAGE);
    }
    return true;
}

static size_t at_most(size_t value, ptrdiff_t limit)
{
    return value < (size_t)limit ? value : (size_t)limit;
}

const kerf_buffer *kerf_arena_place(int slot, const kerf_buffer_request *request)
{
    uint8_t *centre = centre_of(2 * slot + (request->anchor == KERF_ACROSS_2G));
    uint8_t *first = centre - HALF_WINDOW;
    uint8_t *last = centre + HALF_WINDOW;
    uint8_t *begin;
    if (request->anchor == KERF_AT_END)
        begin = last - request->offset - request->readable_after - request->size;
    else if (request->anchor == KERF_AT_START)
        begin = first + request->offset;
    else
        begin = centre - request->size / 2 - request->offset % (request->size / 2 + 1);
    begin -= (uintptr_t)begin % request->alignment;
    uint8_t *end = begin + request->size;
    buffers[slot] = (kerf_buffer){request->name,
                                  begin - at_most(MARGIN, begin - first),
                                  begin,
                                  end,
                                  end + at_most(MARGIN + request->readable_after, last - end),
                                  request->readable_after};
    return &buffers[slot];
}

int kerf_arena_slot_of(const void *address)
{
    const uintptr_t window = ((uintptr_t)address - (uintptr_t)base + PITCH / 2) / PITCH;
    return base && window < WINDOWS ? (int)(window / 2) : -1;
}

bool kerf_arena_locate(const void *address, size_t size, kerf_location *location)
{
    const int slot = kerf_arena_slot_of(address);
    if (slot < 0 || !buffers[slot].name)
        return false;
    const kerf_buffer *buffer = &buffers[slot];
    const int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)buffer->begin);
    const int64_t past = offset + (int64_t)size - (buffer->end - buffer->begin);
    if (offset < 0)
        *location = (kerf_location){buffer->name, KERF_BEFORE, -offset};
    else if (past > 0)
        *location = (kerf_location){buffer->name, KERF_AFTER, past};
    else
        *location = (kerf_location){buffer->name, KERF_GAP, offset};
    return true;
}

void kerf_buffer_poison_margins(const kerf_buffer *buffer)
{
    const uint8_t *forbidden = buffer->end + buffer->readable_after;
    kerf_poison(buffer->low, (size_t)(buffer->begin - buffer->low));
    kerf_poison(forbidden, (size_t)(buffer->high - forbidden) + -(uintptr_t)buffer->high % 8);
}

void kerf_buffer_unpoison(const kerf_buffer *buffer)
{
    kerf_unpoison(buffer->low, (size_t)(buffer->high - buffer->low) + -(uintptr_t)buffer->high % 8);
}

void *kerf_map_zeros(size_t size, bool shared)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED || !memory) {
        perror("kerf: cannot map memory");
        _exit(3);
    }
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}
