#include "harness/cli/campaign.h"

#include "base/clock.h"
#include "harness/supervisor/home.h"
#include "harness/supervisor/workspace.h"

#include <signal.h>

/* It is bad input if every target was named and is no library or plugin. One that only lacks a
 * device is a good name, for which work is not done. */
static kerf_exit check_targets(const kerf_settings *settings, kerf_error *error)
{
    kerf_text problems = {0};
    bool any_lane = false;
    bool any_good = false;
    for (size_t s = 0; s < settings->group_count; s++) {
        const kerf_catalog *catalog = &settings->groups[s].catalog;
        if (!kerf_lane_is_built(catalog->lane, error))
            continue;
        any_lane = true;
        any_good |= catalog->count == 0;
        for (const kerf_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
             entry++) {
            any_good |= !entry->named || entry->loaded || entry->info.no_device;
            kerf_text_item(&problems, "\nkerf: ", "%s%s%s: %s", entry->plugin,
                           entry->library[0] ? ":" : "", entry->library, entry->problem.text);
        }
    }
    if (any_lane)
        KERF_SET_STRING(error->text, problems.data);
    else
        kerf_error_prefix(error, "not run");
    kerf_text_free(&problems);
    return !any_lane ? KERF_EXIT_NOT_DONE : any_good ? KERF_EXIT_CLEAN : KERF_EXIT_BAD_INPUT;
}

static kerf_exit run_settings(const kerf_arguments *arguments, const kerf_settings *settings,
                              kerf_error *error)
{
    const kerf_group *group = &settings->groups[0];
    kerf_exit status = check_targets(settings, error);
    if (status != KERF_EXIT_CLEAN)
        return status;
    if (!kerf_check_selection(settings, 0, &group->selection, group->isa, error) ||
        !kerf_check_contracts(settings, error))
        return KERF_EXIT_BAD_INPUT;
    kerf_campaign campaign = {.dir = kerf_dir(arguments), .part = kerf_new_run_id()};
    if (kerf_campaign_can_start(settings, error))
        campaign.db = kerf_workspace_open(campaign.dir, error);
    status = campaign.db && kerf_campaign_run(&campaign, settings, error)
                 ? kerf_campaign_end(&campaign, settings, error)
                 : KERF_EXIT_NOT_DONE;
    kerf_db_close(campaign.db);
    return status;
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_settings settings = {KERF_MODE_RUN, .start = kerf_now()};
    signal(SIGPIPE, SIG_IGN); /* a reader that goes away must not cost the run */
    const bool good = kerf_settings_from_flags(arguments, &settings, error) &&
                      kerf_add_groups(arguments, &settings, error);
    const kerf_exit status = good ? run_settings(arguments, &settings, error) : KERF_EXIT_BAD_INPUT;
    kerf_settings_free(&settings);
    return status;
}

const kerf_command kerf_run_command = {
    .name = "run",
    .summary = "fuzz kernels against their references, and store the findings",
    .details =
        "Fuzzes each target on each instruction set that this CPU has, after running the findings\n"
        "that the workspace holds for it. Without --target, it takes all that are installed.\n"
        "--target, --op, --dtype and --kernel can be repeated; --engine and --lane take lists, as "
        "a,b.\n"
        "It runs for a minute unless told otherwise. Ctrl-C stops it and keeps everything.\n"
        "For instrumented code it gives the share of branches reached; see 'kerf coverage'.\n\n"
        "Exits 0 if clean, 1 with findings, 2 on bad input, and 3 if work was not done.\n\n"
        "  kerf run --target blis --op gemm --time 10m\n"
        "  kerf run --target cblas:./libmyblas.so --engine libfuzzer\n"
        "  kerf run --target simd --seed 7 --cases 100000\n",
    .flags = KERF_RUN_FLAGS,
    .run = run,
};
