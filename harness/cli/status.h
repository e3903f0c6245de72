/* What a run prints while it works: on a terminal a line that is redrawn, and elsewhere plain
 * lines. */
#ifndef KERF_CLI_STATUS_H
#define KERF_CLI_STATUS_H

#include "harness/supervisor/supervise.h"
#include "reports/coverage.h"

typedef struct {
    const kerf_settings *settings;
    bool live, drawn;
    const kerf_journal *journal;
    int64_t coverage_stores; /* when `branches` was read */
    kerf_share branches;
    double next_time, last_time, rate;
    int64_t last_cases, announced;
} kerf_status_line;

/* The watcher borrows `line`. */
kerf_watcher kerf_status_start(kerf_status_line *line, const kerf_journal *journal);

/* Takes the live line off the screen. */
void kerf_status_clear(kerf_status_line *line);

#endif
