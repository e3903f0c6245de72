/* Fills in a frame: the part of a repro that is the same for every kernel. */
#include "harness/worker/repro.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

void kerf_repro_feature(kerf_repro *repro, const char *name, bool holds)
{
    if (holds)
        kerf_text_printf(&repro->features, " %s ", name);
}

static bool any_holds(const kerf_repro *repro, char *conditions)
{
    bool holds = false;
    for (const char *name; (name = strsep(&conditions, " "));) {
        const bool negated = *name == '!';
        char *word = kerf_format_string(" %s ", name + negated);
        holds |= !strstr(kerf_text_string(&repro->features), word) == negated;
        free(word);
    }
    return holds;
}

bool kerf_repro_frame(const kerf_repro *repro, const char *file, const kerf_insert *inserts,
                      kerf_text *text, kerf_error *error)
{
    char *folder = kerf_program_folder();
    char *path = kerf_format_string("%s/../frames/%s", folder, file);
    kerf_text frame = {0};
    const bool read = kerf_read_file(path, 1 << 20, &frame, error);
    int skipping = 0; /* the depth of conditions, from the outermost that does not hold */
    for (char *rest = frame.data; read && rest && *rest;) {
        char *line = strsep(&rest, "\n");
        if (strncmp(line, "//if ", 5) == 0) {
            skipping += skipping > 0 || !any_holds(repro, line + 5);
        } else if (kerf_same(line, "//end")) {
            skipping -= skipping > 0;
        } else if (skipping == 0 && strncmp(line, "//put ", 6) == 0) {
            for (const kerf_insert *insert = inserts; insert->name; insert++)
                if (kerf_same(insert->name, line + 6))
                    kerf_text_printf(text, "%s", kerf_text_string(insert->text));
        } else if (skipping == 0 && strncmp(line, "#include \"kerf/", 15) != 0) {
            kerf_text_printf(text, "%s\n", line);
        }
    }
    kerf_text_free(&frame);
    free(path);
    free(folder);
    return read;
}
