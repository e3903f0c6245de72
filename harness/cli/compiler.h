/* Runs a compiler, and keeps its commands in the plugin that they build. */
#ifndef KERF_CLI_COMPILER_H
#define KERF_CLI_COMPILER_H

#include "base/error.h"

/* Whether the next word belongs to this flag, as with -I. */
bool kerf_flag_takes_value(const char *flag);

/* `command` ends with NULL. One that compiles a source leaves a note beside its object. One that
 * links puts the notes of its objects into the result, as harness/protocol/build_record.h says.
 * False if it cannot start; otherwise `*succeeded` says how it ended. */
bool kerf_run_compiler(char *const *command, bool *succeeded, kerf_error *error);

#endif
