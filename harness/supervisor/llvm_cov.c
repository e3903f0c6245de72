#include "harness/supervisor/llvm_cov.h"

#include "base/files.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_EXPORT_BYTES = 1 << 30, MOST_COMPLAINT_BYTES = 1 << 16 };

/* llvm-cov's export has arrays of these. The two kinds of range start alike. */
enum { SEGMENT_LINE, SEGMENT_COLUMN, SEGMENT_COUNT, SEGMENT_COUNTED, SEGMENT_ENTERS, SEGMENT_GAP };
enum { LINE, COLUMN, END_LINE, END_COLUMN, COUNT };
enum { REGION_FILE = COUNT + 1, REGION_EXPANDS_TO, REGION_KIND };
enum { BRANCH_FALSE_COUNT = COUNT + 1, BRANCH_FILE, MOST_FIELDS = 8 };
enum { CODE_REGION, EXPANSION_REGION };

typedef struct {
    int64_t at[MOST_FIELDS];
} record;

typedef struct {
    record *list;
    size_t count;
} records;

typedef struct {
    kerf_place_visitor *visit;
    void *context;
} visitor;

static bool run_tool(const char *const *words, const char *output, kerf_error *error)
{
    const int complaints = kerf_open_capture(MOST_COMPLAINT_BYTES);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT, 0666);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    /* A group of its own keeps Ctrl-C from it: an interrupted run keeps what it has reached. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t tool;
    int status = 0;
    const int failure =
        posix_spawnp(&tool, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure == 0)
        TEMP_FAILURE_RETRY(waitpid(tool, &status, 0));
    kerf_text said = {0};
    kerf_close_capture(complaints, &said);
    if (failure != 0)
        kerf_error_set(error, "%s: %s; get it with: sudo apt-get install llvm", words[0],
                       strerror(failure));
    else if (status != 0)
        kerf_error_set(error, "%s failed (%.*s); build with the clang that built kerf", words[0],
                       (int)strcspn(kerf_text_string(&said), "\n"), kerf_text_string(&said));
    kerf_text_free(&said);
    return failure == 0 && status == 0;
}

/* A count that came out below zero, after a crash, is exported as the largest integer. */
static int64_t number_of(const cJSON *field)
{
    if (!cJSON_IsNumber(field))
        return cJSON_IsTrue(field);
    return field->valuedouble >= 0 && field->valuedouble < 0x1p62 ? (int64_t)field->valuedouble : 0;
}

static records records_of(const cJSON *object, const char *name)
{
    records all = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(object, name))
    {
        record *next = KERF_APPEND(all.list, all.count);
        const cJSON *field = item->child;
        for (int i = 0; field && i < MOST_FIELDS; i++, field = field->next)
            next->at[i] = number_of(field);
    }
    return all;
}

/* By llvm-cov's own rule. A segment lasts until the next. A line has code if a region starts on it
 * or a segment runs into it, and was reached if any of those was. */
static void visit_lines(const cJSON *file, const visitor *v)
{
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItem(file, "filename"));
    const records segments = records_of(file, "segments");
    for (size_t next = 0, line = 1; path && next < segments.count; line++) {
        const int64_t *before = next > 0 ? segments.list[next - 1].at : NULL;
        const int64_t *first = segments.list[next].at;
        const bool skipped = first[SEGMENT_LINE] == (int64_t)line && first[SEGMENT_ENTERS] &&
                             !first[SEGMENT_COUNTED];
        bool has_code = before && before[SEGMENT_COUNTED];
        bool reached = has_code && before[SEGMENT_COUNT] > 0;
        for (; next < segments.count && segments.list[next].at[SEGMENT_LINE] <= (int64_t)line;
             next++) {
            const int64_t *segment = segments.list[next].at;
            const bool starts =
                segment[SEGMENT_COUNTED] && segment[SEGMENT_ENTERS] && !segment[SEGMENT_GAP];
            has_code |= starts;
            reached |= starts && segment[SEGMENT_COUNT] > 0;
        }
        if (has_code && !skipped)
            v->visit(v->context, path,
                     &(kerf_place){KERF_PLACE_LINE, (int64_t)line, .reached = reached});
    }
    free(segments.list);
}

/* The use of the macro, if the range is all of that macro's text. Each use is a file of its own,
 * whose first region spans it. */
