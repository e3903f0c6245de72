/* Renderers: each reads the database and adds to the caller's text. */
#ifndef KERF_REPORTS_REPORTS_H
#define KERF_REPORTS_REPORTS_H

#include "db/db.h"
#include "harness/base/text.h"

/* The latest run, and every finding. */
typedef bool kerf_renderer(kerf_db *db, kerf_text *out, kerf_error *error);
kerf_renderer kerf_report_text, kerf_report_json;

/* What ran and what did not, then the findings that failed in that run. */
bool kerf_report_run(kerf_db *db, const char *run, kerf_text *out, kerf_error *error);

/* A row of `findings`: as one line, as a few, and with all that is stored. */
void kerf_finding_line(const kerf_row *row, kerf_text *out);
void kerf_finding_brief(const kerf_row *row, kerf_text *out);
void kerf_finding_full(const kerf_row *row, kerf_text *out);

/* A row as a JSON object, and the rows of a query as an array of them. */
void kerf_row_json(const kerf_row *row, kerf_text *out);
bool kerf_rows_json(kerf_db *db, kerf_query query, const char *argument, kerf_text *out,
                    kerf_error *error);

/* The rows of the user's own SQL. */
typedef bool kerf_sql_renderer(kerf_db *db, const char *sql, kerf_text *out, kerf_error *error);
kerf_sql_renderer kerf_sql_table, kerf_sql_json;

/* 1234567 as "1,234,567". */
typedef struct {
    char text[32];
} kerf_grouped;
kerf_grouped kerf_group_digits(int64_t count);

#endif
