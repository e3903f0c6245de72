/* The sweep as a source of cases. The guided engines take from it the sorts of case that they do
 * not make themselves. A sweeper lasts as long as the process. */
#ifndef KERF_ENGINES_SWEEP_H
#define KERF_ENGINES_SWEEP_H

#include "harness/engines/session.h"

typedef struct kerf_sweeper kerf_sweeper;

kerf_sweeper *kerf_sweeper_create(kerf_session *session, bool with_ordinary);

/* Runs cases for a few milliseconds, or one tiled case. False if it has no more, or with `error`
 * set if the session cannot go on. */
bool kerf_sweeper_step(kerf_sweeper *sweeper, kerf_error *error);

#endif
