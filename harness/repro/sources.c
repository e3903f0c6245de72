/* Finds the sources of a check, and whether a repro can be built from them without kerf's headers.
 */
#include "harness/repro/repro.h"

#include "base/files.h"
#include "harness/protocol/build_record.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_SOURCE_BYTES = 1 << 24, MOST_COPIED_BYTES = 1 << 20 };

typedef struct {
    const char *stand_in;
    kerf_text public_headers; /* the text of them all */
    struct source_file {
        const char *path;
        const kerf_compiler_command *unit; /* that led to it */
    } * files;                             /* the check's own is the first */
    size_t file_count;
    kerf_text headers;   /* of kerf's, that are included */
    bool needs_own_file; /* a copy of it will not do */
    bool needs_kerf;
} survey;

void kerf_repro_read_record(kerf_repro *repro)
{
    kerf_check_sources *sources = &repro->sources;
    void *plugin = dlopen(repro->request->plugin, RTLD_LAZY | RTLD_NOLOAD);
    const char *record = plugin ? dlsym(plugin, KERF_BUILD_RECORD) : NULL;
    for (char *rest = kerf_strdup(record ? record : ""), *end; (end = strstr(rest, "\n\n"));
         rest = end + 2) {
        end[1] = '\0';
        kerf_compiler_command command = {strsep(&rest, "\n")};
        command.compiler = rest ? strsep(&rest, "\n") : "";
        command.words = rest ? rest : "";
        if (kerf_same(command.source, KERF_LINK_COMMAND))
            sources->link = command;
        else
            *KERF_APPEND(sources->units, sources->unit_count) = command;
        kerf_repro_feature(repro, "cpp", kerf_is_cpp_source(command.source));
    }
}

static void read_public_headers(kerf_text *all)
{
    const char *folder = kerf_repro_text("%s/../../../include/kerf", kerf_program_folder());
    kerf_text text = {0};
    kerf_error unread;
    for (char **name = kerf_list_folder(folder, ".h"); *name; name++)
        if (kerf_read_file(kerf_repro_text("%s/%s", folder, *name), MOST_SOURCE_BYTES, &text,
                           &unread))
            kerf_text_printf(all, "%s\n", kerf_text_string(&text));
}

/* False if there is no such file. */
static bool add_file(survey *s, const char *path, const kerf_compiler_command *unit)
{
    char *real = realpath(path, NULL);
    bool known = false;
    for (size_t i = 0; real && i < s->file_count; i++)
        known |= kerf_same(s->files[i].path, real);
    if (real && !known)
        *KERF_APPEND(s->files, s->file_count) = (struct source_file){real, unit};
    return real != NULL;
}

/* The name in a line that includes a file, or NULL. */
static const char *included_by(const char *line)
{
    const char *at = line + strspn(line, " \t");
    if (*at++ != '#' || strncmp(at += strspn(at, " \t"), "include", strlen("include")) != 0)
        return NULL;
    at += strlen("include");
    at += strspn(at, " \t");
    return *at == '<' || *at == '"' ? kerf_repro_text("%.*s", (int)strcspn(at + 1, ">\"\n"), at + 1)
                                    : NULL;
}

static const char *header_of_kerf(const char *included)
{
    return included && strncmp(included, "kerf/", strlen("kerf/")) == 0 ? included + strlen("kerf/")
                                                                        : NULL;
}

/* The system's own folders are not searched. */
static void follow_include(survey *s, size_t file, const char *name)
{
    const kerf_compiler_command *unit = s->files[file].unit;
    const char *from = s->files[file].path;
    const char *header = header_of_kerf(name);
    if (header) {
        if (!strstr(kerf_text_string(&s->headers), kerf_repro_text(" %s ", header)))
            kerf_text_printf(&s->headers, " %s ", header);
        s->needs_own_file |= file > 0;
        return;
    }
    const int folder_length = (int)(strrchr(from, '/') - from);
    bool found = add_file(
        s, *name == '/' ? name : kerf_repro_text("%.*s/%s", folder_length, from, name), unit);
    for (const char *word = unit->words; !found && *word; word = strchr(word, '\n') + 1) {
        const char *folder = strpbrk(word, "/\n");
        if (word[0] == '-' && tolower((unsigned char)word[1]) == 'i' && *folder == '/')
            found = add_file(
                s, kerf_repro_text("%.*s/%s", (int)strcspn(folder, "\n"), folder, name), unit);
    }
}

