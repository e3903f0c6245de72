#include "harness/cli/settings.h"

#include "base/cpu.h"
#include "base/suggest.h"
#include "harness/case/contract_file.h"
#include "harness/supervisor/home.h"
#include "harness/supervisor/process.h"
#include "harness/supervisor/provenance.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    MOST_JOBS = 480, /* two descriptors each, of the usual 1024 */
    MOST_SHARDS = 4096,
    MOST_WEIGHT = 1000
};

static const double usual_seconds[] = {
    [KERF_MODE_RUN] = 60, [KERF_MODE_NIGHTLY] = 1800, [KERF_MODE_PULL_REQUEST] = 120};

static bool read_shard(const char *text, kerf_settings *settings, kerf_error *error)
{
    char index[24] = "";
    const char *slash = text ? strchr(text, '/') : NULL;
    settings->shard = settings->shards = 1;
    if (slash && (size_t)(slash - text) < sizeof index)
        memcpy(index, text, (size_t)(slash - text));
    if (!text || (kerf_parse_int(index, &settings->shard) && slash &&
                  kerf_parse_int(slash + 1, &settings->shards) && settings->shard >= 1 &&
                  settings->shard <= settings->shards && settings->shards <= MOST_SHARDS))
        return true;
    return kerf_fail(error,
                     "--shard: '%.80s' is not I/N with I in 1..N and N up to %d, such as 2/4", text,
                     MOST_SHARDS);
}

static bool read_numbers(const kerf_arguments *arguments, kerf_settings *settings,
                         kerf_error *error)
{
    return kerf_flag_seconds(arguments, KERF_FLAG_TIME, &settings->seconds, error) &&
           kerf_flag_seconds(arguments, KERF_FLAG_TIMEOUT, &settings->timeout, error) &&
           kerf_flag_int(arguments, KERF_FLAG_CASES, 1, INT64_C(1) << 53, &settings->cases,
                         error) &&
           kerf_flag_int(arguments, KERF_FLAG_SEED, 0, INT64_MAX, &settings->seed, error) &&
           kerf_flag_int(arguments, KERF_FLAG_JOBS, 1, MOST_JOBS, &settings->jobs, error) &&
           kerf_flag_int(arguments, KERF_FLAG_MAX_DIM, 1, KERF_MAX_SIZE, &settings->max_dim,
                         error) &&
           kerf_flag_int(arguments, KERF_FLAG_MAX_FINDINGS, 1, INT32_MAX, &settings->max_findings,
                         error) &&
           read_shard(arguments->flags[KERF_FLAG_SHARD], settings, error);
}

/* All of a group but its catalog. */
static bool read_group(const kerf_arguments *arguments, kerf_mode mode, kerf_group *group,
                       unsigned *lanes, kerf_error *error)
{
    const char *const *flags = arguments->flags;
    int64_t weight = 1;
    /* A KernelBench pair has no code with sanitizers, and they would only slow PyTorch. */
    *lanes = 1U << (flags[KERF_FLAG_REFERENCE] ? kerf_index_of(kerf_lane_names, "plain") : 0);
    *group = (kerf_group){
        .selection = {flags[KERF_FLAG_OP], flags[KERF_FLAG_DTYPE], flags[KERF_FLAG_KERNEL]},
        .isa = flags[KERF_FLAG_ISA],
        .engines = 1U << KERF_SWEEP | (mode == KERF_MODE_RUN ? 0 : 1U << KERF_LIBFUZZER)};
    /* A budget in cases is for runs that can be repeated, as only the sweep's can. */
    if (!flags[KERF_FLAG_ENGINE] && !flags[KERF_FLAG_CASES])
        group->coverage_engines = 1U << KERF_LIBFUZZER;
    const bool good =
        kerf_flag_choices(arguments, KERF_FLAG_ENGINE, kerf_engine_names, &group->engines, error) &&
        kerf_flag_choices(arguments, KERF_FLAG_LANE, kerf_lane_names, lanes, error) &&
        kerf_flag_int(arguments, KERF_FLAG_WEIGHT, 1, MOST_WEIGHT, &weight, error);
    group->weight = (double)weight;
    return good;
}

bool kerf_check_flags(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_settings settings = {0};
    kerf_group group;
    unsigned lanes;
    return read_numbers(arguments, &settings, error) &&
           kerf_flag_seconds(arguments, KERF_FLAG_PULL_REQUEST_TIME, &settings.seconds, error) &&
           read_group(arguments, KERF_MODE_RUN, &group, &lanes, error) &&
           kerf_selection_check(&(kerf_selection){.dtypes = group.selection.dtypes}, NULL, error);
}

bool kerf_settings_from_flags(const kerf_arguments *arguments, kerf_settings *settings,
                              kerf_error *error)
{
    uint32_t seed = 0;
    getrandom(&seed, sizeof seed, 0);
    settings->seconds = arguments->flags[KERF_FLAG_CASES] ? 0 : usual_seconds[settings->mode];
    settings->seed = seed;
    settings->jobs = kerf_min(kerf_available_cores(), MOST_JOBS);
    settings->timeout = KERF_DEFAULT_TIMEOUT;
    settings->night = arguments->flags[KERF_FLAG_NIGHT];
    settings->revision = arguments->flags[KERF_FLAG_REVISION];
    if (!settings->revision)
        kerf_ask_for_head();
    const char *accepted = arguments->flags[KERF_FLAG_ACCEPTED];
    if (!accepted && access(KERF_DEFAULT_ACCEPTED, F_OK) == 0)
        accepted = KERF_DEFAULT_ACCEPTED;
    return read_numbers(arguments, settings, error) &&
           (!accepted || kerf_accepted_read(accepted, &settings->accepted, error));
}

