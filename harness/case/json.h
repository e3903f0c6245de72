/* Cases as JSON, for people. docs/cases.md gives the format. Workers do not link this. */
#ifndef KERF_CASE_JSON_H
#define KERF_CASE_JSON_H

#include "base/text.h"
#include "harness/case/case.h"

enum { KERF_MAX_CASE_FILE = 1 << 20 };

/* Adds a valid case to `json`. */
void kerf_case_to_json(const kerf_case *it, kerf_text *json);

/* Gives a valid case of its op. Errors name the field, or the line. */
bool kerf_case_from_json(const char *json, kerf_case *it, kerf_error *error);

/* Likewise from case JSON or kerf's bytes, in a file or as read from one. */
bool kerf_case_from_contents(kerf_text *contents, kerf_case *it, kerf_error *error);
bool kerf_case_from_file(const char *path, kerf_case *it, kerf_error *error);

#endif
