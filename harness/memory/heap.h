/* The harness's side of kerf_allocate: guards and canaries on a library's own allocations. */
#ifndef KERF_MEMORY_HEAP_H
#define KERF_MEMORY_HEAP_H

#include "harness/memory/arena.h"

/* Says how to place what the kernel allocates from now on. */
void kerf_heap_begin(kerf_anchor anchor, kerf_canary canary, size_t readable_after);

/* False, with the place, if anything beside a block was written since kerf_heap_begin. */
bool kerf_heap_intact(kerf_location *damage);

#endif
