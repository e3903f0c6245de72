#include "harness/cli/campaign.h"

#include "base/clock.h"

#include <signal.h>

static const double seconds_per_pair = 20;

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_settings settings = {KERF_MODE_RUN, .start = kerf_now()};
    signal(SIGPIPE, SIG_IGN); /* a reader that goes away must not cost the run */
    const bool good = kerf_settings_from_flags(arguments, &settings, error) &&
                      kerf_add_groups(arguments, &settings, error);
    if (good && !arguments->flags[KERF_FLAG_TIME] && !arguments->flags[KERF_FLAG_CASES] &&
        arguments->flags[KERF_FLAG_REFERENCE])
        settings.seconds =
            fmax(settings.seconds, seconds_per_pair * (double)settings.groups[0].catalog.count /
                                       (double)settings.jobs);
    kerf_exit status = good ? kerf_campaign_check(&settings, error) : KERF_EXIT_BAD_INPUT;
    if (status == KERF_EXIT_CLEAN)
        status = kerf_campaign_conduct(&(kerf_campaign){0}, kerf_dir(arguments), &settings, error);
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
        "  kerf run --target solution.py --reference problem.py\n"
        "  kerf run --target simd --seed 7 --cases 100000\n",
    .flags = KERF_RUN_FLAGS,
    .run = run,
};
