#include "harness/supervisor/journal.h"

#include "harness/base/cpu.h"
#include "harness/base/files.h"
#include "harness/case/bytes.h"
#include "harness/case/describe.h"
#include "harness/case/json.h"
#include "harness/supervisor/workspace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static kerf_case it;

static void note_failure(kerf_journal *journal, const kerf_error *error)
{
    if (!journal->failure.text[0])
        journal->failure = *error;
}

static void commit(kerf_journal *journal)
{
    kerf_error error;
    if (!kerf_db_commit(journal->db, &error))
        note_failure(journal, &error);
}

static void make_run_id(char *id)
{
    struct timespec now;
    struct tm utc;
    uint32_t salt = (uint32_t)getpid();
    clock_gettime(CLOCK_REALTIME, &now);
    getrandom(&salt, sizeof salt, 0);
    const size_t size =
        strftime(id, KERF_RUN_ID_SIZE, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &utc));
    snprintf(id + size, KERF_RUN_ID_SIZE - size, ".%03ldZ-%08" PRIx32, now.tv_nsec / 1000000, salt);
}

/* The commit that is checked out where kerf was started, or NULL. */
static const char *current_revision(void)
{
    static char revision[72];
    FILE *git = popen("git rev-parse --verify --quiet HEAD 2>/dev/null", "r");
    const bool known = git && fscanf(git, "%71s", revision) == 1;
    if (git)
        pclose(git);
    return known ? revision : NULL;
}

static void close_if_dead(void *context, const kerf_row *row)
{
    const kerf_journal *journal = context;
    if (kerf_workspace_reclaim(journal->dir, kerf_row_text(row, "id")))
        kerf_db_end_run(journal->db, kerf_row_text(row, "id"), "interrupted");
}

typedef struct {
    char text[KERF_RUN_ID_SIZE + 24];
} setup_id;

static setup_id setup_of(const kerf_journal *journal, const kerf_unit *unit)
{
    setup_id id;
    const uint64_t entry =
        kerf_hash_string(kerf_hash_string(0, unit->entry->plugin), unit->entry->library);
    snprintf(id.text, sizeof id.text, "%s/%016" PRIx64, journal->run,
             kerf_hash_string(entry, unit->isa));
    return id;
}

static void put_setup(const kerf_journal *journal, const kerf_unit *unit)
{
    const kerf_entry *entry = unit->entry;
    const setup_id id = setup_of(journal, unit);
    kerf_db_put_setup(journal->db,
                      &(kerf_setup_record){id.text, journal->run, entry->info.name, unit->isa,
                                           journal->catalog->lane, entry->plugin, entry->library,
                                           journal->catalog->contract, entry->info.version,
                                           unit->problem.text[0] ? unit->problem.text : NULL});
}

bool kerf_journal_open(kerf_journal *journal, kerf_db *db, const char *dir,
                       const kerf_catalog *catalog, const kerf_plan *plan, kerf_error *error)
{
    char machine[256] = "";
    *journal = (kerf_journal){.db = db, .dir = dir, .catalog = catalog};
    make_run_id(journal->run);
    gethostname(machine, sizeof machine - 1);
    journal->lock = kerf_workspace_claim(dir, journal->run, error);
    if (journal->lock < 0)
        return false;
    const kerf_run_record run = {journal->run,
                                 current_revision(),
                                 kerf_engine_names[plan->settings->engine],
                                 catalog->lane,
                                 machine,
                                 kerf_cpu_name(),
                                 KERF_VERSION,
                                 plan->settings->seed};
    kerf_db_begin(db);
    const bool read = kerf_db_read(db, KERF_OPEN_RUNS, NULL, close_if_dead, journal, error);
    kerf_db_start_run(db, &run);
    const kerf_accepted *accepted = &plan->settings->accepted;
    for (size_t i = 0; i < accepted->count; i++)
        kerf_db_accept(db, accepted->entries[i].id, journal->run, accepted->entries[i].reason);
    for (size_t i = 0; i < plan->unit_count; i++)
        put_setup(journal, &plan->units[i]);
    return kerf_db_commit(db, error) && read;
}

void kerf_journal_unit(kerf_journal *journal, const kerf_unit *unit)
{
    kerf_db_begin(journal->db);
    put_setup(journal, unit);
    commit(journal);
}

static const kerf_kernel_info *kernel_named(const kerf_unit *unit, const char *name)
{
    for (size_t i = 0; i < unit->entry->info.kernel_count; i++)
        if (kerf_same(unit->entry->info.kernels[i].name, name))
            return &unit->entry->info.kernels[i];
    return NULL;
}

