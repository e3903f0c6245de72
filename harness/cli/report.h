/* The formats of a report. */
#ifndef KERF_CLI_REPORT_H
#define KERF_CLI_REPORT_H

#include "harness/cli/command.h"
#include "reports/reports.h"

/* Writes every format into the workspace's reports/. */
bool kerf_save_reports(const kerf_report *report, const char *dir, kerf_error *error);

/* Prints the summary, between blank lines. */
void kerf_print_summary(const kerf_report *report);

#endif
