/* The config file of a nightly run. docs/nightly.md gives the format. Each key stands for a flag.
 * kerf_config_free releases what reading allocates, also after an error. */
#ifndef KERF_CLI_CONFIG_H
#define KERF_CLI_CONFIG_H

#include "harness/cli/settings.h"

typedef struct {
    char *target; /* NULL for the keys above all sections */
    int line;
    struct kerf_config_value {
        char *text; /* or NULL */
        const char *key;
        int line;
    } values[KERF_FLAG_END];
} kerf_config_section;

typedef struct {
    const char *path;
    kerf_config_section common;
    kerf_config_section *targets;
    size_t target_count;
} kerf_config;

/* That of --config, or else the usual one if it is there, or NULL. */
const char *kerf_config_path(const kerf_arguments *arguments);

/* Borrows the path. Adds the section [accepted] to `accepted`. */
bool kerf_config_read(const char *path, kerf_config *config, kerf_accepted *accepted,
                      kerf_error *error);

/* Puts the file, and the value's line and key, before the error. Returns false. */
bool kerf_config_fail(const kerf_config *config, const struct kerf_config_value *value,
                      kerf_error *error);

void kerf_config_free(kerf_config *config);

#endif