void kerf_journal_progress(kerf_journal *journal, const kerf_unit *unit,
                           const kerf_progress_report *before, const kerf_progress_report *now)
{
    const setup_id setup = setup_of(journal, unit);
    kerf_db_begin(journal->db);
    for (size_t i = 0; i < now->kernel_count; i++) {
        const kerf_kernel_info *kernel = kernel_named(unit, now->kernels[i].kernel);
        const kerf_counts to = now->kernels[i].counts;
        const kerf_counts from =
            i < before->kernel_count ? before->kernels[i].counts : (kerf_counts){0};
        if (kernel)
            kerf_db_add_work(
                journal->db,
                &(kerf_work_record){setup.text, kernel->name, kernel->op,
                                    kerf_format_of(kernel->dtype)->name, to.cases - from.cases,
                                    to.rejected - from.rejected, to.skipped - from.skipped,
                                    to.trivial - from.trivial, to.elements - from.elements});
    }
    commit(journal);
}

static void put_finding(kerf_journal *journal, const kerf_unit *unit, const kerf_result *result)
{
    kerf_error error;
    kerf_geometry geometry;
    if (!kerf_case_from_bytes(result->bytes.data, result->bytes.size, &it, &error) ||
        !kerf_case_geometry(&it, &geometry)) {
        kerf_error_set(&error, "internal error: a worker sent a damaged case for %s", result->id);
        note_failure(journal, &error);
        return;
    }
    const setup_id setup = setup_of(journal, unit);
    kerf_text json = {0};
    kerf_text smallest = {0};
    KERF_SET_STRING(it.target, unit->entry->info.name);
    kerf_case_to_json(&it, &json);
    kerf_describe_case(&it, &smallest);
    kerf_db_put_finding(
        journal->db,
        &(kerf_finding_record){
            result->id, setup.text, result->kernel, it.op->name, kerf_format_of(it.dtype)->name,
            result->kind, result->subject, result->side, kerf_text_string(&result->summary),
            kerf_text_string(&smallest), kerf_text_string(&result->needs),
            kerf_text_string(&result->ignores), result->expected, result->got, result->bound,
            kerf_text_string(&result->report), json.data, geometry.total_elements});
    kerf_text_free(&json);
    kerf_text_free(&smallest);
}

static void write_case_file(void *context, const kerf_row *row)
{
    kerf_journal *journal = context;
    const char *json = kerf_row_text(row, "case_json");
    char *path = kerf_format_string("%s/findings/%s.json", journal->dir, kerf_row_text(row, "id"));
    kerf_error error;
    if (!kerf_write_file(path, json, strlen(json), &error))
        note_failure(journal, &error);
    free(path);
}

void kerf_journal_result(kerf_journal *journal, const kerf_unit *unit, const kerf_result *result)
{
    static const char *const outcomes[] = {[KERF_RESULT_PASSED] = "passed",
                                           [KERF_RESULT_FAILED] = "failed",
                                           [KERF_RESULT_FLAKY] = "flaky"};
    if (result->state == KERF_RESULT_NOT_RUN)
        return;
    const setup_id setup = setup_of(journal, unit);
    kerf_db_begin(journal->db);
    if (result->is_new)
        put_finding(journal, unit, result);
    kerf_db_observe(journal->db, result->id, setup.text, outcomes[result->state],
                    result->state != KERF_RESULT_PASSED);
    commit(journal);
    kerf_error error;
    if (result->is_new && !kerf_db_read(journal->db, KERF_FINDINGS_WITH_PREFIX, result->id,
                                        write_case_file, journal, &error))
        note_failure(journal, &error);
}

void kerf_journal_hits(kerf_journal *journal, const kerf_unit *unit, const kerf_hits *hits)
{
    const setup_id setup = setup_of(journal, unit);
    kerf_db_begin(journal->db);
    kerf_db_observe(journal->db, hits->id, setup.text, hits->flaky ? "flaky" : "failed",
                    hits->hits);
    commit(journal);
}

typedef struct {
    kerf_journal *journal;
    const char *left_out_run;
    kerf_request *request;
} stored_cases;

static void add_stored(void *context, const kerf_row *row)
{
    const stored_cases *cases = context;
    kerf_error error;
    if (kerf_same(kerf_row_text(row, "first_run"), cases->left_out_run))
        return;
    if (!kerf_case_from_json(kerf_row_text(row, "case_json"), &it, &error))
        return; /* of an op that only a later kerf has; it stays not run */
    kerf_stored_case *stored = KERF_APPEND(cases->request->stored, cases->request->stored_count);
    KERF_SET_STRING(stored->id, kerf_row_text(row, "id"));
    KERF_SET_STRING(stored->kind, kerf_row_text(row, "kind"));
    kerf_case_to_bytes(&it, &stored->bytes);
}

void kerf_journal_stored(kerf_journal *journal, const kerf_unit *unit, bool earlier_only,
                         kerf_request *request)
{
    stored_cases cases = {journal, earlier_only ? journal->run : "", request};
    kerf_error error;
    if (!kerf_db_read(journal->db, KERF_CASES_OF_TARGET, unit->entry->info.name, add_stored, &cases,
                      &error))
        note_failure(journal, &error);
}

void kerf_journal_close(kerf_journal *journal, const char *status)
{
    kerf_db_begin(journal->db);
    kerf_db_end_run(journal->db, journal->run, status);
    commit(journal);
    close(journal->lock);
    kerf_workspace_reclaim(journal->dir, journal->run);
}
