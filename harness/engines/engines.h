/* The sources of cases. Each runs until its session ends, and fails only if it cannot go on.
 */
#ifndef KERF_ENGINES_ENGINES_H
#define KERF_ENGINES_ENGINES_H

#include "harness/engines/session.h"

typedef bool kerf_engine_loop(kerf_session *session, kerf_error *error);

#define KERF_ENGINE(constant, name, loop, ...) kerf_engine_loop loop;
#include "harness/protocol/engines.def"
#undef KERF_ENGINE

/* Runs each case of the corpus once, and reports which of them add to the coverage. */
kerf_engine_loop kerf_review;

/* Runs the request's part of all inputs of each kernel of one argument, and reports the errors. */
kerf_engine_loop kerf_try_every_input;

/* Adds to a target's description how many those are. All of its kernels must be loaded. */
void kerf_count_inputs(kerf_loaded *target);

#endif
