/* The workspace's SQLite database. All SQL is in this folder. The caller closes what it opens; rows
 * and their strings last only for the callback. */
#ifndef KERF_DB_DB_H
#define KERF_DB_DB_H

#include "harness/base/error.h"

#include <stdint.h>

typedef struct kerf_db kerf_db;

/* Opening to write creates the file. A database of a later version is refused. */
kerf_db *kerf_db_open(const char *path, bool writable, kerf_error *error);
void kerf_db_close(kerf_db *db);

/* Writing. Between begin and commit, a write that fails makes the commit fail and undo them all. */

void kerf_db_begin(kerf_db *db);
bool kerf_db_commit(kerf_db *db, kerf_error *error);

typedef struct {
    const char *id, *revision, *engine, *lane, *machine, *cpu, *kerf_version;
    int64_t seed;
} kerf_run_record;

typedef struct {
    const char *id, *run, *target, *isa, *lane, *plugin, *library, *contract, *version;
    const char *problem; /* or NULL */
} kerf_setup_record;

typedef struct {
    const char *setup, *kernel, *op, *dtype;
    int64_t cases, rejected, skipped, trivial, elements;
} kerf_work_record;

typedef struct {
    const char *id, *setup, *kernel, *op, *dtype, *kind, *subject, *side, *summary, *smallest;
    const char *needs, *ignores, *expected, *got, *bound, *report, *case_json;
    int64_t elements;
} kerf_finding_record;

void kerf_db_start_run(kerf_db *db, const kerf_run_record *run);
void kerf_db_end_run(kerf_db *db, const char *run, const char *status);
void kerf_db_put_setup(kerf_db *db, const kerf_setup_record *setup);

void kerf_db_accept(kerf_db *db, const char *finding, const char *run, const char *reason);

/* Adds to the kernel's counts. */
void kerf_db_add_work(kerf_db *db, const kerf_work_record *work);

/* A finding that is there already keeps whichever case is smaller. */
void kerf_db_put_finding(kerf_db *db, const kerf_finding_record *finding);

/* `outcome` is "failed", "flaky" or "passed". A pass is kept only where the finding has failed with
 * the same instruction set and lane: elsewhere it says nothing. */
void kerf_db_observe(kerf_db *db, const char *finding, const char *setup, const char *outcome,
                     int64_t hits);

/* Reading. */

typedef struct kerf_row kerf_row;
typedef void kerf_row_visitor(void *context, const kerf_row *row);

typedef enum {
    KERF_ALL_FINDINGS,         /* the view `findings` */
    KERF_FINDINGS_WITH_PREFIX, /* whose id starts with the argument */
    KERF_FINDINGS_OF_RUN,      /* that failed in that run */
    KERF_CASES_OF_TARGET,      /* id, kind, case_json, first_run */
    KERF_SETUPS_OF_FINDING,    /* plugin, library, contract, lane, isa: where it last failed */
    KERF_IDLE_ACCEPTANCES,     /* finding: accepted in that run, and fixed or unknown */
    KERF_ALL_RUNS,             /* the view `runs` */
    KERF_LATEST_RUN,
    KERF_OPEN_RUNS,     /* id */
    KERF_SETUPS_OF_RUN, /* target, isa, version, problem, cases, rejected, idle_kernels */
    KERF_KERNELS_OF_RUN /* the view `kernel_stats` */
} kerf_query;

bool kerf_db_read(kerf_db *db, kerf_query query, const char *argument, kerf_row_visitor *visit,
                  void *context, kerf_error *error);

/* The user's own SQL: one statement, which only reads. `visit` is first called without values, to
 * give the column names. */
bool kerf_db_read_sql(kerf_db *db, const char *sql, kerf_row_visitor *visit, void *context,
                      kerf_error *error);

typedef enum { KERF_CELL_NULL, KERF_CELL_NUMBER, KERF_CELL_TEXT } kerf_cell_type;

bool kerf_row_has_values(const kerf_row *row);
int kerf_row_size(const kerf_row *row);
const char *kerf_row_name(const kerf_row *row, int column);
kerf_cell_type kerf_row_type(const kerf_row *row, int column);
const char *kerf_row_cell(const kerf_row *row, int column); /* "" for NULL */
const char *kerf_row_text(const kerf_row *row, const char *name);
int64_t kerf_row_int(const kerf_row *row, const char *name);

#endif
