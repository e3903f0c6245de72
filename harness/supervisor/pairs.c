#include "harness/supervisor/pairs.h"

#include "base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DEPTH = 4, MOST_SOURCE_BYTES = 1 << 24 };

typedef struct {
    char *path;
    const char *within;    /* the end of the path, below the folder that was given */
    int64_t level, number; /* or -1 */
} source;

typedef struct {
    source *list;
    size_t count;
} sources;

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The last number that follows the word, as in "level2" or "level_2"; or -1. */
static int64_t number_after(const char *text, const char *word)
{
    int64_t number = -1;
    while ((text = strstr(text, word))) {
        text += strlen(word);
        text += *text == '_';
        number = isdigit((unsigned char)*text) ? strtoll(text, NULL, 10) : number;
    }
    return number;
}

/* As in "19_ReLU.py", "19_ReLU/solution.py" or "level_1_problem_19.py"; or -1. */
static int64_t problem_number(const char *within)
{
    int64_t number = -1;
    for (const char *at = within; *at; at++)
        if ((at == within || at[-1] == '/') && isdigit((unsigned char)*at))
            number = strtoll(at, NULL, 10);
    const int64_t named = number_after(within, "problem");
    return named >= 0 ? named : number;
}

/* It takes over the path. */
static void add_source(char *path, size_t folder_size, sources *found)
{
    *KERF_APPEND(found->list, found->count) = (source){
        path, path + folder_size, number_after(path, "level"), problem_number(path + folder_size)};
}

/* It takes over the path. Links may form a loop, so it goes only so deep. */
static void add_tree(char *top, sources *found)
{
    struct folder {
        char *path;
        int depth;
    } *folders = NULL;
    size_t count = 0;
    const size_t top_size = strlen(top) + 1;
    *KERF_APPEND(folders, count) = (struct folder){top, 0};
    for (size_t i = 0; i < count; i++) {
        const struct folder folder = folders[i];
        char **names = kerf_list_folder(folder.path, "");
        for (char **name = names; *name; name++) {
            char *path = kerf_format_string("%s/%s", folder.path, *name);
            const char *dot = strrchr(*name, '.');
            if (is_folder(path) && folder.depth < MOST_DEPTH)
                *KERF_APPEND(folders, count) = (struct folder){path, folder.depth + 1};
            else if (!is_folder(path) && dot && kerf_same(dot, ".py"))
                add_source(path, top_size, found);
            else
                free(path);
        }
        kerf_free_names(names);
        free(folder.path);
    }
    free(folders);
}

static sources list_sources(const char *given)
{
    sources found = {0};
    char *path = kerf_strdup(given);
    if (!is_folder(path)) {
        add_source(path, (size_t)(basename(path) - path), &found);
        return found;
    }
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        path[--size] = '\0';
    add_tree(path, &found);
    return found;
}

static void free_sources(sources *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->list[i].path);
    free(all->list);
}

/* 0 if they are no pair. The problem with the highest is the solution's. */
static int likeness(const source *solution, const source *problem)
{
    if (solution->level >= 0 && problem->level >= 0 && solution->level != problem->level)
        return 0;
    if (kerf_same(solution->within, problem->within))
        return 3;
    if (kerf_same(basename(solution->path), basename(problem->path)))
        return 2;
    return solution->number >= 0 && solution->number == problem->number;
}

static bool names_model_new(const char *path)
{
    kerf_text text = {0};
    const bool names = kerf_read_file(path, MOST_SOURCE_BYTES, &text, &(kerf_error){""}) &&
                       strstr(kerf_text_string(&text), "ModelNew");
    kerf_text_free(&text);
    return names;
}

/* Leaves NULL for a file that is no solution, such as a module that the others import. */
static bool find_problem(const source *solution, const sources *problems, const char *folder,
                         const char **problem, kerf_error *error)
{
    const char *rival = NULL;
    int best = 0;
    for (const source *each = problems->list; each < problems->list + problems->count; each++) {
        const int score = likeness(solution, each);
        if (score > best) {
            best = score;
            *problem = each->path;
            rival = NULL;
        } else if (score == best && score > 0) {
            rival = each->path;
        }
    }
    if (rival)
        return kerf_fail(error, "%s may be for %s or for %s; give it the name or level of one",
                         solution->path, *problem, rival);
    return *problem || !names_model_new(solution->path) ||
           kerf_fail(error, "%s: no problem in %s has its name or number; rename it",
                     solution->path, folder);
}

bool kerf_add_pairs(kerf_catalog *catalog, const char *solutions, const char *problems,
                    kerf_error *error)
{
    if (access(problems, F_OK) != 0)
        return kerf_fail(error, "--reference: there is no file or folder %s", problems);
    sources ours = list_sources(solutions);
    sources theirs = list_sources(problems);
    const char **chosen = kerf_new(ours.count + 1, sizeof *chosen);
    bool good = true;
    bool any = false;
    for (size_t i = 0; good && i < ours.count; i++) {
        if (is_folder(problems))
            good = find_problem(&ours.list[i], &theirs, problems, &chosen[i], error);
        else if (!is_folder(solutions) || names_model_new(ours.list[i].path))
            chosen[i] = problems;
        any |= chosen[i] != NULL;
    }
    good = good && (any || kerf_fail(error, "%s holds no solution with a ModelNew", solutions));
    for (size_t i = 0; good && i < ours.count; i++)
        good = !chosen[i] || kerf_catalog_add_pair(catalog, ours.list[i].path, chosen[i], error);
    free(chosen);
    free_sources(&ours);
    free_sources(&theirs);
    return good;
}
