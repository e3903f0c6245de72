/* The pause by which one thread lets the others in. */
#ifndef KERF_SCENARIOS_THREADS_H
#define KERF_SCENARIOS_THREADS_H

#include "harness/scenarios/scenario.h"

/* If the fault at this address is the pause, waits for the other threads and returns true. The
 * access may then be tried again. */
bool kerf_threads_pause_at(const void *address);

/* Adopts a case whose threads meet at a pause and nowhere else, so that it needs no luck. */
bool kerf_find_pause(kerf_shrinker *shrinker, kerf_case *it);

#endif
