#include "harness/cli/compiler.h"

#include "base/files.h"
#include "harness/protocol/build_record.h"

#include <errno.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_NOTE_BYTES = 1 << 20 };

typedef struct {
    bool compiles, has_coverage;
    bool unfit; /* a record cannot hold it */
    const char *output;
    kerf_text source, words;
    kerf_text notes; /* of the objects that it links */
} reading;

/* `patterns` are those of the shell, each followed by a space. */
static bool matches_any(const char *word, const char *patterns)
{
    bool matches = false;
    for (const char *at = patterns; *at && !matches; at = strchr(at, ' ') + 1) {
        char *pattern = kerf_format_string("%.*s", (int)strcspn(at, " "), at);
        matches = fnmatch(pattern, word, 0) == 0;
        free(pattern);
    }
    return matches;
}

bool kerf_flag_takes_value(const char *flag)
{
    return matches_any(flag, "-[ILlDUzuox] -M[FTQ] -include -imacros -isystem -iquote -idirafter "
                             "-Xclang -Xlinker -Xassembler -mllvm -target --sysroot --param ");
}

/* Those for a shared object, for coverage and for the build system, and warnings. */
static bool is_needless(const char *flag)
{
    return matches_any(flag, "-[co] -M* -shared -lm -Wl,-Bsymbolic-functions -Wl,-soname* "
                             "-Wl,-z,undefs -Wl,--dependency-file* -fsanitize=fuzzer-no-link "
                             "-fprofile-instr-generate -fcoverage-mapping -noprofilelib "
                             "-Qunused-arguments -Wno-unused* -pedantic* ") ||
           (matches_any(flag, "-W* ") && !matches_any(flag, "-W[lap],* -Wno-* "));
}

static bool is_for_linker(const char *flag)
{
    return matches_any(flag, "-[lL]* -Wl,* -Xlinker ");
}

