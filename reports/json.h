/* For the formats that are, or hold, JSON. */
#ifndef KERF_REPORTS_JSON_H
#define KERF_REPORTS_JSON_H

#include "reports/reports.h"

#include <cjson/cJSON.h>

/* The JSON report, or NULL. The caller deletes it. */
cJSON *kerf_report_object(const kerf_report *report, kerf_error *error);

/* Adds the rows of a query as kerf_report_table has it. */
bool kerf_json_add_query(cJSON *object, const char *name, const kerf_report *report,
                         kerf_query query, kerf_error *error);

/* Adds each file's source and misses, for the HTML report. */
void kerf_json_add_sources(cJSON *object, const kerf_coverage *coverage);

/* Deletes the tree. */
void kerf_json_print(cJSON *json, kerf_text *out);

#endif
