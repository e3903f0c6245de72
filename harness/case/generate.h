/* New cases, and small changes to cases, for any op. Both give valid cases of the domain. */
#ifndef KERF_CASE_GENERATE_H
#define KERF_CASE_GENERATE_H

#include "harness/case/draw.h"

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

/* `it` must be a valid case of the domain. If this fails, it is left invalid. */
bool kerf_mutate(const kerf_domain *domain, const kerf_hints *hints, kerf_random *random,
                 kerf_case *it);

#endif
