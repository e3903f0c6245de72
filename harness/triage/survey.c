#include "harness/triage/survey.h"

#include "harness/base/clock.h"
#include "harness/base/random.h"
#include "harness/case/generate.h"

/* A failure that is no wrong value costs a process, and a hang far more. */
enum {
    CASES = 640,
    MOST_WORK = 1 << 14,
    MOST_KNOWN_DEATHS = 12,
    MOST_DEATHS = 48,
    DEATHS_PER_HANG = 24
};

/* For a slow kernel. With a budget in cases, only one that is very slow depends on the clock. */
static const double most_seconds = 1, most_seconds_without_clock = 10;

/* Whether the case is sure to cost a process, and enough of those have run. */
static bool is_spared(const kerf_ledger *ledger, const kerf_runnable *kernel, const kerf_case *it,
                      int deaths)
{
    for (const kerf_region *region = ledger->regions;
         region < ledger->regions + ledger->region_count; region++)
        if (region->finding->kernel == kernel && !kerf_is_value_kind(region->signature.kind) &&
            (deaths >= MOST_KNOWN_DEATHS || kerf_is_endless(&region->signature)) &&
            kerf_trigger_matches(&region->trigger, it))
            return true;
    return false;
}

kerf_runs *kerf_survey(const kerf_investigator *investigator, const kerf_runnable *kernel)
{
    static kerf_case it;
    kerf_kernel_memory *memory = kerf_memory_of_kernel(investigator, kernel);
    if (memory->surveyed)
        return &memory->survey;
    memory->surveyed = true;
    const double end =
        kerf_now() + (investigator->by_clock ? most_seconds : most_seconds_without_clock);
    const double timeout =
        kerf_shorten_timeout(investigator->executor, &(kerf_signature){KERF_CRASH});
    int deaths = 0;
    for (uint64_t i = 0; i < CASES && deaths < MOST_DEATHS && kerf_now() < end; i++) {
        kerf_geometry geometry;
        kerf_verdict verdict;
        if (!kerf_generate(&kernel->domain, &(kerf_random){kerf_scramble(i + 1)}, &it) ||
            !kerf_case_geometry(&it, &geometry) || geometry.work > MOST_WORK ||
            is_spared(investigator->ledger, kernel, &it, deaths))
            continue;
        kerf_executor_run(investigator->executor, kernel, &it, &verdict);
        if (verdict.outcome > KERF_REJECTED && !kerf_is_value_kind(verdict.signature.kind))
            deaths += kerf_is_endless(&verdict.signature) ? DEATHS_PER_HANG : 1;
        if (verdict.outcome == KERF_PASSED || verdict.outcome == KERF_FAILED) {
            const kerf_harm harm = kerf_harm_of(&it, &verdict);
            kerf_runs_add(&memory->survey, &it, &harm);
        }
    }
    kerf_executor_set_timeout(investigator->executor, timeout);
    return &memory->survey;
}
