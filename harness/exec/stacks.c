#include "harness/exec/stacks.h"

#include <string.h>

/* What follows a frame's number and address, or NULL if the line is no frame. A sanitizer writes
 * "#3 0x7f00 in f file.c:9", and libc "lib.so(f+0x9)[0x7f00]". */
static char *frame_in(char *line)
{
    line += strspn(line, " ");
    char *address = strstr(line, line[0] == '#' ? " 0x" : ")[0x");
    if (!address)
        return NULL;
    if (line[0] != '#') {
        address[1] = '\0';
        return line;
    }
    char *build = strstr(address, " (BuildId");
    if (build)
        *build = '\0';
    address += 1 + strcspn(address + 1, " ");
    return address + strspn(address, " ");
}

static bool is_workers(const char *frame)
{
    return strstr(frame, "harness/exec/") || strstr(frame, "kerf-worker(") ||
           strstr(frame, "__sanitizer_print_stack_trace");
}

void kerf_trim_stacks(kerf_text *report)
{
    kerf_text kept = {0};
    int shown = 0;
    bool after_handler = false;
    bool below_adapter = false;
    char *rest = report->data;
    for (char *line;
         rest && *rest && (line = strsep(&rest, "\n")) && !strstr(line, "Shadow bytes around");) {
        const char *frame = frame_in(line);
        if (!frame) {
            kerf_text_printf(&kept, "%s\n", line);
            shown = 0;
            below_adapter = false;
        } else if (is_workers(frame)) {
            below_adapter |= shown > 0;
        } else if (!below_adapter && !(after_handler && strstr(frame, "libc.so"))) {
            kerf_text_printf(&kept, "  #%d %s\n", shown++, frame);
        }
        /* The frame under a signal handler is libc's way back from it. */
        after_handler = frame && is_workers(frame);
    }
    kerf_text_free(report);
    *report = kept;
}
