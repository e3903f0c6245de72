/* Where kerf's own files are: lib/kerf, beside the folder of the program. */
#ifndef KERF_SUPERVISOR_HOME_H
#define KERF_SUPERVISOR_HOME_H

#include "base/error.h"
#include "harness/protocol/lanes.h"

/* A path under lib/kerf. The caller frees it. */
char *kerf_home_path(const char *format, ...) KERF_PRINTF(1);

bool kerf_lane_is_built(const char *lane, kerf_error *error);

/* Whether a program of that name is on the PATH. */
bool kerf_have_program(const char *name);

#endif
