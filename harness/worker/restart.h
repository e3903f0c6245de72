/* Starts the worker again with another search path, for a target that brings its own libraries. */
#ifndef KERF_HARNESS_WORKER_RESTART_H
#define KERF_HARNESS_WORKER_RESTART_H

/* Makes the dynamic loader look in `folder` first, also for what the worker itself links. The
 * loader reads its path only at the start, so the worker starts again, and this returns when the
 * target calls it the second time. The worker keeps its libstdc++ if the folder's is
 * older. Only a target's `open` may call it. Programs that the worker starts are not affected.
 */
void kerf_prefer_libraries(const char *folder);

#endif
