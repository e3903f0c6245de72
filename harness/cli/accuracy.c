#include "harness/cli/campaign.h"

#include "base/clock.h"
#include "base/printable.h"
#include "harness/supervisor/accuracy.h"

#include <signal.h>
#include <stdio.h>

enum { MOST_NAMED = 8 };

/* Adds a line for each reason that some selected kernels of a target have for not being run. */
static void name_unfit(const kerf_entry *entry, const kerf_selection *selection, kerf_text *lines)
{
    const kerf_kernel_info *end = entry->info.kernels + entry->info.kernel_count;
    kerf_text reasons = {0};
    for (const kerf_kernel_info *first = entry->info.kernels; first < end; first++) {
        const char *reason = first->no_inputs_because;
        if (!*reason || !kerf_selects(selection, first) ||
            kerf_list_holds(kerf_text_string(&reasons), reason))
            continue;
        kerf_text names = {0};
        size_t count = 0;
        for (const kerf_kernel_info *kernel = first; kernel < end; kernel++)
            if (kerf_selects(selection, kernel) && kerf_same(kernel->no_inputs_because, reason) &&
                count++ < MOST_NAMED)
                kerf_text_item(&names, ", ", "%s", kernel->name);
        if (count > MOST_NAMED)
            kerf_text_printf(&names, " and %zu more", count - MOST_NAMED);
        kerf_text_item(lines, "\n", "not run (%s): %s: %s", reason, entry->info.name, names.data);
        kerf_text_printf(&reasons, " %s ", reason);
        kerf_text_free(&names);
    }
    kerf_text_free(&reasons);
}

/* Narrows the selection to kernels of one argument, and names the others. */
static bool choose_kernels(kerf_settings *settings, kerf_error *error)
{
    kerf_text unfit = {0};
    bool any_fits = false;
    for (kerf_group *group = settings->groups; group < settings->groups + settings->group_count;
         group++) {
        const kerf_selection asked = group->selection;
        group->selection.one_argument = true;
        group->engines = 1U << KERF_EVERY_INPUT;
        group->coverage_engines = 0;
        for (const kerf_entry *entry = group->catalog.entries;
             entry < group->catalog.entries + group->catalog.count; entry++) {
            if (group == settings->groups)
                name_unfit(entry, &asked, &unfit);
            for (size_t i = 0; i < entry->info.kernel_count; i++)
                any_fits |= kerf_selects(&group->selection, &entry->info.kernels[i]);
        }
    }
    kerf_make_printable(&unfit);
    const bool good = any_fits || unfit.size == 0;
    if (!good)
        kerf_error_set(error,
                       "no kernel is an element-wise function of one argument; for others, use "
                       "'kerf run'\n%s",
                       unfit.data);
    else if (unfit.size > 0)
        puts(unfit.data);
    kerf_text_free(&unfit);
    return good;
}

static kerf_exit measure(const kerf_arguments *arguments, kerf_settings *settings,
                         kerf_error *error)
{
    kerf_exit status = kerf_campaign_check(settings, error);
    if (status != KERF_EXIT_CLEAN)
        return status;
    if (!choose_kernels(settings, error))
        return KERF_EXIT_BAD_INPUT;
    settings->seed = 0;
    settings->seconds = arguments->flags[KERF_FLAG_TIME] ? settings->seconds : 0;
    settings->cases = kerf_max(kerf_cases_of_every_input(settings), 1);
    kerf_campaign campaign = {0};
    status = kerf_campaign_conduct(&campaign, kerf_dir(arguments), settings, error);
    /* No input that is left could undo a finding. */
    return campaign.outcome.only_inputs_left && campaign.outcome.findings > 0 ? KERF_EXIT_FINDINGS
                                                                              : status;
}

static kerf_exit accuracy(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_settings settings = {KERF_MODE_RUN, .start = kerf_now(), .every_input = true};
    signal(SIGPIPE, SIG_IGN);
    const bool good =
        (arguments->target_count > 0 ||
         kerf_fail(error, "name a target, as in: kerf accuracy --target sleef --kernel 'exp*'")) &&
        kerf_settings_from_flags(arguments, &settings, error) &&
        kerf_add_groups(arguments, &settings, error);
    const kerf_exit status = good ? measure(arguments, &settings, error) : KERF_EXIT_BAD_INPUT;
    kerf_settings_free(&settings);
    return status;
}

const kerf_command kerf_accuracy_command = {
    .name = "accuracy",
    .summary = "try every input of a one-argument kernel, and measure its worst error",
    .details =
        "Gives each element-wise kernel of one argument all inputs that its contract allows, if\n"
        "they have up to 32 bits. For f64 it tries the hardest and a dense spread, which is not\n"
        "exhaustive. It prints the worst error, plots error against input in the HTML report, and\n"
        "stores a finding for what breaks the contract. It runs each instruction set that this "
        "CPU\n"
        "has, until it is done. Ctrl-C or --time stops it early, with the share that it has "
        "tried.\n\n"
        "Exits 0 if clean, 1 with findings, 2 on bad input, and 3 if inputs were left untried.\n\n"
        "  kerf accuracy --target ./exp.so\n"
        "  kerf accuracy --target sleef --op exp --dtype f32 --isa avx2\n",
    .flags = KERF_RUN_FLAGS & ~(KERF_TAKES(ENGINE) | KERF_TAKES(CASES) | KERF_TAKES(SEED) |
                                KERF_TAKES(MAX_DIM) | KERF_TAKES(REFERENCE)),
    .run = accuracy,
};
