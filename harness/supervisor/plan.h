/* How a run's budget is divided. A unit is one target on one instruction set; a task is one
 * worker's share of a unit. A plan borrows its catalog and settings; kerf_plan_free releases the
 * rest. */
#ifndef KERF_SUPERVISOR_PLAN_H
#define KERF_SUPERVISOR_PLAN_H

#include "harness/supervisor/accepted.h"
#include "harness/supervisor/selection.h"

typedef struct {
    kerf_selection selection;
    const char *isa; /* or NULL for all */
    kerf_engine engine;
    double seconds; /* at least one of these two is not 0 */
    int64_t cases;
    int64_t seed, jobs, max_dim, max_findings;
    double timeout;
    kerf_accepted accepted;
} kerf_settings;

typedef struct {
    const kerf_entry *entry;
    const char *isa;
    kerf_text kernels; /* as a request has them */
    int64_t kernel_count;
    kerf_error problem; /* why it does not run, or no longer; empty if it does */
    double weight;
} kerf_unit;

typedef struct {
    kerf_unit *unit;
    uint64_t serial; /* tells the tasks of one unit apart */
    double deadline; /* or 0 */
    int64_t cases;   /* or 0 */
} kerf_task;

typedef struct {
    const kerf_settings *settings;
    kerf_unit *units;
    size_t unit_count;
    struct kerf_share *shares;
    size_t share_count;
    struct kerf_track *tracks; /* one for each job */
    double end;                /* of the time budget, or 0 */
} kerf_plan;

/* The clock starts here. */
void kerf_plan_make(kerf_plan *plan, const kerf_catalog *catalog, const kerf_settings *settings);

/* The next task for a job that is free. False if it has no more. */
bool kerf_plan_next(kerf_plan *plan, int64_t job, kerf_task *task);

void kerf_plan_free(kerf_plan *plan);

#endif
