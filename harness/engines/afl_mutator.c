/* kerf-afl-mutator.so: kerf's mutator behind AFL++'s custom mutator interface. See afl_link.h. */
#include "harness/engines/afl_link.h"

#include "harness/protocol/op_link.h"

#include <stdlib.h>

typedef struct {
    kerf_afl_link *link;
    kerf_domain *domains;
    kerf_random random;
    kerf_text mutant;
} mutator;

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    kerf_afl_link *link = kerf_afl_link_map(KERF_AFL_MEMORY);
    if (!link)
        abort();
    mutator *self = kerf_new(1, sizeof *self);
    *self = (mutator){.link = link,
                      .domains = kerf_new((size_t)link->count, sizeof *self->domains),
                      .random = {kerf_hash_number(link->seed, seed)}};
    for (int i = 0; i < link->count; i++) {
        if (!kerf_op_named(link->kernels[i].op) &&
            !kerf_borrow_ops(KERF_OPS_DESCRIPTOR, &(kerf_error){""}))
            abort();
        self->domains[i] = link->kernels[i].domain;
        self->domains[i].op = kerf_op_named(link->kernels[i].op);
    }
    return self;
}

/* AFL++ would spend up to thousands of mutants on one entry before it looks at the next. */
uint32_t afl_custom_fuzz_count(void *data, const uint8_t *bytes, size_t size)
{
    (void)data, (void)bytes, (void)size;
    return 64;
}

size_t afl_custom_fuzz(void *data, const uint8_t *bytes, size_t size, uint8_t **mutant,
                       const uint8_t *other, size_t other_size, size_t capacity)
{
    (void)other, (void)other_size;
    mutator *self = data;
    kerf_guide_mutate(&self->link->guide, self->domains, self->link->count, &self->random, bytes,
                      size, &self->mutant);
    *mutant = (uint8_t *)self->mutant.data;
    return self->mutant.size < capacity ? self->mutant.size : capacity;
}

void afl_custom_deinit(void *data)
{
    mutator *self = data;
    kerf_text_free(&self->mutant);
    free(self->domains);
    free(self);
}