/* The end of the comment, string or word at `at`, or else the next character. */
static const char *end_of_token(const char *at)
{
    const char *end = at + 1;
    if (at[0] == '/' && at[1] == '*')
        return (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at);
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at && *end != '\n')
            end += *end == '\\' && end[1] ? 2 : 1;
        return end + (*end == *at);
    }
    while (kerf_is_c_letter(*at) && kerf_is_c_letter(*end))
        end++;
    return end;
}

static void read_name(survey *s, const char *at, const char *end)
{
    if (strncasecmp(at, "kerf_", strlen("kerf_")) != 0)
        return;
    const char *name = kerf_repro_text("%.*s", (int)(end - at), at);
    s->needs_kerf |= !kerf_c_mentions(s->stand_in, name) &&
                     kerf_c_mentions(kerf_text_string(&s->public_headers), name);
}

/* A fix must not be lost in a copy. So that will do only if the file has no code but its checks. */
static void read_tokens(survey *s, size_t file, const char *text)
{
    static const char macro[] = "KERF_CHECK";
    int depth = 0;
    bool in_check = false;
    for (const char *at = text, *end; *at; at = end) {
        const char *included = *at == '#' ? included_by(at) : NULL;
        end = end_of_token(at);
        if (included)
            follow_include(s, file, included);
        read_name(s, at, end);
        in_check |= (size_t)(end - at) == strlen(macro) && strncmp(at, macro, strlen(macro)) == 0;
        const bool is_code = *at == '{' || (*at == '#' && !included) ||
                             strncmp(at, "__asm", 5) == 0 || strncmp(at, "asm", 3) == 0;
        s->needs_own_file |= file == 0 && is_code && !in_check;
        depth += (*at == '{') - (*at == '}');
        in_check &= !(*at == '}' && depth == 0);
    }
}

static bool read_source(const char *path, size_t limit, kerf_text *text)
{
    kerf_error unread;
    return kerf_read_file(path, limit, text, &unread) && kerf_normalize_text(text, &unread);
}

static void copy_without_headers(char *text, kerf_text *copy)
{
    for (char *rest = text; rest && *rest;) {
        const char *line = kerf_next_line(&rest);
        if (header_of_kerf(included_by(line)))
            kerf_text_printf(copy, KERF_INCLUDES_OF_CHECKS);
        else
            kerf_text_printf(copy, "%s\n", line);
    }
}

/* `file` is as the compiler was given it, or has another start. NULL unless one fits best. */
static const kerf_compiler_command *unit_of(const kerf_check_sources *sources, const char *file)
{
    const kerf_compiler_command *best = NULL;
    const char *whole = kerf_repro_text("/%s", file);
    size_t longest = strlen(basename(file));
    for (const kerf_compiler_command *unit = sources->units;
         unit < sources->units + sources->unit_count; unit++) {
        const char *a = unit->source + strlen(unit->source);
        const char *b = whole + strlen(whole);
        size_t alike = 0;
        for (; a > unit->source && b > whole && *--a == *--b;)
            alike++;
        best = alike > longest ? unit : alike == longest ? NULL : best;
        longest = alike > longest ? alike : longest;
    }
    return best;
}

void kerf_repro_find_sources(kerf_repro *repro, const char *file, const char *stand_in)
{
    kerf_check_sources *sources = &repro->sources;
    const kerf_compiler_command *own = unit_of(sources, file);
    survey s = {stand_in};
    kerf_text own_text = {0};
    kerf_text text = {0};
    if (!own || !sources->link.source || strchr(own->source, '"') ||
        !read_source(own->source, MOST_COPIED_BYTES, &own_text))
        return;
    read_public_headers(&s.public_headers);
    add_file(&s, own->source, own);
    for (size_t i = 0; i < sources->unit_count; i++)
        s.needs_kerf |= !add_file(&s, sources->units[i].source, &sources->units[i]);
    for (size_t i = 0; i < s.file_count; i++)
        if (read_source(s.files[i].path, MOST_SOURCE_BYTES, &text))
            read_tokens(&s, i, kerf_text_string(&text));
    if (s.needs_kerf || s.headers.size == 0)
        return;
    sources->own = own;
    copy_without_headers(own_text.data, &sources->copy);
    if (s.needs_own_file)
        sources->headers = s.headers;
}
