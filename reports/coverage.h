/* What cases have reached in the source of instrumented code. kerf_coverage_free releases it, also
 * after an error. */
#ifndef KERF_REPORTS_COVERAGE_H
#define KERF_REPORTS_COVERAGE_H

#include "db/db.h"

typedef struct {
    int64_t reached, all;
} kerf_share;

/* One text of one file, in all the builds and modules that hold it. */
typedef struct {
    char *path;     /* absolute if the file is on this machine, and else from the run's folder */
    kerf_text text; /* empty if it is not known what was compiled */
    char **lines;   /* in that, without their ends */
    size_t line_count;
    kerf_place *places; /* in the order of the text; a condition's false follows its true */
    size_t place_count;
    kerf_share of_branches, of_lines;
} kerf_covered_file;

typedef struct {
    kerf_covered_file *files;
    size_t file_count;
    kerf_text targets; /* their names, with commas */
    kerf_share of_branches, of_lines;
    bool whole;      /* every place was reached */
    kerf_text stale; /* lines on what was left out, because it has changed on this machine */
} kerf_coverage;

/* Of the builds in that run, whatever has become of their files since. `targets` are globs, or
 * NULL. Without a run, it is of each target's latest, and leaves out what has changed since. */
bool kerf_coverage_load(kerf_db *db, const char *run, const char *targets, kerf_coverage *coverage,
                        kerf_error *error);
void kerf_coverage_free(kerf_coverage *coverage);

/* Rounded down, so that 100 means all. */
int64_t kerf_percent(kerf_share share);

/* "Reached 91% of branches (20 of 22) and 97% of lines in mine.", or nothing if there is no file.
 */
void kerf_coverage_sentence(const kerf_coverage *coverage, kerf_text *out);

/* One place that is worth telling of. `code` points into the file's text, and may be empty. */
typedef struct {
    const kerf_place *place;
    const char *what;
    const char *code;
    int code_size;
} kerf_miss;

/* In the order of the text. The caller frees the array. */
kerf_miss *kerf_misses_of(const kerf_covered_file *file, size_t *count);

/* A line of FILE:LINE for each miss, and all places as lcov's tracefile. */
void kerf_coverage_text(const kerf_coverage *coverage, kerf_text *out);
void kerf_coverage_lcov(const kerf_coverage *coverage, kerf_text *out);

#endif
