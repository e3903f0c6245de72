/* New cases, and small changes to cases, for any op. Both give valid cases of the domain. */
#ifndef KERF_GENERATE_GENERATE_H
#define KERF_GENERATE_GENERATE_H

#include "harness/generate/draw.h"

enum { KERF_HINTS = 512 };

/* Constants that instrumented kernels compared something with. Empty slots are 0. */
typedef struct {
    uint64_t values[KERF_HINTS];
} kerf_hints;

/* False only if the domain has no small case. */
bool kerf_generate(const kerf_domain *domain, kerf_random *random, kerf_case *it);

/* One try, which may fail. */
bool kerf_generate_at(const kerf_domain *domain, kerf_scale scale, kerf_random *random,
                      kerf_case *it);

/* Gives a valid, ordinary case new values, and at times another scalar or placement. Cases of one
 * `generation` draw most values from a few recurring seeds. If this fails, `it` is left invalid. */
bool kerf_redraw(const kerf_domain *domain, uint64_t generation, kerf_random *random,
                 kerf_case *it);

/* Gives the inputs of a new case such seeds too. */
void kerf_use_recurring_seeds(uint64_t generation, kerf_case *it);

/* `it` must be a valid case of the domain. If this fails, it is left invalid. */
bool kerf_mutate(const kerf_domain *domain, const kerf_hints *hints, kerf_random *random,
                 kerf_case *it);

/* For the engines: any byte string gives a valid case of one of the domains, whose index is
 * returned. -1 only if that domain has no small case. */
int kerf_case_from_any_bytes(const kerf_domain *domains, int count, const void *bytes, size_t size,
                             kerf_case *it);

#endif
