#include "harness/exec/watch.h"

#include "base/clock.h"
#include "base/cpu.h"
#include "base/proc.h"
#include "harness/exec/interrupt.h"

#include <math.h>

/* The limit for a child that is outside the kernel, or printing a report. */
static const double own_code_seconds = 60;
/* Added to the timeout for each unit of a case's work: far more than a slow, checked loop needs. */
static const double seconds_per_work = 50e-9 * KERF_SLOWNESS;

/* A tiled case that needs more than this is given up: its kernel is too slow, or packs its
 * operands. */
static const double most_tiled_seconds = 20;
static const int64_t most_huge_memory = INT64_C(700) << 20;
/* So is a pool of more threads than cores that computes for this long: they spin for each other. */
static const double most_crowded_seconds = 0.5;
/* Any other case has tensors of 128 MiB at most. */
static const int64_t most_growth = INT64_C(2) << 30;
static const int64_t brief_growth = INT64_C(24) << 20;

/* Adds the time since the last look, for a child whose main thread is asleep. Returns whether
 * another of its threads, or a process that it started, is runnable. */
static bool count_wait(pid_t process, const kerf_stopwatch *before, kerf_stopwatch *watch)
{
    kerf_family family;
    kerf_family_of(process, &family);
    watch->last_descendant_cpu = family.descendant_seconds;
    const double wall = watch->last_wall - before->last_wall;
    const double cpu = watch->last_cpu - before->last_cpu +
                       fmax(family.descendant_seconds - before->last_descendant_cpu, 0);
    /* Work on many cores at once counts once. A long pause between two looks at a sleeping child
     * means that the worker was stopped too. */
    watch->spent += fmin(wall, family.runnable ? cpu : 10e-3 * KERF_LOOK_MILLISECONDS);
    return family.runnable;
}

static bool is_overdue(const kerf_watched *child, kerf_stopwatch *watch, char state)
{
    const kerf_progress *progress = child->progress;
    const double wall = kerf_now();
    const double cpu = kerf_cpu_seconds_of(child->pid);
    const kerf_stopwatch before = *watch;
    *watch = (kerf_stopwatch){progress->calls, progress->phase, 0, wall, cpu, wall, NAN};
    if (before.last_wall == 0 || watch->call != before.call || watch->phase != before.phase)
        return false;
    watch->spent = before.spent;
    watch->first_wall = before.first_wall;
    watch->last_descendant_cpu = before.last_descendant_cpu;
    watch->first_memory = before.first_memory;
    bool computing = kerf_is_runnable(state);
    if (computing)
        watch->spent += cpu - before.last_cpu;
    else
        computing = count_wait(child->pid, &before, watch);
    const double allowance = (double)progress->work * seconds_per_work + progress->extra_seconds;
    /* The threads of a pool may spin while one of them waits for a core. */
    const int pool = child->latest->schedule.pool;
    const double patience = pool > 1 && computing ? 2 * pool : 1;
    return watch->spent > patience * ((watch->phase == KERF_IN_KERNEL ? child->limits->timeout
                                                                      : own_code_seconds) +
                                      allowance);
}

static bool is_tiled(const kerf_watched *child)
{
    return child->latest->huge && child->progress->work > KERF_MAX_ELEMENTS;
}

kerf_wait_result kerf_look_at_child(const kerf_watched *child, kerf_stopwatch *watch)
{
    const bool in_kernel = child->progress->phase == KERF_IN_KERNEL;
    const bool huge = child->latest->huge;
    const char state = kerf_state_of(child->pid);
    if (state == 'Z') /* while a process that it started holds the channel open */
        return KERF_CHILD_DIED;
    if (is_overdue(child, watch, state))
        return KERF_CHILD_HUNG;
    if (in_kernel && state == 'R' && child->latest->schedule.pool > child->limits->cores &&
        watch->spent > most_crowded_seconds + child->progress->extra_seconds)
        return KERF_CHILD_GIVEN_UP;
    const int64_t memory = in_kernel && watch->spent > 0 ? kerf_memory_of(child->pid) : 0;
    watch->first_memory = watch->first_memory ? watch->first_memory : memory;
    if (huge ? memory > most_huge_memory
             : memory - watch->first_memory >
                   (child->limits->expects_runaway_memory ? brief_growth : most_growth))
        return huge ? KERF_CHILD_GIVEN_UP : KERF_CHILD_TOO_LARGE;
    const bool late =
        kerf_interrupted() || (child->limits->deadline > 0 && kerf_now() > child->limits->deadline);
    return in_kernel && is_tiled(child) &&
                   (late || watch->last_wall - watch->first_wall > most_tiled_seconds)
               ? KERF_CHILD_GIVEN_UP
               : KERF_CHILD_ANSWERED;
}
