/* The profiles that a run's workers send. They wait in its scratch folder, and are stored from time
 * to time as the places that were reached. kerf_profiles_finish releases them. */
#ifndef KERF_SUPERVISOR_PROFILES_H
#define KERF_SUPERVISOR_PROFILES_H

#include "harness/supervisor/journal.h"

typedef struct {
    kerf_journal *journal;
    struct kerf_profiled_module *modules;
    size_t module_count;
    double next_store;
    int64_t stores;     /* how often the database has been brought up to date */
    kerf_error problem; /* the first reason why some code has no coverage; it fails no run */
} kerf_profiles;

void kerf_profiles_add(kerf_profiles *profiles, const kerf_unit *unit, const kerf_profile *profile);

/* Stores those that wait, unless that would take more than a small share of the time. */
void kerf_profiles_store_if_due(kerf_profiles *profiles);

void kerf_profiles_finish(kerf_profiles *profiles);

#endif
