/* From flags to the settings of a run. Settings borrow the arguments' strings. kerf_settings_free
 * releases the rest, also after an error. */
#ifndef KERF_CLI_SETTINGS_H
#define KERF_CLI_SETTINGS_H

#include "harness/cli/command.h"
#include "harness/supervisor/settings.h"

#define KERF_RUN_FLAGS                                                                      \
    (KERF_TAKES(TARGET) | KERF_TAKES(OP) | KERF_TAKES(DTYPE) | KERF_TAKES(KERNEL) |         \
     KERF_TAKES(ISA) | KERF_TAKES(LIBRARY) | KERF_TAKES(REFERENCE) | KERF_TAKES(CONTRACT) | \
     KERF_TAKES(ENGINE) | KERF_TAKES(LANE) | KERF_TAKES(TIME) | KERF_TAKES(CASES) |         \
     KERF_TAKES(SEED) | KERF_TAKES(JOBS) | KERF_TAKES(MAX_DIM) | KERF_TAKES(TIMEOUT) |      \
     KERF_TAKES(MAX_FINDINGS) | KERF_TAKES(ACCEPTED) | KERF_TAKES(REVISION) | KERF_TAKES(DIR))

#define KERF_DEFAULT_ACCEPTED "kerf-accepted.txt"

/* Checks the flags that need neither a target nor a file. */
bool kerf_check_flags(const kerf_arguments *arguments, kerf_error *error);

/* Fills in all but the groups, and adds to the accepted findings. `settings` has its mode. */
bool kerf_settings_from_flags(const kerf_arguments *arguments, kerf_settings *settings,
                              kerf_error *error);

/* Loads the targets, as one more group for each lane. In a lane that is not built, they do not
 * load. */
bool kerf_add_groups(const kerf_arguments *arguments, kerf_settings *settings, kerf_error *error);

/* Fails on a name in the selection that none of the groups from `first` on knows. */
bool kerf_check_selection(const kerf_settings *settings, size_t first,
                          const kerf_selection *selection, const char *isa, kerf_error *error);

/* Fails on a section of a contract file that matches no kernel of the targets that it is for. */
bool kerf_check_contracts(const kerf_settings *settings, kerf_error *error);

void kerf_settings_free(kerf_settings *settings);

#endif
