/* What /proc says of a process or thread. Both functions are safe in a signal handler. */
#ifndef KERF_BASE_PROC_H
#define KERF_BASE_PROC_H

#include <stdint.h>
#include <sys/types.h>

/* Its letter: R for running or ready, S for asleep, Z for dead, and so on. */
char kerf_state_of(pid_t task);

/* The bytes of its private pages and its page tables. */
int64_t kerf_memory_of(pid_t process);

#endif
