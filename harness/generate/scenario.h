/* The sorts of case, each of which looks for faults that the others cannot show. They differ so
 * much in cost that the sweep gives each a share of the time. */
#ifndef KERF_GENERATE_SCENARIO_H
#define KERF_GENERATE_SCENARIO_H

#include "harness/generate/generate.h"

typedef enum {
    KERF_ORDINARY,     /* one valid call */
    KERF_INVALID_CALL, /* one invalid argument */
    KERF_SEQUENCE,     /* several calls, one after another */
    KERF_THREADS,      /* several calls at once */
    KERF_POOL,         /* one call on the library's thread pool */
    KERF_FAR,          /* a few elements, with offsets past 32 bits */
    KERF_TILED,        /* billions of elements */
    KERF_SCENARIO_END
} kerf_scenario;

kerf_scenario kerf_scenario_of(const kerf_case *it);

/* False if the domain has no such case, or none came up in many tries. */
bool kerf_generate_scenario(const kerf_domain *domain, kerf_scenario scenario, kerf_random *random,
                            kerf_case *it);

/* One try each. */
bool kerf_generate_far(const kerf_domain *domain, kerf_random *random, kerf_case *it);
bool kerf_generate_tiled(const kerf_domain *domain, kerf_random *random, kerf_case *it);

/* Sets a gap so that the stride at that depth is `stride`, or as near as the kernel takes. */
void kerf_set_stride(const kerf_domain *domain, kerf_case *it, int tensor, int depth,
                     int64_t stride);

#endif
