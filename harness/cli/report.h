/* The formats of a report. */
#ifndef KERF_CLI_REPORT_H
#define KERF_CLI_REPORT_H

#include "harness/cli/command.h"
#include "reports/reports.h"

/* Writes every format into the workspace's reports/. */
bool kerf_save_reports(const kerf_report *report, const char *dir, kerf_error *error);

/* Prints the summary, between blank lines. */
void kerf_print_summary(const kerf_report *report);

/* Joins each --target with commas. Each must be a glob of some target in the workspace. */
bool kerf_read_target_globs(kerf_db *db, const kerf_arguments *arguments, kerf_text *globs,
                            kerf_error *error);

/* Prints the share that was reached, if any code has coverage, and how to see the rest. */
void kerf_print_coverage(const kerf_coverage *coverage, const kerf_arguments *place);

#endif