/* A word that names no file from here stays as it is. */
static void add_path(const char *path, kerf_text *text)
{
    char *folder = path[0] != '/' && access(path, F_OK) == 0 ? getcwd(NULL, 0) : NULL;
    while (folder && strncmp(path, "./", 2) == 0)
        path += 2;
    if (folder && kerf_same(path, "."))
        kerf_text_printf(text, "%s", folder);
    else
        kerf_text_printf(text, "%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    free(folder);
}

static bool holds_only_kerf(const char *folder)
{
    char **names = kerf_list_folder(folder, "");
    const bool only = names[0] && kerf_same(names[0], "kerf") && !names[1];
    kerf_free_names(names);
    return only;
}

static void read_flag(reading *r, const char *flag, const char *value)
{
    const size_t joined = !value && matches_any(flag, "-[IL]?* @* ") ? 1 + (flag[0] == '-') : 0;
    char *name = kerf_format_string("%.*s", (int)(joined ? joined : strlen(flag)), flag);
    const bool names_path =
        matches_any(name, "-[IL] @ -isystem -iquote -idirafter -include -imacros --sysroot ");
    value = joined ? flag + joined : value;
    if (!(value && names_path && holds_only_kerf(value))) {
        kerf_text_printf(&r->words, "%s%s", name, value && !joined ? "\t" : "");
        if (value && names_path)
            add_path(value, &r->words);
        else if (value)
            kerf_text_printf(&r->words, "%s", value);
        kerf_text_printf(&r->words, "\n");
    }
    free(name);
}

static char *note_of(const char *object)
{
    return kerf_format_string("%s.command", object);
}

static void read_file_word(reading *r, const char *word)
{
    char *path = note_of(word);
    kerf_text note = {0};
    kerf_error unread;
    if (kerf_is_source(word)) {
        r->unfit |= !r->compiles || r->source.size > 0;
        add_path(word, &r->source);
    } else if (!r->compiles && kerf_read_file(path, MOST_NOTE_BYTES, &note, &unread)) {
        kerf_text_printf(&r->notes, "%s", kerf_text_string(&note));
    } else if (!r->compiles) {
        add_path(word, &r->words);
        kerf_text_printf(&r->words, "\n");
    }
    kerf_text_free(&note);
    free(path);
}

static void read_command(char *const *command, reading *r)
{
    for (char *const *word = command + 1; *word; word++) {
        r->compiles |= kerf_same(*word, "-c");
        r->has_coverage |= kerf_same(*word, "-fcoverage-mapping");
        r->unfit |= !**word || strpbrk(*word, "\t\n");
    }
    if (strchr(command[0], '/'))
        add_path(command[0], &r->words);
    else
        kerf_text_printf(&r->words, "%s", command[0]);
    kerf_text_printf(&r->words, "\n");
    for (char *const *at = command + 1; *at; at++) {
        const char *word = *at;
        const char *value = at[1] && kerf_flag_takes_value(word) ? *++at : NULL;
        r->output = kerf_same(word, "-o") ? value : r->output;
        if (!strchr("-@", *word))
            read_file_word(r, word);
        else if (!is_needless(word) && !(r->compiles && is_for_linker(word)))
            read_flag(r, word, value);
    }
}

/* As assembly, which every compiler takes whatever its flags for C or C++ are. Naming a file keeps
 * the temporary one out of the build id. */
static bool write_record(const reading *r, const char *path, kerf_error *error)
{
    char *record =
        kerf_format_string("%s" KERF_LINK_COMMAND "\n%s\n", r->notes.data, r->words.data);
    kerf_text text = {0};
    kerf_text_printf(
        &text, ".file 1 \"record\"\n.section .note.GNU-stack, \"\", %%progbits\n.section .rodata\n"
               ".globl " KERF_BUILD_RECORD "\n" KERF_BUILD_RECORD ":\n");
    for (const char *at = record; *at; at++)
        kerf_text_printf(&text, ".byte %d\n", (unsigned char)*at);
    kerf_text_printf(&text, ".byte 0\n");
    const bool written = kerf_write_file(path, text.data, text.size, error);
    kerf_text_free(&text);
    free(record);
    return written;
}

/* `extra` follows its words, and ends with NULL. */
static bool spawn(char *const *command, char *const *extra, bool *succeeded, kerf_error *error)
{
    size_t count = 0;
    size_t more = 0;
    while (command[count])
        count++;
    while (extra[more])
        more++;
    char **words =
        memcpy(kerf_new(count + more + 1, sizeof *words), command, count * sizeof *words);
    memcpy(words + count, extra, more * sizeof *words);
    pid_t child;
    int status = 0;
    const int failure = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    while (failure == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    free(words);
    *succeeded = failure == 0 && status == 0;
    return failure == 0 || kerf_fail(error, "%s: %s", command[0], strerror(failure));
}

static bool run_and_note(char *const *command, const reading *r, bool *succeeded, kerf_error *error)
{
    char *path = note_of(r->output);
    char *note = kerf_format_string("%s\n%s\n", kerf_text_string(&r->source), r->words.data);
    /* Coverage names a static function after its file, by default without the folder. Of those in
     * sse/gemm.c and avx/gemm.c, one would hide the other. */
    char *whole = r->has_coverage ? realpath(kerf_text_string(&r->source), NULL) : NULL;
    char *const naming[] = {whole ? "-Xclang" : NULL, "-main-file-name", "-Xclang", whole, NULL};
    unlink(path);
    const bool good = spawn(command, naming, succeeded, error) &&
                      (!*succeeded || r->unfit || r->source.size == 0 ||
                       kerf_write_file(path, note, strlen(note), error));
    free(whole);
    free(note);
    free(path);
    return good;
}

static bool run_with_record(char *const *command, const reading *r, bool *succeeded,
                            kerf_error *error)
{
    char *path = kerf_format_string("%s.%d.s", r->output, (int)getpid());
    const bool good = write_record(r, path, error) &&
                      spawn(command, (char *const[]){path, NULL}, succeeded, error);
    unlink(path);
    free(path);
    return good;
}

bool kerf_run_compiler(char *const *command, bool *succeeded, kerf_error *error)
{
    reading r = {0};
    bool good;
    read_command(command, &r);
    if (r.output && r.compiles)
        good = run_and_note(command, &r, succeeded, error);
    else if (r.output && r.notes.size > 0 && !r.unfit)
        good = run_with_record(command, &r, succeeded, error);
    else
        good = spawn(command, (char *const[]){NULL}, succeeded, error);
    kerf_text_free(&r.source);
    kerf_text_free(&r.words);
    kerf_text_free(&r.notes);
    return good;
}
