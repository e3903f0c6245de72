#include "harness/supervisor/profiles.h"

#include "base/clock.h"
#include "base/files.h"
#include "harness/supervisor/llvm_cov.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SOURCE_BYTES = 1 << 23 };

/* Storing is followed by a rest that is this many times as long. */
static const double rest_per_store = 50;

typedef struct kerf_profiled_module {
    const char *build;
    char *path, *folder;
    int64_t modified;
    int64_t waiting; /* the profiles in its folder */
} module;

typedef struct {
    char *path; /* as the compiler saw it */
    kerf_place *places;
    size_t place_count;
} source;

typedef struct {
    source *list;
    size_t count, latest;
} sources;

static void note_problem(kerf_profiles *profiles, const char *file, const kerf_error *problem)
{
    if (!profiles->problem.text[0])
        kerf_error_set(&profiles->problem, "%s: %s", kerf_path_from_here(file), problem->text);
}

static module *module_of(kerf_profiles *profiles, const kerf_unit *unit,
                         const kerf_profile *profile)
{
    for (size_t i = 0; i < profiles->module_count; i++)
        if (kerf_same(profiles->modules[i].build, unit->build.text) &&
            kerf_same(profiles->modules[i].path, profile->module))
            return &profiles->modules[i];
    char *workspace = realpath(profiles->journal->dir, NULL);
    char *folder =
        kerf_format_string("%s/tmp/%s/profiles-%zu", workspace ? workspace : profiles->journal->dir,
                           profiles->journal->part, profiles->module_count);
    free(workspace);
    module *added = KERF_APPEND(profiles->modules, profiles->module_count);
    *added = (module){unit->build.text, kerf_strdup(profile->module), folder, profile->modified};
    return added;
}

void kerf_profiles_add(kerf_profiles *profiles, const kerf_unit *unit, const kerf_profile *profile)
{
    module *m = module_of(profiles, unit, profile);
    char *path = kerf_format_string("%s/%" PRId64 ".profraw", m->folder, m->waiting);
    kerf_error error;
    if (kerf_make_folder(m->folder, &error) &&
        kerf_write_file(path, profile->bytes.data, profile->bytes.size, &error))
        m->waiting++;
    else
        note_problem(profiles, m->path, &error);
    free(path);
}

static void add_place(void *context, const char *path, const kerf_place *place)
{
    sources *all = context;
    if (all->count == 0 || !kerf_same(all->list[all->latest].path, path))
        for (all->latest = 0;
             all->latest < all->count && !kerf_same(all->list[all->latest].path, path);)
            all->latest++;
    if (all->latest == all->count)
        KERF_APPEND(all->list, all->count)->path = kerf_strdup(path);
    source *file = &all->list[all->latest];
    *KERF_APPEND(file->places, file->place_count) = *place;
}

/* clang leaves out system headers itself, unless they were found through -I. */
static bool is_foreign_header(const char *path)
{
    static const char *const patterns[] = {"*/include/kerf/*.h", "/usr/include/*",
                                           "/usr/local/include/*", "/usr/lib/*/include/*"};
    for (size_t i = 0; i < KERF_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

/* A file that is newer than the module may not be what was compiled. */
static bool read_source(const char *path, const module *m, kerf_text *text)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           kerf_modified_time(path) <= m->modified &&
           kerf_read_file(path, MOST_SOURCE_BYTES, text, &(kerf_error){""});
}

static void store_source(kerf_db *db, const module *m, int64_t module_hash, const source *file)
{
    char *real = realpath(file->path, NULL);
    const char *path = real ? real : file->path;
    kerf_text text = {0};
    if (!is_foreign_header(path)) {
        const bool known = read_source(path, m, &text);
        kerf_db_add_coverage(db,
                             &(kerf_source_record){m->build, m->path, module_hash, path,
                                                   kerf_path_from_here(path),
                                                   known ? kerf_text_string(&text) : NULL,
                                                   (int64_t)kerf_hash_file(0, path)},
                             file->places, file->place_count);
    }
    kerf_text_free(&text);
    free(real);
}

static void store_module(kerf_profiles *profiles, module *m)
{
    sources all = {0};
    kerf_error error;
    bool good = kerf_visit_places(m->path, m->folder, add_place, &all, &error);
    const int64_t hash = (int64_t)kerf_hash_file(0, m->path);
    if (kerf_modified_time(m->path) != m->modified)
        good = kerf_fail(&error, "it changed during the run");
    if (good) {
        kerf_db_begin(profiles->journal->db);
        for (size_t i = 0; i < all.count; i++)
            store_source(profiles->journal->db, m, hash, &all.list[i]);
        kerf_journal_commit(profiles->journal);
    } else {
        note_problem(profiles, m->path, &error);
    }
    for (size_t i = 0; i < all.count; i++) {
        free(all.list[i].path);
        free(all.list[i].places);
    }
    free(all.list);
    kerf_remove_tree(m->folder);
    m->waiting = 0;
}

static void store(kerf_profiles *profiles)
{
    const double start = kerf_now();
    for (size_t i = 0; i < profiles->module_count; i++) {
        if (profiles->modules[i].waiting == 0)
            continue;
        store_module(profiles, &profiles->modules[i]);
        profiles->stores++;
        profiles->next_store = kerf_now() + rest_per_store * (kerf_now() - start);
    }
}

void kerf_profiles_store_if_due(kerf_profiles *profiles)
{
    if (profiles->module_count > 0 && kerf_now() >= profiles->next_store)
        store(profiles);
}

/* Code that was built with -fsanitize=fuzzer alone counts edges, but cannot name its branches. */
static void note_edges_alone(kerf_profiles *profiles)
{
    const kerf_plan *plan = profiles->journal->plan;
    for (const kerf_unit *unit = plan->units; unit < plan->units + plan->unit_count; unit++) {
        const char *file = kerf_entry_file(unit->entry);
        bool lacks = *file && unit->entry->info.has_coverage && unit->cases > 0 &&
                     !unit->problem.text[0] && plan->settings->mode != KERF_MODE_BASE;
        for (size_t i = 0; i < profiles->module_count; i++)
            lacks &= !kerf_same(profiles->modules[i].build, unit->build.text);
        if (lacks)
            note_problem(profiles, file,
                         &(kerf_error){"build it with the flags of 'kerf build --flags'"});
    }
}

void kerf_profiles_finish(kerf_profiles *profiles)
{
    store(profiles);
    note_edges_alone(profiles);
    if (profiles->module_count > 0) {
        kerf_db_begin(profiles->journal->db);
        kerf_db_prune_coverage(profiles->journal->db);
        kerf_journal_commit(profiles->journal);
    }
    for (size_t i = 0; i < profiles->module_count; i++) {
        free(profiles->modules[i].path);
        free(profiles->modules[i].folder);
    }
    free(profiles->modules);
}
