/* What the fault handler must know of the pause by which one thread lets the others in. */
#ifndef KERF_EXEC_THREADS_H
#define KERF_EXEC_THREADS_H

#include <stdbool.h>

/* If the fault at this address is the pause, waits for the other threads and returns true. The
 * access may then be tried again. */
bool kerf_threads_pause_at(const void *address);

#endif
