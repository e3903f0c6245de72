/* What several commands do alike. */
#include "harness/cli/command.h"

#include "base/files.h"
#include "base/suggest.h"
#include "harness/case/contract_file.h"
#include "harness/supervisor/home.h"
#include "harness/supervisor/pairs.h"
#include "reports/expand.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *kerf_dir(const kerf_arguments *arguments)
{
    return arguments->flags[KERF_FLAG_DIR] ? arguments->flags[KERF_FLAG_DIR] : KERF_DEFAULT_DIR;
}

bool kerf_catalog_from_flags(const kerf_arguments *arguments, kerf_catalog *catalog,
                             kerf_error *error)
{
    static kerf_text contract;
    const char *path = arguments->flags[KERF_FLAG_CONTRACT];
    int lane = catalog->lane ? kerf_index_of(kerf_lane_names, catalog->lane) : 0;
    if (!kerf_flag_choice(arguments, KERF_FLAG_LANE, kerf_lane_names, &lane, error))
        return false;
    catalog->lane = kerf_lane_names[lane < 0 ? 0 : lane];
    if (path && !kerf_read_file(path, KERF_MAX_CONTRACT_FILE, &contract, error))
        return false;
    if (path && (!kerf_normalize_text(&contract, error) ||
                 !kerf_contract_apply(kerf_text_string(&contract), "", &(kerf_contract){0}, error)))
        return kerf_fail_in(error, "%s", path);
    if (path || !catalog->contract)
        catalog->contract = kerf_text_string(&contract);
    return true;
}

bool kerf_add_targets(const kerf_arguments *arguments, kerf_catalog *catalog, bool all_built_in,
                      kerf_error *error)
{
    const char *library = arguments->flags[KERF_FLAG_LIBRARY];
    if (library && arguments->target_count != 1)
        return kerf_fail(error, "--library needs exactly one --target; for several, write "
                                "--target NAME:PATH for each");
    const char *problems = arguments->flags[KERF_FLAG_REFERENCE];
    if (problems && (library || arguments->target_count == 0))
        return kerf_fail(error, "--reference needs --target SOLUTION.py, and no --library");
    if (arguments->target_count == 0)
        kerf_catalog_add_built_in(catalog, all_built_in);
    for (size_t i = 0; i < arguments->target_count; i++)
        if (!(problems ? kerf_add_pairs(catalog, arguments->targets[i], problems, error)
                       : kerf_catalog_add(catalog, arguments->targets[i], library, error)))
            return false;
    return true;
}

/* The id of the one finding that it names, or NULL. */
static const char *resolve_prefix(const kerf_table *names, const char *prefix, kerf_error *error)
{
    kerf_suggestion suggestion = {.typed = prefix};
    const char *found = NULL;
    KERF_EACH_ROW (row, *names) {
        kerf_suggest(&suggestion, kerf_row_text(row, "id"));
        if (strncasecmp(kerf_row_text(row, "id"), prefix, strlen(prefix)) != 0)
            continue;
        if (found && !kerf_row_is(row, "finding", found)) {
            kerf_error_set(error, "several findings start with '%s'; give more of the id", prefix);
            return NULL;
        }
        found = kerf_row_text(row, "finding");
    }
    if (!found)
        kerf_error_unknown(error, "finding", &suggestion);
    return found;
}

bool kerf_with_finding(kerf_db *db, const char *prefix, kerf_row_visitor *visit, void *context,
                       kerf_error *error)
{
    kerf_table names;
    const char *id = kerf_db_table(db, KERF_ALL_NAMES, KERF_WITH(NULL), &names, error)
                         ? resolve_prefix(&names, prefix, error)
                         : NULL;
    const bool found = id && kerf_db_read(db, KERF_FINDING_NAMED, id, visit, context, error);
    kerf_table_free(&names);
    return found;
}

static void print_quoted(const char *word)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:";
    if (!word[strspn(word, harmless)]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\'%c" : "%c", *word);
    putchar('\'');
}

void kerf_print_hint(const kerf_arguments *arguments, const char *command, const char *id)
{
    printf("  ");
    print_quoted(program_invocation_name);
    printf(" %s%s%s", command, *id ? " " : "", id);
    if (arguments->flags[KERF_FLAG_DIR]) {
        printf(" --dir ");
        print_quoted(kerf_dir(arguments));
    }
    printf("\n");
}

/* The file that a write to `path` would go to, which need not exist. The caller frees it. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 }; /* as in Linux */
    char *file = kerf_format_string("%s%s", path[0] == '/' ? "" : "./", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        const ssize_t size = readlink(file, target, sizeof target);
        if (size <= 0)
            break;
        const int kept = target[0] == '/' ? 0 : (int)(basename(file) - file);
        char *next = kerf_format_string("%.*s%.*s", kept, file, (int)size, target);
        free(file);
        file = next;
    }
    return file;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Whether they are one file, or will be once it is made. */
static bool is_same_place(const char *a, const char *b)
{
    char *first = kerf_format_string("%.*s", (int)(basename(a) - a), a);
    char *second = kerf_format_string("%.*s", (int)(basename(b) - b), b);
    const bool same =
        is_same_file(a, b) || (kerf_same(basename(a), basename(b)) && is_same_file(first, second));
    free(first);
    free(second);
    return same;
}

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    struct stat status;
    /* Reading a pipe or a terminal would wait. */
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    const bool matches =
        file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
    if (file)
        fclose(file);
    return matches;
}

bool kerf_check_output(const kerf_arguments *arguments, const char *path, kerf_error *error)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-journal"};
    char *file = follow_links(path);
    char *named = kerf_format_string("%s/db/kerf.sqlite", kerf_dir(arguments));
    char *database = follow_links(named);
    bool taken = false;
    for (size_t i = 0; !taken && i < KERF_COUNT_OF(suffixes); i++) {
        const int stem = (int)strlen(file) - (int)strlen(suffixes[i]);
        char *own = kerf_format_string("%s%s", database, suffixes[i]);
        char *other = kerf_format_string("%.*s", stem, file);
        taken = is_same_place(file, own) ||
                (stem > 0 && kerf_same(file + stem, suffixes[i]) && is_database(other));
        free(other);
        free(own);
    }
    free(database);
    free(named);
    free(file);
    return !taken ||
           kerf_fail(error, "-o %s: that would overwrite a database; choose another file", path);
}

kerf_exit kerf_emit(const kerf_arguments *arguments, kerf_text *text, kerf_error *error)
{
    const char *path = arguments->flags[KERF_FLAG_OUTPUT];
    if (path && !kerf_check_output(arguments, path, error)) {
        kerf_text_free(text);
        return KERF_EXIT_BAD_INPUT;
    }
    FILE *file = path ? fopen(path, "we") : stdout;
    bool written = file && fputs(kerf_text_string(text), file) >= 0;
    written = file && (path ? fclose(file) : fflush(file)) == 0 && written;
    if (!written)
        kerf_error_set(error, "%s: %s", path ? path : "standard output", strerror(errno));
    kerf_text_free(text);
    return written ? KERF_EXIT_CLEAN : file ? KERF_EXIT_NOT_DONE : KERF_EXIT_BAD_INPUT;
}

kerf_exit kerf_emit_report(const kerf_arguments *arguments, bool good, kerf_text *text,
                           kerf_error *error)
{
    kerf_make_printable(text);
    if (good)
        return kerf_emit(arguments, text, error);
    kerf_text_free(text);
    return KERF_EXIT_BAD_INPUT;
}
