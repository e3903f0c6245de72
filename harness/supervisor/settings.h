/* What a run is to do. Whoever fills it in owns its memory. */
#ifndef KERF_SUPERVISOR_SETTINGS_H
#define KERF_SUPERVISOR_SETTINGS_H

#include "harness/supervisor/accepted.h"
#include "harness/supervisor/selection.h"

typedef enum {
    KERF_MODE_RUN,
    KERF_MODE_NIGHTLY,
    KERF_MODE_PULL_REQUEST,
    KERF_MODE_BASE /* the stored findings alone, on the build that a pull request starts from */
} kerf_mode;

/* Targets that share a lane, a contract and a selection. */
typedef struct {
    kerf_catalog catalog;
    kerf_selection selection;
    const char *isa;  /* or NULL for all */
    unsigned engines; /* a bit for each kerf_engine */
    double weight;    /* of each target's time, beside the usual 1 */
} kerf_group;

typedef struct {
    kerf_mode mode;
    kerf_group *groups;
    size_t group_count;
    double start;   /* on kerf_now's clock */
    double seconds; /* at least one of these two is not 0 */
    int64_t cases;
    int64_t seed, jobs, max_dim, max_findings;
    int64_t shard, shards; /* from 1 */
    const char *night;     /* what its shards have in common, or NULL for a name from the date */
    const char *revision;  /* or NULL */
    double timeout;
    kerf_accepted accepted;
} kerf_settings;

#endif
