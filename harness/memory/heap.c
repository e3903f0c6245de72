#include "harness/memory/heap.h"

#include "harness/memory/canary.h"
#include "harness/memory/poison.h"
#include "kerf/target.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ALIGNMENT = 4096 };

static struct {
    pthread_mutex_t lock;
    kerf_anchor anchor;
    kerf_canary canary;
    size_t readable_after;
    kerf_location damage;
    struct block {
        const kerf_buffer *buffer; /* NULL if the slot is free */
        uint64_t canary;
    } blocks[KERF_HEAP_SLOTS];
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

void kerf_heap_begin(kerf_anchor anchor, kerf_canary canary, size_t readable_after)
{
    heap.anchor = anchor;
    heap.canary = canary;
    heap.readable_after = readable_after;
    heap.damage = (kerf_location){0};
}

static void check_margin(const struct block *block, const uint8_t *from, const uint8_t *to)
{
    for (const uint8_t *at = from; at < to && !heap.damage.name; at++)
        if (*at != (uint8_t)(block->canary >> 8 * ((uintptr_t)at % 4)))
            kerf_arena_locate(at, 1, &heap.damage);
}

static void check_block(const struct block *block)
{
    check_margin(block, block->buffer->end, block->buffer->high);
    check_margin(block, block->buffer->low, block->buffer->begin);
}

bool kerf_heap_intact(kerf_location *damage)
{
    for (int i = 0; i < KERF_HEAP_SLOTS; i++)
        if (heap.blocks[i].buffer)
            check_block(&heap.blocks[i]);
    *damage = heap.damage;
    return !damage->name;
}

static void *allocate_guarded(size_t size, size_t alignment)
{
    for (int i = 0; i < KERF_HEAP_SLOTS; i++) {
        struct block *block = &heap.blocks[i];
        if (block->buffer)
            continue;
        const kerf_buffer_request request = {"heap",      size, alignment, heap.readable_after,
                                             heap.anchor, 0};
        const kerf_buffer *buffer = kerf_arena_place(KERF_MAX_TENSORS + i, &request);
        *block = (struct block){buffer, kerf_canary_bits(heap.canary, KERF_F32, KERF_MAX_TENSORS)};
        kerf_canary_spread(buffer->low, (size_t)(buffer->high - buffer->low),
                           (uintptr_t)buffer->low, block->canary, 4);
        kerf_buffer_unpoison(buffer);
        kerf_buffer_poison_margins(buffer);
        return buffer->begin;
    }
    return NULL;
}

void *kerf_allocate(size_t size, size_t alignment)
{
    alignment = alignment < sizeof(void *) ? sizeof(void *) : alignment;
    void *memory = NULL;
    if (size <= KERF_MAX_SPAN && alignment <= LARGEST_ALIGNMENT) {
        pthread_mutex_lock(&heap.lock);
        memory = allocate_guarded(size, alignment);
        pthread_mutex_unlock(&heap.lock);
    }
    /* What the arena cannot hold goes unguarded. */
    return memory || posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

/* NULL for memory that is not the arena's. Like libc, it aborts on a block that is not live. */
static struct block *block_at(const void *memory)
{
    const int slot = kerf_arena_slot_of(memory);
    if (slot < 0)
        return NULL;
    struct block *block = slot < KERF_MAX_TENSORS ? NULL : &heap.blocks[slot - KERF_MAX_TENSORS];
    if (!block || !block->buffer || block->buffer->begin != memory) {
        fputs("kerf_free: not a live allocation\n", stderr);
        abort();
    }
    return block;
}

void kerf_free(void *memory)
{
    pthread_mutex_lock(&heap.lock);
    struct block *block = block_at(memory);
    if (block) {
        check_block(block);
        kerf_poison(memory, (size_t)(block->buffer->end - block->buffer->begin));
        block->buffer = NULL;
    } else {
        free(memory);
    }
    pthread_mutex_unlock(&heap.lock);
}

void *kerf_reallocate(void *memory, size_t size)
{
    void *moved = kerf_allocate(size, _Alignof(max_align_t));
    if (moved && memory) {
        const struct block *block = block_at(memory);
        const size_t old = block ? (size_t)(block->buffer->end - block->buffer->begin)
                                 : malloc_usable_size(memory);
        memcpy(moved, memory, old < size ? old : size);
        kerf_free(memory);
    }
    return moved;
}
