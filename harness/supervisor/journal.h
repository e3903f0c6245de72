/* Writes one run, or one shard of it, into its workspace as it happens. The first failure to read
 * or write is kept, and ends the run. kerf_journal_close releases it. */
#ifndef KERF_SUPERVISOR_JOURNAL_H
#define KERF_SUPERVISOR_JOURNAL_H

#include "db/db.h"
#include "harness/supervisor/plan.h"

enum { KERF_RUN_ID_SIZE = 40 };

typedef struct {
    kerf_db *db;
    const char *dir;
    const kerf_plan *plan;
    char part[KERF_RUN_ID_SIZE];
    char run[KERF_RUN_ID_SIZE]; /* the same, unless another of its shards is in the workspace */
    int lock;
    kerf_text unexamined; /* ids between spaces: the failures that workers are examining */
    kerf_error failure;   /* empty if there is none */
} kerf_journal;

/* Borrows its arguments. Also marks runs whose process has died as interrupted. */
bool kerf_journal_open(kerf_journal *journal, kerf_db *db, const char *dir, const char *part,
                       const kerf_plan *plan, kerf_error *error);

void kerf_journal_fail(kerf_journal *journal, const kerf_error *error);
void kerf_journal_commit(kerf_journal *journal);

/* As kerf_db_table. */
bool kerf_journal_read(kerf_journal *journal, kerf_query query, kerf_query_arguments arguments,
                       kerf_table *table);

typedef struct {
    char text[KERF_RUN_ID_SIZE + 24];
} kerf_setup_id;
kerf_setup_id kerf_journal_setup(const kerf_journal *journal, const kerf_unit *unit);

/* Call again when the unit's problem changes. */
void kerf_journal_unit(kerf_journal *journal, const kerf_unit *unit);

/* Adds the counts by which `now` is ahead of `before`, an earlier report of the same worker. */
void kerf_journal_progress(kerf_journal *journal, const kerf_unit *unit,
                           const kerf_progress_report *before, const kerf_progress_report *now);

void kerf_journal_reviews(kerf_journal *journal, const kerf_unit *unit,
                          const kerf_corpus_review *reviews, size_t count);

/* `status` is NULL for a run that did not get to start. */
void kerf_journal_close(kerf_journal *journal, const char *status);

#endif
