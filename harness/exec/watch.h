/* Watches the executor's child while it runs a case: for hangs, for memory that grows without end,
 * and for cases that are not worth their time. It only looks, and the executor acts. */
#ifndef KERF_EXEC_WATCH_H
#define KERF_EXEC_WATCH_H

#include "harness/call/step.h"

#include <sys/types.h>

enum { KERF_LOOK_MILLISECONDS = 5 }; /* from one look to the next */

/* As executor.h describes them. */
typedef struct {
    double timeout, deadline;
    int64_t cores;
    bool expects_runaway_memory;
} kerf_child_limits;

typedef struct {
    pid_t pid;
    const kerf_progress *progress;
    const kerf_case *latest; /* that it began */
    const kerf_child_limits *limits;
} kerf_watched;

/* The time that the child has spent on one call. Time in which it, or a thread or process that it
 * started, could run but had no core, or waited for the disk, does not count: a loaded machine
 * makes no hangs. */
typedef struct {
    uint64_t call;
    int phase;
    double spent, last_wall, last_cpu;
    double first_wall;
    double last_descendant_cpu; /* NAN until the main thread is first seen asleep */
    int64_t first_memory;       /* or 0 */
} kerf_stopwatch;

typedef enum {
    KERF_CHILD_ANSWERED,
    KERF_CHILD_DIED,
    KERF_CHILD_HUNG,
    KERF_CHILD_TOO_LARGE,
    KERF_CHILD_GIVEN_UP
} kerf_wait_result;

/* Returns KERF_CHILD_ANSWERED to wait on. `watch` starts as zeros, and goes from look to look. */
kerf_wait_result kerf_look_at_child(const kerf_watched *child, kerf_stopwatch *watch);

#endif
