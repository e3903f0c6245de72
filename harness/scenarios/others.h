/* The calls besides a case's own, which sequences and threads both have. */
#ifndef KERF_SCENARIOS_OTHERS_H
#define KERF_SCENARIOS_OTHERS_H

#include "harness/scenarios/scenario.h"

/* One try. */
bool kerf_generate_with_others(const kerf_domain *domain, kerf_schedule_mode mode,
                               kerf_random *random, kerf_case *it);

/* Returns whether it changed the case. */
bool kerf_shrink_others(kerf_shrinker *shrinker, kerf_case *it);

/* The plainest case with the same schedule, and every size as given. */
void kerf_plainest_with_schedule(const kerf_domain *domain, const kerf_case *it, int64_t size,
                                 kerf_case *plain);

#endif
