#include "harness/cli/command.h"

#include "harness/base/cpu.h"
#include "harness/base/files.h"
#include "harness/cli/status.h"
#include "harness/supervisor/home.h"
#include "harness/supervisor/workspace.h"
#include "reports/reports.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MOST_JOBS = 480 /* two descriptors each, of the usual 1024 */ };

static const char usual_accepted[] = "kerf-accepted.txt";

static bool read_settings(const kerf_arguments *arguments, kerf_settings *settings,
                          kerf_error *error)
{
    uint32_t seed = 0;
    int engine = KERF_SWEEP;
    getrandom(&seed, sizeof seed, 0);
    *settings = (kerf_settings){.selection = {arguments->flags[KERF_FLAG_OP],
                                              arguments->flags[KERF_FLAG_DTYPE],
                                              arguments->flags[KERF_FLAG_KERNEL]},
                                .isa = arguments->flags[KERF_FLAG_ISA],
                                .seconds = arguments->flags[KERF_FLAG_CASES] ? 0 : DEFAULT_SECONDS,
                                .seed = seed,
                                .jobs = kerf_min(kerf_available_cores(), MOST_JOBS),
                                .timeout = KERF_DEFAULT_TIMEOUT};
    const bool good =
        kerf_flag_choice(arguments, KERF_FLAG_ENGINE, kerf_engine_names, &engine, error) &&
        kerf_flag_seconds(arguments, KERF_FLAG_TIME, &settings->seconds, error) &&
        kerf_flag_seconds(arguments, KERF_FLAG_TIMEOUT, &settings->timeout, error) &&
        kerf_flag_int(arguments, KERF_FLAG_CASES, 1, INT64_C(1) << 53, &settings->cases, error) &&
        kerf_flag_int(arguments, KERF_FLAG_SEED, 0, INT64_MAX, &settings->seed, error) &&
        kerf_flag_int(arguments, KERF_FLAG_JOBS, 1, MOST_JOBS, &settings->jobs, error) &&
        kerf_flag_int(arguments, KERF_FLAG_MAX_DIM, 1, KERF_MAX_SIZE, &settings->max_dim, error) &&
        kerf_flag_int(arguments, KERF_FLAG_MAX_FINDINGS, 1, INT32_MAX, &settings->max_findings,
                      error);
    settings->engine = (kerf_engine)engine;
    const char *accepted = arguments->flags[KERF_FLAG_ACCEPTED];
    if (!accepted && access(usual_accepted, F_OK) == 0)
        accepted = usual_accepted;
    return good && (!accepted || kerf_accepted_read(accepted, &settings->accepted, error));
}

/* Leaves in `missing` the named targets that did not load. Fails if that is all of them. */
static bool check_loaded(const kerf_catalog *catalog, kerf_error *missing, kerf_error *error)
{
    kerf_text problems = {0};
    size_t failures = 0;
    for (const kerf_entry *entry = catalog->entries; entry < catalog->entries + catalog->count;
         entry++) {
        if (entry->named && !entry->loaded) {
            kerf_text_item(&problems, "\nkerf: ", "%s%s%s: %s", entry->plugin,
                           entry->library[0] ? ":" : "", entry->library, entry->problem.text);
            failures++;
        }
    }
    KERF_SET_STRING(missing->text, problems.data);
    kerf_text_free(&problems);
    return failures == 0 || failures < catalog->count || kerf_fail(error, "%s", missing->text);
}

static bool seed_corpus(const char *dir, const kerf_plan *plan, kerf_error *error)
{
    for (size_t i = 0; plan->settings->engine != KERF_SWEEP && i < plan->unit_count; i++)
        if (plan->units[i].weight > 0 &&
            !kerf_workspace_seed(dir, &plan->units[i], &plan->settings->selection, error))
            return false;
    return true;
}

static bool save_report(kerf_db *db, const char *dir, const char *name, kerf_renderer *render,
                        kerf_error *error)
{
    kerf_text text = {0};
    char *path = kerf_format_string("%s/reports/%s", dir, name);
    const bool saved =
        render(db, &text, error) && kerf_write_file(path, text.data, text.size, error);
    free(path);
    kerf_text_free(&text);
    return saved;
}

static void print_idle_acceptance(void *context, const kerf_row *row)
{
    const kerf_accepted *accepted = context;
    for (const kerf_acceptance *entry = accepted->entries;
         entry < accepted->entries + accepted->count; entry++)
        if (kerf_same(entry->id, kerf_row_text(row, "finding")))
            printf("%s:%d: %s is accepted, but is fixed or has not come up in this workspace.\n",
                   accepted->path, entry->line, entry->id);
}

static bool print_outcome(const kerf_arguments *arguments, const kerf_journal *journal,
                          kerf_accepted accepted, const kerf_run_outcome *outcome,
                          kerf_error *error)
{
    kerf_text text = {0};
    bool read = kerf_report_run(journal->db, journal->run, &text, error);
    printf("\n%s\n", kerf_text_string(&text));
    kerf_text_free(&text);
    read = read && kerf_db_read(journal->db, KERF_IDLE_ACCEPTANCES, journal->run,
                                print_idle_acceptance, &accepted, error);
    printf("%s%s cases in %.0f s, ", outcome->interrupted ? "Interrupted after " : "",
           kerf_group_digits(outcome->cases).text, outcome->seconds);
    if (outcome->accepted > 0)
        printf("%" PRId64 " accepted, and otherwise ", outcome->accepted);
    if (outcome->findings == 0) {
        printf("no findings.\n");
        return read;
    }
    printf("%" PRId64 " finding%s. Next:\n", outcome->findings, outcome->findings == 1 ? "" : "s");
    kerf_print_hint(arguments, "show", outcome->first_finding);
    kerf_print_hint(arguments, "replay", outcome->first_finding);
    kerf_print_hint(arguments, "report", "");
    return read;
}

