/* The findings that users accept, from files of theirs. docs/findings.md gives the format. A zeroed
 * list is empty; kerf_accepted_free releases it, also after an error. */
#ifndef KERF_SUPERVISOR_ACCEPTED_H
#define KERF_SUPERVISOR_ACCEPTED_H

#include "harness/protocol/protocol.h"

typedef struct {
    char id[KERF_ID_SIZE];
    char *reason;
    char *link; /* the first in the reason, or NULL */
    const char *path;
    int line;
} kerf_acceptance;

/* A line that says that a kernel's lost work is meant. */
typedef struct {
    char *glob, *reason;
} kerf_excuse;

/* What had been seen of a finding in one place when it was accepted. */
typedef struct {
    char id[KERF_ID_SIZE];
    char *place;
    kerf_text outline;
} kerf_accepted_extent;

#define KERF_EXTENT_MARK "#kerf-extent"
enum { KERF_MAX_ACCEPTED_FILE = 1 << 24 };

typedef struct {
    kerf_acceptance *entries;
    size_t count;
    kerf_excuse *excuses;
    size_t excuse_count;
    kerf_accepted_extent *extents;
    size_t extent_count;
} kerf_accepted;

/* Both add to the list, and borrow the path. The first takes the line apart. */
bool kerf_accepted_add_line(char *line, const char *path, int number, kerf_accepted *accepted,
                            kerf_error *error);
bool kerf_accepted_read(const char *path, kerf_accepted *accepted, kerf_error *error);

/* NULL if there is none. */
const kerf_acceptance *kerf_acceptance_of(const kerf_accepted *accepted, const char *id);

void kerf_accepted_free(kerf_accepted *accepted);

#endif
