/* Huge cases, whose offsets pass the marks at which 32-bit arithmetic wraps. */
#ifndef KERF_SCENARIOS_LARGE_H
#define KERF_SCENARIOS_LARGE_H

#include "harness/scenarios/scenario.h"

/* Gaps become small ones, and sizes keep their remainders. The case needs repair. */
void kerf_cut_down(const kerf_domain *domain, kerf_case *it);

/* Halves the sizes of a tiled case until it is an ordinary one. */
bool kerf_untile(const kerf_domain *domain, kerf_case *it);

/* The wider a far tensor's stride, the fewer elements it takes to reach an offset. */
void kerf_widen_far_strides(kerf_shrinker *shrinker, kerf_case *it);

#endif
