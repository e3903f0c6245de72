/* Writes one run into its workspace as it happens. The first failure to write is kept, and ends the
 * run. kerf_journal_close releases it. */
#ifndef KERF_SUPERVISOR_JOURNAL_H
#define KERF_SUPERVISOR_JOURNAL_H

#include "db/db.h"
#include "harness/supervisor/plan.h"

enum { KERF_RUN_ID_SIZE = 40 };

typedef struct {
    kerf_db *db;
    const char *dir;
    const kerf_catalog *catalog;
    char run[KERF_RUN_ID_SIZE];
    int lock;
    kerf_error failure; /* empty if there is none */
} kerf_journal;

/* Borrows its arguments. Also marks runs whose process has died as interrupted. */
bool kerf_journal_open(kerf_journal *journal, kerf_db *db, const char *dir,
                       const kerf_catalog *catalog, const kerf_plan *plan, kerf_error *error);

/* Call again when the unit's problem changes. */
void kerf_journal_unit(kerf_journal *journal, const kerf_unit *unit);

/* Adds the counts by which `now` is ahead of `before`, an earlier report of the same worker. */
void kerf_journal_progress(kerf_journal *journal, const kerf_unit *unit,
                           const kerf_progress_report *before, const kerf_progress_report *now);

void kerf_journal_result(kerf_journal *journal, const kerf_unit *unit, const kerf_result *result);
void kerf_journal_hits(kerf_journal *journal, const kerf_unit *unit, const kerf_hits *hits);

/* Adds the target's stored findings to a request: all, or only those of earlier runs. */
void kerf_journal_stored(kerf_journal *journal, const kerf_unit *unit, bool earlier_only,
                         kerf_request *request);

void kerf_journal_close(kerf_journal *journal, const char *status);

#endif
