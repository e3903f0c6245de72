/* What a run records of when, where and on what it ran. */
#ifndef KERF_SUPERVISOR_PROVENANCE_H
#define KERF_SUPERVISOR_PROVENANCE_H

#include "harness/supervisor/units.h"

/* Starts with the time. Each sorts after the one that this process made before. */
kerf_label kerf_new_run_id(void);

/* The commit that git knows by that name where kerf was started, or "". */
kerf_label kerf_git_revision(const char *name);

/* git answers while the targets load. */
void kerf_ask_for_head(void);

/* The one that the user named, or else that answer; or NULL. */
const char *kerf_revision_of(const kerf_settings *settings);

/* The same for units on comparable machines, where a pass shows that a failure is fixed. */
kerf_label kerf_place_of(const kerf_unit *unit);

/* Changes with the library's version, the code that it loads, and the files that the user named. */
kerf_label kerf_build_of(const kerf_entry *entry);

/* Each once, with commas. */
void kerf_name_engines_and_lanes(const kerf_settings *settings, kerf_text *engines,
                                 kerf_text *lanes);

#endif
