/* kerf-afl-mutator.so: the worker's mutator behind AFL++'s interface for one. See afl_link.h. */
#include "harness/engines/afl_link.h"

#include <stdlib.h>

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl, (void)seed;
    kerf_afl_link *link = kerf_afl_link_map(KERF_AFL_MEMORY);
    if (!link)
        abort();
    return link;
}

/* AFL++ would spend up to thousands of mutants on one entry before it looks at the next. */
uint32_t afl_custom_fuzz_count(void *data, const uint8_t *bytes, size_t size)
{
    (void)data, (void)bytes, (void)size;
    return 16;
}

size_t afl_custom_fuzz(void *data, const uint8_t *bytes, size_t size, uint8_t **mutant,
                       const uint8_t *other, size_t other_size, size_t capacity)
{
    (void)other, (void)other_size;
    /* AFL++ reads the mutant again after its run, which writes to the link. */
    static uint8_t copy[KERF_MAX_CASE_BYTES];
    kerf_afl_link *link = data;
    kerf_afl_ask(link, KERF_AFL_MUTATE, bytes, size);
    *mutant = memcpy(copy, link->input, link->size);
    return link->size < capacity ? link->size : capacity;
}

void afl_custom_deinit(void *data)
{
    munmap(data, sizeof(kerf_afl_link));
}