static const record *use_of_whole_macro(const records *regions, int64_t file, const record *range)
{
    const record *whole = NULL;
    const record *use = NULL;
    for (size_t i = 0; file != 0 && i < regions->count && !(whole && use); i++) {
        const record *region = &regions->list[i];
        if (!whole && region->at[REGION_FILE] == file)
            whole = region;
        if (region->at[REGION_KIND] == EXPANSION_REGION && region->at[REGION_EXPANDS_TO] == file)
            use = region;
    }
    return whole && memcmp(whole->at, range->at, COUNT * sizeof *range->at) == 0 ? use : NULL;
}

static void visit_range(const visitor *v, const char *path, const record *range,
                        kerf_place_kind kind, int64_t count)
{
    const int64_t *at = range->at;
    const int64_t end = at[END_LINE] == at[LINE] ? at[END_COLUMN] : 0;
    if (path)
        v->visit(v->context, path, &(kerf_place){kind, at[LINE], at[COLUMN], end, count > 0});
}

/* What is in a macro counts once, where that is defined. But a condition that is nothing but a
 * macro, such as unlikely(x), counts where it is used. */
static void visit_function(const cJSON *function, const visitor *v)
{
    const cJSON *names = cJSON_GetObjectItem(function, "filenames");
    const int64_t files = cJSON_GetArraySize(names);
    const char **paths = kerf_new((size_t)files + 1, sizeof *paths);
    const char **next_path = paths;
    const cJSON *name;
    cJSON_ArrayForEach(name, names) *next_path++ = cJSON_GetStringValue(name);
    const records regions = records_of(function, "regions");
    const records branches = records_of(function, "branches");
    for (size_t i = 0; i < regions.count; i++) {
        const record *region = &regions.list[i];
        /* That says no more than the macro's use does. */
        const bool is_whole_macro = i > 0 && region->at[REGION_FILE] != region[-1].at[REGION_FILE];
        if (region->at[REGION_KIND] == CODE_REGION && !is_whole_macro &&
            region->at[REGION_FILE] < files)
            visit_range(v, paths[region->at[REGION_FILE]], region, KERF_PLACE_REGION,
                        region->at[COUNT]);
    }
    for (size_t i = 0; i < branches.count; i++) {
        const record *branch = &branches.list[i];
        record where = *branch;
        int64_t file = branch->at[BRANCH_FILE];
        const record *use = use_of_whole_macro(&regions, file, branch);
        for (int64_t depth = 0; use && depth < files; depth++) {
            where = *use;
            where.at[END_COLUMN] = 0; /* the use spans only the macro's name */
            file = use->at[REGION_FILE];
            use = use_of_whole_macro(&regions, file, use);
        }
        const char *path = file < files ? paths[file] : NULL;
        visit_range(v, path, &where, KERF_PLACE_TRUE, branch->at[COUNT]);
        visit_range(v, path, &where, KERF_PLACE_FALSE, branch->at[BRANCH_FALSE_COUNT]);
    }
    free(branches.list);
    free(regions.list);
    free((void *)paths);
}

/* One item at a time, since the tree of a large library would take gigabytes. Within a string the
 * quotes of `opening` would be escaped. */
static bool visit_items(const kerf_text *json, const char *opening,
                        void (*visit_item)(const cJSON *, const visitor *), const visitor *v)
{
    const char *at = strstr(kerf_text_string(json), opening);
    if (!at)
        return false;
    for (at += strlen(opening); *at != ']'; at += *at == ',') {
        cJSON *item =
            cJSON_ParseWithLengthOpts(at, json->size + 1 - (size_t)(at - json->data), &at, false);
        if (!item)
            return false;
        visit_item(item, v);
        cJSON_Delete(item);
    }
    return true;
}

bool kerf_visit_places(const char *module, const char *folder, kerf_place_visitor *visit,
                       void *context, kerf_error *error)
{
    char *merged = kerf_format_string("%s/merged.profdata", folder);
    char *exported = kerf_format_string("%s/export.json", folder);
    /* Given a folder, it takes the files that are there when it starts. */
    const char *const merge[] = {"llvm-profdata", "merge", "-j=1", "-o", merged, folder, NULL};
    const char *const export[] = {"llvm-cov",       "export", "-j=1", "-skip-expansions",
                                  "-instr-profile", merged,   module, NULL};
    const visitor v = {visit, context};
    kerf_text json = {0};
    const bool good =
        run_tool(merge, "/dev/null", error) && run_tool(export, exported, error) &&
        kerf_read_file(exported, MOST_EXPORT_BYTES, &json, error) &&
        ((visit_items(&json, "\"files\":[", visit_lines, &v) &&
          visit_items(&json, "\"functions\":[", visit_function, &v)) ||
         kerf_fail(error, "llvm-cov's export is not in the form that this kerf knows"));
    kerf_text_free(&json);
    free(exported);
    free(merged);
    return good;
}
