/* Lists of globs with commas between them, as flags give them. */
#ifndef KERF_BASE_GLOBS_H
#define KERF_BASE_GLOBS_H

#include <stdbool.h>

/* NULL matches every name. */
bool kerf_matches_any(const char *globs, const char *name);

#endif
