/* Cases at the sizes of real models: one size, two or three at once, each beside a power of two or
 * a multiple of one of the kernel's blocks, or taken from a model. How large they get follows from
 * how fast the kernel is. */
#ifndef KERF_SCENARIOS_LADDER_H
#define KERF_SCENARIOS_LADDER_H

#include "harness/generate/generate.h"

/* One kernel's progress up the ladder. Start from all zeros. */
typedef struct {
    double work_per_second; /* of the last case that was large enough to tell */
    int64_t reached;        /* the most work that a case with several large sizes was allowed */
    int64_t last_work;
} kerf_ladder;

/* Draws a case that takes about `seconds` at most. With 0 seconds, time plays no part, and the
 * cases stay modest. */
bool kerf_ladder_draw(kerf_ladder *ladder, const kerf_domain *domain, double seconds,
                      kerf_random *random, kerf_case *it);

/* After the case that it drew has passed. */
void kerf_ladder_note(kerf_ladder *ladder, double seconds);

#endif
