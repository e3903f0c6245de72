#include "harness/supervisor/workspace.h"

#include "base/files.h"
#include "harness/supervisor/home.h"
#include "kerf/target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const folders[] = {"db", "corpus", "findings", "reports", "tmp"};

/* SQLite would take a leading "file:" for a URI. */
static char *database_path(const char *dir)
{
    return kerf_format_string("%s%s/db/kerf.sqlite", strncmp(dir, "file:", 5) ? "" : "./", dir);
}

kerf_db *kerf_workspace_read(const char *dir, kerf_error *error)
{
    char *path = database_path(dir);
    kerf_db *db = NULL;
    if (access(path, F_OK) == 0)
        db = kerf_db_open(path, false, error);
    else
        kerf_error_set(error, "%s: no workspace here; start one with 'kerf run', or give --dir",
                       dir);
    free(path);
    return db;
}

static bool make_subfolder(const char *dir, const char *name, kerf_error *error)
{
    char *path = kerf_format_string("%s/%s", dir, name);
    const bool made = kerf_make_folder(path, error);
    free(path);
    return made;
}

/* A link never replaces the database of a run that started at the same time. */
static void start_from_empty_database(const char *path)
{
    char *empty = kerf_home_path("empty.sqlite");
    char *copy = kerf_format_string("%s.%d", path, (int)getpid());
    kerf_text bytes = {0};
    kerf_error ignored; /* opening creates what is missing, or says why it cannot */
    if (kerf_read_file(empty, SIZE_MAX, &bytes, &ignored) &&
        kerf_write_file(copy, bytes.data, bytes.size, &ignored)) {
        link(copy, path);
        unlink(copy);
    }
    kerf_text_free(&bytes);
    free(copy);
    free(empty);
}

kerf_db *kerf_workspace_open(const char *dir, kerf_error *error)
{
    char *path = database_path(dir);
    char *ignore = kerf_format_string("%s/.gitignore", dir);
    /* A folder that the user made may hold files that git should see. */
    const bool fresh = access(dir, F_OK) != 0;
    bool good =
        make_subfolder(dir, "db", error) && (!fresh || kerf_write_file(ignore, "*\n", 2, error));
    if (good && access(path, F_OK) != 0)
        start_from_empty_database(path);
    kerf_db *db = good ? kerf_db_open(path, true, error) : NULL;
    for (size_t i = 0; db && good && i < KERF_COUNT_OF(folders); i++)
        good = make_subfolder(dir, folders[i], error);
    free(path);
    free(ignore);
    if (good)
        return db;
    kerf_db_close(db);
    return NULL;
}

void kerf_workspace_clear(const char *dir)
{
    for (size_t i = 0; i < KERF_COUNT_OF(folders); i++) {
        char *path = kerf_format_string("%s/%s", dir, folders[i]);
        kerf_remove_tree(path);
        free(path);
    }
}

static char *scratch_path(const char *dir, const char *run)
{
    char *name = kerf_file_name(run);
    char *path = kerf_format_string("%s/tmp/%s", dir, name);
    free(name);
    return path;
}

int kerf_workspace_claim(const char *dir, const char *run, kerf_error *error)
{
    char *path = scratch_path(dir, run);
    int lock = -1;
    if (kerf_make_folder(path, error) && (lock = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        kerf_error_set(error, "%s: %s", path, strerror(errno));
    if (lock >= 0)
        flock(lock, LOCK_EX);
    free(path);
    return lock;
}

bool kerf_workspace_reclaim(const char *dir, const char *run)
{
    char *path = scratch_path(dir, run);
    const int lock = open(path, O_RDONLY | O_CLOEXEC);
    const bool dead = lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (dead)
        kerf_remove_tree(path);
    if (lock >= 0)
        close(lock);
    free(path);
    return dead;
}

void kerf_workspace_sweep(const char *dir)
{
    char *path = kerf_format_string("%s/tmp", dir);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (fnmatch("????????T??????.???Z-????????", entry->d_name, 0) == 0)
            kerf_workspace_reclaim(dir, entry->d_name);
    if (folder)
        closedir(folder);
    free(path);
}

static char *case_path(const char *dir, const char *id)
{
    char *name = kerf_file_name(id);
    char *path = kerf_format_string("%s/findings/%s.json", dir, name);
    free(name);
    return path;
}

void kerf_workspace_remove_case(const char *dir, const char *id)
{
    char *path = case_path(dir, id);
    unlink(path);
    free(path);
}

bool kerf_workspace_write_cases(kerf_db *db, const char *dir, const char *id, kerf_error *error)
{
    kerf_table cases;
    bool good = kerf_db_table(db, KERF_CASE_FILES, KERF_WITH(id), &cases, error);
    for (size_t i = 0; good && i < cases.count; i++) {
        const char *json = kerf_row_text(&cases.rows[i], "case_json");
        char *path = case_path(dir, kerf_row_text(&cases.rows[i], "id"));
        good = kerf_write_file(path, json, strlen(json), error);
        free(path);
    }
    kerf_table_free(&cases);
    return good;
}
