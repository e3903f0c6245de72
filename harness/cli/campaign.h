/* Carrying out a run of any mode in a workspace, and telling the user how it went. */
#ifndef KERF_CLI_CAMPAIGN_H
#define KERF_CLI_CAMPAIGN_H

#include "harness/cli/settings.h"
#include "harness/supervisor/provenance.h"
#include "harness/supervisor/supervise.h"

typedef struct {
    kerf_db *db;
    const char *dir;
    kerf_label part; /* the id to store it under */
    kerf_run_outcome outcome;
} kerf_campaign;

/* For settings that come from flags: checks their targets, selection and contracts. */
kerf_exit kerf_campaign_check(const kerf_settings *settings, kerf_error *error);

/* Fails if the run can do nothing at all, for a reason that is known in advance. */
bool kerf_campaign_can_start(const kerf_settings *settings, kerf_error *error);

/* Fails if it does not get to start. Work that is then not done is noted in the outcome. */
bool kerf_campaign_run(kerf_campaign *campaign, const kerf_settings *settings, kerf_error *error);

/* Prints the summary, saves the reports, and returns the exit code. */
kerf_exit kerf_campaign_end(const kerf_campaign *campaign, const kerf_settings *settings,
                            kerf_error *error);

/* Those three in turn, as a new run in the workspace `dir`. */
kerf_exit kerf_campaign_conduct(kerf_campaign *campaign, const char *dir,
                                const kerf_settings *settings, kerf_error *error);

#endif
