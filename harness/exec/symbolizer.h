/* Turns addresses into source lines, through one llvm-symbolizer that lasts as long as the process.
 * The sanitizers would start one for each report, and have it read libc and kerf too. */
#ifndef KERF_EXEC_SYMBOLIZER_H
#define KERF_EXEC_SYMBOLIZER_H

#include "base/text.h"

/* It takes a while to load, so this lets it begin before it is needed. */
void kerf_symbolizer_start(void);

/* Adds two lines for each frame at that offset, the innermost first: the function, and
 * FILE:LINE:COLUMN. What is unknown starts with "??". Adds none if there is no symbolizer. */
void kerf_symbolize(const char *library, uintptr_t offset, kerf_text *frames);

/* While it is false, a sanitizer that asks for names gets none. */
extern bool kerf_reports_are_read;

#endif