static void add_unloadable(const kerf_arguments *arguments, const kerf_error *problem,
                           kerf_catalog *catalog)
{
    for (size_t i = 0; i == 0 || i < arguments->target_count; i++) {
        kerf_entry *entry = KERF_APPEND(catalog->entries, catalog->count);
        *entry = (kerf_entry){.named = true, .problem = *problem};
        KERF_SET_STRING(entry->plugin, arguments->target_count ? arguments->targets[i] : "all");
        KERF_SET_STRING(entry->info.name, entry->plugin);
    }
}

bool kerf_add_groups(const kerf_arguments *arguments, kerf_settings *settings, kerf_error *error)
{
    kerf_group common;
    unsigned lanes;
    kerf_arguments one_lane = *arguments;
    bool good = read_group(arguments, settings->mode, &common, &lanes, error);
    for (int lane = 0; good && kerf_lane_names[lane]; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        kerf_group *group = KERF_APPEND(settings->groups, settings->group_count);
        kerf_error unbuilt;
        *group = common;
        group->weight /= __builtin_popcount(lanes);
        /* If the lane has none of them, its worker says so. */
        if (group->engines & ~kerf_lanes[lane].lacks)
            group->engines &= ~kerf_lanes[lane].lacks;
        group->coverage_engines &= ~kerf_lanes[lane].lacks;
        group->catalog.contract = "";
        one_lane.flags[KERF_FLAG_LANE] = kerf_lane_names[lane];
        good = kerf_catalog_from_flags(&one_lane, &group->catalog, error);
        group->catalog.is_base = settings->mode == KERF_MODE_BASE;
        group->catalog.contract_path = arguments->flags[KERF_FLAG_CONTRACT];
        /* The next catalog reuses the place where the contract was read. */
        group->catalog.contract = kerf_strdup(group->catalog.contract);
        if (good && !kerf_lane_is_built(group->catalog.lane, &unbuilt)) {
            add_unloadable(arguments, &unbuilt, &group->catalog);
        } else if (good) {
            good = kerf_add_targets(arguments, &group->catalog, false, error);
            /* It loads while the database is opened. */
            if (good && settings->mode == KERF_MODE_RUN && settings->group_count == 1)
                kerf_worker_start_early(group->catalog.lane);
        }
    }
    return good;
}

bool kerf_check_selection(const kerf_settings *settings, size_t first,
                          const kerf_selection *selection, const char *isa, kerf_error *error)
{
    kerf_catalog all = {0};
    bool loaded = false;
    for (size_t s = first; s < settings->group_count; s++) {
        for (size_t i = 0; i < settings->groups[s].catalog.count; i++) {
            *KERF_APPEND(all.entries, all.count) = settings->groups[s].catalog.entries[i];
            loaded |= all.entries[all.count - 1].loaded;
        }
    }
    /* A target that does not load is reported as such, and not as a slip in a name. */
    const bool good = !loaded || (kerf_selection_check(selection, &all, error) &&
                                  (!isa || kerf_catalog_check_isa(&all, isa, error)));
    free(all.entries);
    return good;
}

typedef struct {
    const kerf_settings *settings;
    const char *path;
} contract_users;

/* A target that was asked for and does not load may have the kernel, and is reported as it is. */
static bool check_section(const void *context, const char *glob, kerf_error *error)
{
    const contract_users *users = context;
    kerf_suggestion suggestion = {.typed = glob};
    for (size_t s = 0; s < users->settings->group_count; s++) {
        const kerf_catalog *catalog = &users->settings->groups[s].catalog;
        if (!catalog->contract_path || !kerf_same(catalog->contract_path, users->path))
            continue;
        for (const kerf_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
             entry++) {
            bool matches = entry->named && !entry->loaded;
            for (size_t i = 0; i < entry->info.kernel_count; i++) {
                matches |= fnmatch(glob, entry->info.kernels[i].name, 0) == 0;
                kerf_suggest(&suggestion, entry->info.kernels[i].name);
            }
            if (matches)
                return true;
        }
    }
    return kerf_fail_unknown(error, "kernel", &suggestion);
}

bool kerf_check_contracts(const kerf_settings *settings, kerf_error *error)
{
    for (size_t s = 0; s < settings->group_count; s++) {
        const kerf_catalog *catalog = &settings->groups[s].catalog;
        if (catalog->contract_path &&
            !kerf_contract_check_sections(catalog->contract, check_section,
                                          &(contract_users){settings, catalog->contract_path},
                                          error))
            return kerf_fail_in(error, "%s", catalog->contract_path);
    }
    return true;
}

void kerf_settings_free(kerf_settings *settings)
{
    for (size_t i = 0; i < settings->group_count; i++) {
        free((char *)settings->groups[i].catalog.contract);
        kerf_catalog_free(&settings->groups[i].catalog);
    }
    free(settings->groups);
    kerf_accepted_free(&settings->accepted);
}
