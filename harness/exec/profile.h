/* The counters of clang's source-based coverage, in the modules that have them. Each child counts
 * in its own copy, and adds that to totals which it shares with the worker. The worker sends those
 * as raw profiles. LLVM's own runtime would write only at a normal exit, which no child has, so
 * modules need not link it. The state is global, like that of the other coverage hooks. */
#ifndef KERF_EXEC_PROFILE_H
#define KERF_EXEC_PROFILE_H

#include <stdbool.h>

/* In the worker, once the target is open and before any child starts. Until then, and for a target
 * without such counters, the rest does nothing. */
void kerf_profile_start(void);

/* In the child. It may be called from a signal handler. */
void kerf_profile_publish(void);

/* Nothing between these two is counted. LLVM derives most counts from others, so an increment that
 * threads lose in a race would make code look reached. */
void kerf_profile_pause(void);
void kerf_profile_resume(void);

/* In the worker, while no child runs: sends what was published since the last time. */
void kerf_profile_send(void);

#endif
