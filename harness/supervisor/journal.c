#include "harness/supervisor/journal.h"

#include "base/cpu.h"
#include "base/files.h"
#include "harness/supervisor/files.h"
#include "harness/supervisor/provenance.h"
#include "harness/supervisor/workspace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void kerf_journal_fail(kerf_journal *journal, const kerf_error *error)
{
    if (!journal->failure.text[0])
        journal->failure = *error;
}

void kerf_journal_commit(kerf_journal *journal)
{
    kerf_error error;
    if (!kerf_db_commit(journal->db, &error))
        kerf_journal_fail(journal, &error);
}

bool kerf_journal_read(kerf_journal *journal, kerf_query query, kerf_query_arguments arguments,
                       kerf_table *table)
{
    kerf_error error;
    const bool read = kerf_db_table(journal->db, query, arguments, table, &error);
    if (!read)
        kerf_journal_fail(journal, &error);
    return read;
}

/* Leaves `to` as it is if the query gives no row. */
static void look_up(kerf_journal *journal, kerf_query query, kerf_query_arguments arguments,
                    const char *column, char *to, size_t capacity)
{
    kerf_table table;
    if (kerf_journal_read(journal, query, arguments, &table) && table.count > 0)
        kerf_copy_string(to, capacity, kerf_table_first(&table, column));
    kerf_table_free(&table);
}

kerf_setup_id kerf_journal_setup(const kerf_journal *journal, const kerf_unit *unit)
{
    kerf_setup_id id;
    snprintf(id.text, sizeof id.text, "%s/%td", journal->part, unit - journal->plan->units);
    return id;
}

static void put_setup(kerf_journal *journal, const kerf_unit *unit)
{
    const kerf_entry *entry = unit->entry;
    const kerf_catalog *catalog = &unit->group->catalog;
    const kerf_setup_id id = kerf_journal_setup(journal, unit);
    const kerf_label place = kerf_place_of(unit);
    const kerf_settings *settings = journal->plan->settings;
    kerf_table files;
    char target[sizeof entry->info.name];
    KERF_SET_STRING(target, entry->info.name);
    /* One that does not load cannot say its name, and its findings must still be `not-run`. */
    if (!entry->loaded)
        look_up(journal, KERF_FORMER_TARGET, KERF_WITH(entry->plugin, entry->library), "target",
                target, sizeof target);
    kerf_journal_read(journal, KERF_FILES_OF_TARGET, KERF_WITH(target, catalog->lane), &files);
    /* A pull request and its base stand in for the files that the nights had. */
    const char *file = settings->mode == KERF_MODE_BASE
                           ? kerf_table_first(&files, "file")
                           : kerf_choose_file(entry, &files, journal->dir,
                                              settings->mode != KERF_MODE_PULL_REQUEST);
    kerf_db_put_setup(
        journal->db,
        &(kerf_setup_record){id.text, journal->part, target, unit->isa, catalog->lane, place.text,
                             entry->plugin, entry->library, catalog->contract,
                             unit->version[0] ? unit->version : entry->info.version,
                             unit->build.text, unit->problem.text[0] ? unit->problem.text : NULL,
                             file, settings->max_dim, kerf_sanitizers_of(entry), entry->reference});
    kerf_table_free(&files);
}

/* Without a name, shards belong together if they start on one day at one revision. */
static void name_night(kerf_journal *journal, char *night, size_t capacity)
{
    const kerf_settings *settings = journal->plan->settings;
    const char *revision = kerf_revision_of(settings);
    char *shard = kerf_format_string("%" PRId64, settings->shard);
    char *name = settings->night
                     ? kerf_format_string("%s", settings->night)
                     : kerf_format_string("%.8s-%.12s-of-%" PRId64, journal->part,
                                          revision ? revision : "any", settings->shards);
    kerf_copy_string(night, capacity, settings->night || settings->shards > 1 ? name : "");
    if (!settings->night && settings->shards > 1)
        look_up(journal, KERF_NEXT_NIGHT, KERF_WITH(name, shard), "night", night, capacity);
    free(name);
    free(shard);
}

