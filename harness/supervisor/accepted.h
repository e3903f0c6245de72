/* The file in which users accept findings that they know of. docs/findings.md gives the format.
 * kerf_accepted_free releases what reading allocates, also after an error. */
#ifndef KERF_SUPERVISOR_ACCEPTED_H
#define KERF_SUPERVISOR_ACCEPTED_H

#include "harness/worker/protocol.h"

typedef struct {
    const char *id, *reason;
    int line;
} kerf_acceptance;

typedef struct {
    const char *path;
    kerf_text contents; /* which the entries point into */
    kerf_acceptance *entries;
    size_t count;
} kerf_accepted;

/* Borrows the path. */
bool kerf_accepted_read(const char *path, kerf_accepted *accepted, kerf_error *error);

bool kerf_is_accepted(const kerf_accepted *accepted, const char *id);

void kerf_accepted_free(kerf_accepted *accepted);

#endif
