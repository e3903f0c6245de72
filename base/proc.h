/* What /proc says of a process or thread. All but kerf_family_of are safe in a signal handler. */
#ifndef KERF_BASE_PROC_H
#define KERF_BASE_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Its letter: R for running or ready, S for asleep, Z for dead, and so on. */
char kerf_state_of(pid_t task);

/* The bytes of its private pages and its page tables. */
int64_t kerf_memory_of(pid_t process);

/* Whether a task in that state has a core, or waits only for one or for the disk. */
static inline bool kerf_is_runnable(char state)
{
    return state == 'R' || state == 'D';
}

/* The processor time of all its threads, in seconds; 0 if it is gone. */
double kerf_cpu_seconds_of(pid_t process);

enum { KERF_MOST_DESCENDANTS = 512 };

/* A process and all that it has started. Linux lists children only with CONFIG_PROC_CHILDREN. */
typedef struct {
    bool runnable;             /* some thread of one of them is */
    double descendant_seconds; /* of processor time, with that of those that were waited for */
    size_t descendant_count;
    pid_t descendants[KERF_MOST_DESCENDANTS];
} kerf_family;

void kerf_family_of(pid_t process, kerf_family *family);

#endif
