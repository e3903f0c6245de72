/* The file behind --contract, in which users state what their library documents. docs/targets.md
 * gives the format. */
#ifndef KERF_CASE_CONTRACT_FILE_H
#define KERF_CASE_CONTRACT_FILE_H

#include "base/error.h"
#include "base/text.h"
#include "kerf/contract.h"

enum { KERF_MAX_CONTRACT_FILE = 1 << 16 };

/* Applies the lines that hold for `kernel`, and checks all of them. Errors name the line. */
bool kerf_contract_apply(const char *text, const char *kernel, kerf_contract *contract,
                         kerf_error *error);

/* Appends a line for each clause that is set. */
void kerf_contract_write(const kerf_contract *contract, kerf_text *text);

/* Calls `check` with the glob of each section, until it fails. The error then names the line. */
typedef bool kerf_section_check(const void *context, const char *glob, kerf_error *error);
bool kerf_contract_check_sections(const char *text, kerf_section_check *check, const void *context,
                                  kerf_error *error);

#endif
