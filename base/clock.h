/* Time, in seconds. */
#ifndef KERF_BASE_CLOCK_H
#define KERF_BASE_CLOCK_H

#include <time.h>

static inline double kerf_read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The same in every process of this machine. */
static inline double kerf_now(void)
{
    return kerf_read_clock(CLOCK_MONOTONIC);
}

#endif
