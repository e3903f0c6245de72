/* The command that builds a repro. */
#include "harness/repro/repro.h"

#include "harness/exec/elf.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Where a library was loaded from, and what it calls itself. Either may be NULL. */
typedef struct {
    const char *path, *soname;
} library_names;

static library_names names_of(const char *library)
{
    void *handle = library[0] == '-' ? NULL : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return (library_names){0};
    const char *strings = NULL;
    size_t soname = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            memcpy(&strings, &entry->d_un.d_ptr, sizeof strings);
        soname = entry->d_tag == DT_SONAME ? entry->d_un.d_val : soname;
    }
    return (library_names){map->l_name, soname && strings ? strings + soname : NULL};
}

void kerf_repro_note_sanitizers(kerf_repro *repro, const char *library)
{
    static const char *const sanitizers[][2] = {
        {"__asan_", "address"}, {"__tsan_", "thread"}, {"__ubsan_", "undefined"}};
    kerf_text hooks = {0};
    kerf_elf_names(library, "__sanitizer_cov_", &hooks);
    for (char *rest = hooks.data, *name; (name = strsep(&rest, " "));) {
        char *stub = kerf_format_string("void %s(void) {}\n", name);
        if (*name && !strstr(kerf_text_string(&repro->coverage_stubs), stub))
            kerf_text_printf(&repro->coverage_stubs, "%s", stub);
        free(stub);
    }
    kerf_text_free(&hooks);
    for (size_t i = 0; i < KERF_COUNT_OF(sanitizers); i++)
        if (kerf_elf_mentions(library, sanitizers[i][0]) &&
            !strstr(kerf_text_string(&repro->sanitizers), sanitizers[i][1]))
            kerf_text_item(&repro->sanitizers, ",", "%s", sanitizers[i][1]);
}

/* A line break would end the comment that the command stands in. */
static void add_word(const char *word, size_t length, kerf_text *text)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=";
    const char *quote = strspn(word, harmless) < length ? "'" : "";
    kerf_text_printf(text, " %s", quote);
    for (size_t i = 0; i < length; i++) {
        if (word[i] == '\'')
            kerf_text_printf(text, "'\\''");
        else
            kerf_text_add(text, word[i] == '\n' || word[i] == '\r' ? "?" : word + i, 1);
    }
    kerf_text_printf(text, "%s", quote);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void kerf_repro_library(kerf_repro *repro, const char *usual)
{
    if (repro->facts.step > 0)
        return;
    const char *library = repro->facts.library ? repro->facts.library : usual;
    kerf_text *flags = &repro->parts[KERF_PART_FLAGS];
    const library_names names = names_of(library);
    const char *path = names.path ? names.path : library;
    const char *slash = strrchr(path, '/');
    kerf_text_printf(flags, "%s\n", path);
    if (!slash)
        return;
    kerf_repro_note_sanitizers(repro, path);
    /* The program will ask for the library by its soname, which a renamed copy does not have. */
    char *sought = kerf_format_string("%.*s/%s", (int)(slash - path), path,
                                      names.soname ? names.soname : slash + 1);
    if (names.soname && !is_same_file(sought, path)) {
        kerf_text_printf(&repro->before_build, " ln -sf");
        add_word(path, strlen(path), &repro->before_build);
        add_word(names.soname, strlen(names.soname), &repro->before_build);
        kerf_text_printf(&repro->before_build, " &&");
        kerf_text_printf(flags, "-Wl,-rpath,$ORIGIN\n");
    }
    if (memchr(path, ',', (size_t)(slash - path)))
        kerf_text_printf(flags, "-Xlinker\n-rpath=%.*s\n", (int)(slash - path), path);
    else
        kerf_text_printf(flags, "-Wl,-rpath,%.*s\n", (int)(slash - path), path);
    free(sought);
}

void kerf_repro_build_line(const kerf_repro *repro, kerf_text *text)
{
    const char *file = repro->facts.file;
    const char *dot = strrchr(file, '.');
    const bool is_c = dot && dot > file && kerf_same(dot, ".c");
    char *source = kerf_format_string("%s%s", file[0] == '-' ? "./" : "", file);
    char *program = is_c ? kerf_format_string("%.*s", (int)strlen(source) - 2, source)
                         : kerf_format_string("%s.out", source);
    kerf_text_printf(text, "// build:%s", kerf_text_string(&repro->before_build));
#if defined(__aarch64__)
    kerf_text_printf(text, " clang --target=aarch64-linux-gnu");
#else
    kerf_text_printf(text, " %s%s", repro->sanitizers.size > 0 ? "clang" : "cc",
                     sizeof(void *) == 4 ? " -m32" : "");
#endif
    if (repro->sanitizers.size > 0)
        kerf_text_printf(text, " -g -fsanitize=%s", repro->sanitizers.data);
    /* Where vm.mmap_rnd_bits is 32, a position-independent program may land on clang 14's heap. */
    if (repro->sanitizers.size > 0 && sizeof(void *) == 8)
        kerf_text_printf(text, " -no-pie");
    kerf_text_printf(text, "%s", is_c ? "" : " -x c");
    add_word(source, strlen(source), text);
    kerf_text_printf(text, "%s -o", is_c ? "" : " -x none");
    add_word(program, strlen(program), text);
    for (const char *word = kerf_text_string(&repro->parts[KERF_PART_FLAGS]); *word;
         word += strcspn(word, "\n") + 1)
        add_word(word, strcspn(word, "\n"), text);
    kerf_text_printf(text, " -lm\n");
#if defined(__aarch64__)
    kerf_text_printf(text, "// run: qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu");
    add_word(program, strlen(program), text);
    kerf_text_printf(text, "\n");
#endif
    free(source);
    free(program);
}