/* `undone` holds any work that is known in advance not to get done. */
static kerf_exit carry_out(const kerf_arguments *arguments, kerf_plan *plan, kerf_journal *journal,
                           kerf_error *undone)
{
    const kerf_settings *settings = plan->settings;
    kerf_status_line line;
    kerf_run_outcome outcome;
    printf("kerf %s: engine %s, lane %s, %" PRId64 " job%s, seed %" PRId64 "\n", KERF_VERSION,
           kerf_engine_names[settings->engine], journal->catalog->lane, settings->jobs,
           settings->jobs == 1 ? "" : "s", settings->seed);
    const kerf_watcher watcher = kerf_status_start(&line, settings);
    kerf_supervise(plan, journal, &watcher, &outcome);
    kerf_status_clear(&line);

    if (outcome.undone.text[0])
        *undone = outcome.undone;
    if (outcome.cases + outcome.findings + outcome.accepted == 0 && !undone->text[0])
        kerf_error_set(undone, "no case ran");
    kerf_journal_close(journal, outcome.interrupted                           ? "interrupted"
                                : undone->text[0] || journal->failure.text[0] ? "incomplete"
                                                                              : "finished");
    kerf_error error;
    if (!print_outcome(arguments, journal, settings->accepted, &outcome, &error) ||
        !save_report(journal->db, journal->dir, "report.txt", kerf_report_text, &error) ||
        !save_report(journal->db, journal->dir, "report.json", kerf_report_json, &error))
        *undone = error;
    if (journal->failure.text[0])
        *undone = journal->failure;
    if (undone->text[0])
        return KERF_EXIT_NOT_DONE;
    return outcome.findings > 0 ? KERF_EXIT_FINDINGS : KERF_EXIT_CLEAN;
}

static kerf_exit run_catalog(const kerf_arguments *arguments, const kerf_catalog *catalog,
                             const kerf_settings *settings, kerf_error *error)
{
    kerf_error undone = {""};
    if (!check_loaded(catalog, &undone, error) ||
        !kerf_selection_check(&settings->selection, catalog, error) ||
        (settings->isa && !kerf_catalog_check_isa(catalog, settings->isa, error)))
        return KERF_EXIT_BAD_INPUT;
    if (settings->engine == KERF_AFL && !kerf_have_program("afl-fuzz")) {
        kerf_error_set(error, "not run: AFL++ is missing; get it with: sudo apt-get install afl++");
        return KERF_EXIT_NOT_DONE;
    }
    kerf_plan plan;
    kerf_journal journal;
    kerf_db *db = NULL;
    kerf_exit status = KERF_EXIT_NOT_DONE;
    kerf_plan_make(&plan, catalog, settings);
    if (plan.unit_count == 0) {
        kerf_error_set(error,
                       "no case ran: no kernel matches the selection; see 'kerf list kernels'");
    } else if ((db = kerf_workspace_open(kerf_dir(arguments), error)) &&
               seed_corpus(kerf_dir(arguments), &plan, error) &&
               kerf_journal_open(&journal, db, kerf_dir(arguments), catalog, &plan, error)) {
        status = carry_out(arguments, &plan, &journal, &undone);
        *error = undone;
    }
    kerf_db_close(db);
    kerf_plan_free(&plan);
    return status;
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_settings settings;
    kerf_catalog catalog = {0};
    kerf_exit status = KERF_EXIT_BAD_INPUT;
    signal(SIGPIPE, SIG_IGN); /* a reader that goes away must not cost the run */
    if (read_settings(arguments, &settings, error) &&
        kerf_catalog_from_flags(arguments, &catalog, error)) {
        if (!kerf_lane_is_built(catalog.lane, error)) {
            kerf_error_prefix(error, "not run");
            status = KERF_EXIT_NOT_DONE;
        } else if (kerf_add_targets(arguments, &catalog, false, error)) {
            status = run_catalog(arguments, &catalog, &settings, error);
        }
    }
    kerf_catalog_free(&catalog);
    kerf_accepted_free(&settings.accepted);
    return status;
}

const kerf_command kerf_run_command = {
    .name = "run",
    .summary = "fuzz kernels against their references, and store the findings",
    .details =
        "Fuzzes each target on each instruction set that this CPU has, after running the findings\n"
        "that the workspace holds for it. Without --target, it takes all that are installed.\n"
        "--target, --op, --dtype and --kernel can be repeated. Ctrl-C stops it and keeps "
        "everything.\n"
        "In the status line, 'cov' counts edges in instrumented code + features of the cases.\n\n"
        "Exits 0 if clean, 1 with findings, 2 on bad input, and 3 if work was not done.\n\n"
        "  kerf run --target blis --op gemm --time 10m\n"
        "  kerf run --target cblas:./libmyblas.so --engine libfuzzer\n"
        "  kerf run --target simd --seed 7 --cases 100000\n",
    .flags = KERF_TAKES(TARGET) | KERF_TAKES(OP) | KERF_TAKES(DTYPE) | KERF_TAKES(KERNEL) |
             KERF_TAKES(ISA) | KERF_TAKES(LIBRARY) | KERF_TAKES(CONTRACT) | KERF_TAKES(ENGINE) |
             KERF_TAKES(LANE) | KERF_TAKES(TIME) | KERF_TAKES(CASES) | KERF_TAKES(SEED) |
             KERF_TAKES(JOBS) | KERF_TAKES(MAX_DIM) | KERF_TAKES(TIMEOUT) |
             KERF_TAKES(MAX_FINDINGS) | KERF_TAKES(ACCEPTED) | KERF_TAKES(DIR),
    .run = run,
};
