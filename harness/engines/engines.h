/* The three sources of cases. Each runs until its session ends, and fails only if it cannot go on.
 */
#ifndef KERF_ENGINES_ENGINES_H
#define KERF_ENGINES_ENGINES_H

#include "harness/engines/session.h"

typedef bool kerf_engine_loop(kerf_session *session, kerf_error *error);

kerf_engine_loop kerf_sweep, kerf_libfuzzer, kerf_afl;

/* Runs each case of the corpus once, and reports which of them add to the coverage. */
kerf_engine_loop kerf_review;

#endif
