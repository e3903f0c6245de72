/* A search for a true element, a block at a time. The last block is copied to the stack, and the
 * rest of that copy is never set. */
#include "targets/zoo/zoo.h"

enum { WORDS = 4, BLOCK = WORDS * sizeof(uint64_t) };

static bool any_in_block(const uint8_t *from, size_t count)
{
    uint64_t words[WORDS];
    if (FIXED)
        memset(words, 0, sizeof words);
    memcpy(words, from, count);
    return (words[0] | words[1] | words[2] | words[3]) != 0;
}

static kerf_status run(const kerf_call *call)
{
    const uint8_t *in = kerf_data(call, "input");
    bool found = false;
    for (int64_t i = 0, count = count_of(call, "input"); i < count && !found; i += BLOCK)
        found = any_in_block(in + i, (size_t)kerf_min(count - i, BLOCK));
    *(bool *)kerf_data(call, "output") = found;
    return KERF_OK;
}

ZOO_KERNEL("any_bool", "any", KERF_BOOL, .contract = {.narrow = true}, .run = run);
