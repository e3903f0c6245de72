#include "harness/exec/stacks.h"

#include "harness/exec/symbolizer.h"
#include "harness/memory/arena.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *module;
    uintptr_t address, offset; /* without them, `module` is all that libc says of the frame */
    enum { IN_LIBRARY, IN_LIBC, IN_SANITIZER, IN_KERF } owner;
    const char *symbol; /* that libc or a sanitizer exports, or NULL */
} frame;

static void find_owner(frame *f)
{
    Dl_info own;
    Dl_info libc;
    Dl_info found;
    if (!dladdr(kerf_pointer_to(f->address), &found) || !dladdr((void *)find_owner, &own) ||
        !dladdr(stderr, &libc))
        return;
    const char *name = f->symbol = found.dli_sname;
    if (found.dli_fbase == libc.dli_fbase)
        f->owner = IN_LIBC;
    else if (found.dli_fbase == own.dli_fbase)
        f->owner = !name || strstr(name, "kerf_") == name || strstr(name, "__sanitizer_") == name
                       ? IN_KERF
                       : IN_SANITIZER;
}

/* A sanitizer writes "#3 0x7f00  (lib.so+0x9)", and libc "lib.so(f+0x9)[0x7f00]". */
static bool read_frame(char *line, frame *f)
{
    line += strspn(line, " ");
    char *address = strstr(line, line[0] == '#' ? " 0x" : ")[0x");
    *f = (frame){line};
    if (!address)
        return false;
    if (line[0] != '#') {
        address[1] = '\0';
        f->owner = strstr(line, "kerf-worker(") ? IN_KERF
                   : strstr(line, "libc.so")    ? IN_LIBC
                                                : IN_LIBRARY;
        return true;
    }
    char *rest;
    f->address = (uintptr_t)strtoull(address, &rest, 16);
    char *build = strstr(rest, " (BuildId");
    if (build)
        *build = '\0';
    f->module = rest += strspn(rest, " ");
    char *offset = strrchr(rest, '+');
    if (*rest == '(' && offset) {
        f->offset = (uintptr_t)strtoull(offset, NULL, 16);
        f->module++;
        *offset = '\0';
    }
    find_owner(f);
    return true;
}

static size_t without_zero_column(const char *place)
{
    const char *column = strrchr(place, ':');
    return column && kerf_same(column, ":0") ? (size_t)(column - place) : strlen(place);
}

/* One line for the frame, and one for each function that is inlined there. */
static void show_frame(const frame *f, int *shown, kerf_text *kept)
{
    kerf_text lines = {0};
    if (f->offset && f->owner == IN_LIBRARY)
        kerf_symbolize(f->module, f->offset, &lines);
    char *rest = lines.data;
    do {
        const char *function = rest ? kerf_next_line(&rest) : f->symbol;
        const char *place = rest ? kerf_next_line(&rest) : "??";
        kerf_text_printf(kept, "  #%d ", (*shown)++);
        if (function && function[0] != '?')
            kerf_text_printf(kept, "in %s ", function);
        if (place[0] != '?')
            kerf_text_printf(kept, "%.*s\n", (int)without_zero_column(place), place);
        else if (f->offset)
            kerf_text_printf(kept, "(%s+0x%zx)\n", f->module, (size_t)f->offset);
        else
            kerf_text_printf(kept, "%s\n", f->module);
    } while (rest && *rest && *rest != '\n');
    kerf_text_free(&lines);
}

void kerf_tidy_stacks(kerf_text *report)
{
    kerf_text kept = {0};
    int shown = 0;
    bool after_handler = false;
    bool interrupted = false;
    bool in_adapter = false;
    bool below_adapter = false;
    char *rest = report->data;
    for (char *line;
         rest && *rest && (line = strsep(&rest, "\n")) && !strstr(line, "Shadow bytes around");) {
        frame f;
        if (!read_frame(line, &f)) {
            kerf_text_printf(&kept, "%s\n", line);
            shown = 0;
            in_adapter = below_adapter = false;
        } else if (f.owner == IN_KERF) {
            below_adapter |=
                in_adapter && !strstr(f.symbol ? f.symbol : line, "kerf_abi_trampoline");
        } else if (!below_adapter && !(after_handler && f.owner == IN_LIBC)) {
            /* A sanitizer takes each address for that after a call, and gives the byte before. */
            f.offset += interrupted && f.offset;
            show_frame(&f, &shown, &kept);
            in_adapter |= f.owner != IN_SANITIZER;
        }
        /* The frame under a signal handler is libc's way back from it. */
        interrupted = after_handler && f.owner == IN_LIBC && !f.symbol;
        after_handler = f.owner == IN_KERF;
    }
    kerf_text_free(report);
    *report = kept;
}
