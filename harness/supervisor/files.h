/* The user's files behind a target: where a stored path lies now, and which file a setup is. */
#ifndef KERF_SUPERVISOR_FILES_H
#define KERF_SUPERVISOR_FILES_H

#include "db/table.h"
#include "harness/supervisor/catalog.h"

/* A path in a row that also has its part's `folder` and `workspace`. If the project was copied or
 * moved along with its workspace, which is `dir` now, so was the file. The caller frees it. */
char *kerf_relocate(const kerf_row *setup, const char *column, const char *dir);

/* The file that holds the target's kernels and gives it its name, or "" if that is kerf's own. */
const char *kerf_file_of(const kerf_entry *entry);

/* A setup's `file`, from the rows of KERF_FILES_OF_TARGET. A file goes on where the same path left
 * off, or one that is gone. One that stands beside the others is another, if `may_be_another`. It
 * points into the rows or the entry. */
const char *kerf_choose_file(const kerf_entry *entry, const kerf_table *files, const char *dir,
                             bool may_be_another);

/* Whether a case that passes with the sanitizers `now` may still fail with those of `then`. */
bool kerf_lacks_sanitizers(const char *kind, int64_t then, int64_t now);

/* Those of the entry that are in the user's hands. */
int64_t kerf_sanitizers_of(const kerf_entry *entry);

#endif
