/* Guarded memory, mapped once for the life of the process. It has a window for each tensor and for
 * each of the kernel's own allocations, with about 1 GiB of inaccessible addresses on either side.
 * It is global because signal handlers ask it where an address lies. */
#ifndef KERF_MEMORY_ARENA_H
#define KERF_MEMORY_ARENA_H

#include "harness/case/case.h"

enum { KERF_HEAP_SLOTS = 32, KERF_SLOTS = KERF_MAX_TENSORS + KERF_HEAP_SLOTS };

typedef enum { KERF_NO_SIDE, KERF_BEFORE, KERF_AFTER, KERF_GAP, KERF_INSIDE } kerf_side;

typedef struct {
    const char *name; /* static */
    size_t size;      /* at most KERF_MAX_SPAN */
    size_t alignment;
    size_t readable_after; /* bytes past the end that the contract lets the kernel read */
    kerf_anchor anchor;
    size_t offset;
} kerf_buffer_request;

/* A buffer is [begin, end). The margins [low, begin) and [end, high) are for canaries. */
typedef struct {
    const char *name;
    uint8_t *low, *begin, *end, *high;
    size_t readable_after;
} kerf_buffer;

/* An access, in terms of the buffer that it missed. */
typedef struct {
    const char *name;
    kerf_side side;
    int64_t distance; /* bytes by which it reaches outside, or its offset within */
} kerf_location;

bool kerf_arena_map(kerf_error *error);

/* The buffer stays valid until the slot is placed again. Tensors have the first slots. */
const kerf_buffer *kerf_arena_place(int slot, const kerf_buffer_request *request);

/* The slot whose window or guards hold the address, or -1. */
int kerf_arena_slot_of(const void *address);

/* False if the address is not near any buffer. */
bool kerf_arena_locate(const void *address, size_t size, kerf_location *location);

void kerf_buffer_poison_margins(const kerf_buffer *buffer);
void kerf_buffer_unpoison(const kerf_buffer *buffer);

/* Zeroed memory that costs nothing until it is touched, and is never freed. Ends the process if
 * there is none. Children share it if it is `shared`. */
void *kerf_map_zeros(size_t size, bool shared) __attribute__((returns_nonnull));

#endif