static void start_part(kerf_journal *journal)
{
    static const char *const modes[] = {[KERF_MODE_RUN] = "run",
                                        [KERF_MODE_NIGHTLY] = "nightly",
                                        [KERF_MODE_PULL_REQUEST] = "pull-request",
                                        [KERF_MODE_BASE] = "base"};
    const kerf_settings *settings = journal->plan->settings;
    char machine[256] = "";
    char night[KERF_LINE_SIZE];
    kerf_text engines = {0};
    kerf_text lanes = {0};
    char *folder = getcwd(NULL, 0);
    char *workspace = realpath(journal->dir, NULL);
    gethostname(machine, sizeof machine - 1);
    name_night(journal, night, sizeof night);
    kerf_name_engines_and_lanes(settings, &engines, &lanes);
    kerf_db_start_part(journal->db,
                       &(kerf_part_record){journal->part, modes[settings->mode],
                                           night[0] ? night : NULL, kerf_revision_of(settings),
                                           kerf_text_string(&engines), kerf_text_string(&lanes),
                                           machine, kerf_cpu_name(), KERF_VERSION, settings->shard,
                                           settings->shards, settings->seed, folder ? folder : "",
                                           workspace ? workspace : ""});
    free(folder);
    free(workspace);
    look_up(journal, KERF_RUN_OF_PART, KERF_WITH(journal->part), "id", journal->run,
            sizeof journal->run);
    kerf_text_free(&engines);
    kerf_text_free(&lanes);
}

static void close_dead_parts(kerf_journal *journal)
{
    kerf_table open;
    kerf_journal_read(journal, KERF_OPEN_PARTS, KERF_WITH(NULL), &open);
    KERF_EACH_ROW (row, open)
        if (kerf_workspace_reclaim(journal->dir, kerf_row_text(row, "id")))
            kerf_db_end_part(journal->db, kerf_row_text(row, "id"), "interrupted");
    kerf_table_free(&open);
}

bool kerf_journal_open(kerf_journal *journal, kerf_db *db, const char *dir, const char *part,
                       const kerf_plan *plan, kerf_error *error)
{
    *journal = (kerf_journal){.db = db, .dir = dir, .plan = plan};
    KERF_SET_STRING(journal->part, part);
    kerf_db_begin(db);
    journal->lock = kerf_workspace_claim(dir, part, error);
    if (journal->lock < 0) {
        kerf_journal_commit(journal);
        return false;
    }
    close_dead_parts(journal);
    kerf_workspace_sweep(dir);
    start_part(journal);
    const kerf_accepted *accepted = &plan->settings->accepted;
    /* A base comes before its pull request, whose acceptances must not lapse by passing there. */
    for (size_t i = 0; i < accepted->count && plan->settings->mode != KERF_MODE_BASE; i++)
        kerf_db_accept(db, part, accepted->entries[i].id, accepted->entries[i].reason,
                       accepted->entries[i].link);
    for (size_t i = 0; i < plan->unit_count; i++)
        put_setup(journal, &plan->units[i]);
    kerf_journal_commit(journal);
    if (!journal->failure.text[0])
        return true;
    *error = journal->failure;
    kerf_journal_close(journal, NULL);
    return false;
}

void kerf_journal_unit(kerf_journal *journal, const kerf_unit *unit)
{
    kerf_db_begin(journal->db);
    put_setup(journal, unit);
    kerf_journal_commit(journal);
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
    const kerf_setup_id setup = kerf_journal_setup(journal, unit);
    kerf_db_begin(journal->db);
    for (size_t i = 0; i < now->kernel_count; i++) {
        const kerf_kernel_info *kernel = kernel_named(unit, now->kernels[i].kernel);
        const kerf_counts to = now->kernels[i].counts;
        const kerf_counts from =
            i < before->kernel_count ? before->kernels[i].counts : (kerf_counts){0};
        if (kernel && (i >= before->kernel_count || to.cases + to.rejected + to.skipped >
                                                        from.cases + from.rejected + from.skipped))
            kerf_db_add_work(
                journal->db,
                &(kerf_work_record){setup.text, kernel->name, kernel->op,
                                    kerf_format_of(kernel->dtype)->name, to.cases - from.cases,
                                    to.rejected - from.rejected, to.skipped - from.skipped,
                                    to.trivial - from.trivial, to.elements - from.elements,
                                    to.worst, to.drawn - from.drawn, to.declined - from.declined,
                                    to.largest, to.long_sum_error});
    }
    kerf_db_sum_work(journal->db, setup.text, now->edges, now->features);
    kerf_journal_commit(journal);
}

void kerf_journal_reviews(kerf_journal *journal, const kerf_unit *unit,
                          const kerf_corpus_review *reviews, size_t count)
{
    const kerf_setup_id setup = kerf_journal_setup(journal, unit);
    kerf_db_begin(journal->db);
    for (size_t i = 0; i < count; i++)
        kerf_db_put_review(journal->db, setup.text, reviews[i].kernel, reviews[i].coverage,
                           kerf_text_string(&reviews[i].kept),
                           kerf_text_string(&reviews[i].dropped));
    kerf_journal_commit(journal);
}

void kerf_journal_close(kerf_journal *journal, const char *status)
{
    if (status) {
        kerf_db_begin(journal->db);
        kerf_db_end_part(journal->db, journal->part, status);
        kerf_journal_commit(journal);
    }
    kerf_text_free(&journal->unexamined);
    close(journal->lock);
    kerf_workspace_reclaim(journal->dir, journal->part);
}
