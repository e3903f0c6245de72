/* Fills in a frame: the part of a repro that is the same for every kernel. */
#include "harness/repro/repro.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

void kerf_repro_feature(kerf_repro *repro, const char *name, bool holds)
{
    if (holds)
        kerf_text_printf(&repro->features, " %s ", name);
}

bool kerf_repro_has(const kerf_repro *repro, const char *feature)
{
    char *word = kerf_format_string(" %s ", feature);
    const bool has = strstr(kerf_text_string(&repro->features), word) != NULL;
    free(word);
    return has;
}

static bool any_holds(const kerf_repro *repro, char *conditions)
{
    bool holds = false;
    for (const char *name; (name = strsep(&conditions, " "));)
        holds |= *name == '!' ? !kerf_repro_has(repro, name + 1) : kerf_repro_has(repro, name);
    return holds;
}

/* Puts the file before `*rest`, the lines that are still to come. */
static bool open_frame(const char *file, char **rest, kerf_error *error)
{
    char *folder = kerf_program_folder();
    char *path = kerf_format_string("%s/../frames/%s", folder, file);
    kerf_text frame = {0};
    const bool read = kerf_read_file(path, 1 << 20, &frame, error);
    kerf_text_printf(&frame, "%s", *rest ? *rest : "");
    *rest = frame.data;
    free(path);
    free(folder);
    return read;
}

bool kerf_repro_frame(const kerf_repro *repro, const char *file, const kerf_insert *inserts,
                      kerf_text *text, kerf_error *error)
{
    char *rest = NULL;
    bool read = open_frame(file, &rest, error);
    int skipping = 0; /* the depth of conditions, from the outermost that does not hold */
    while (read && rest && *rest) {
        char *line = strsep(&rest, "\n");
        if (strncmp(line, "//if ", 5) == 0) {
            skipping += skipping > 0 || !any_holds(repro, line + 5);
        } else if (skipping > 0) {
            skipping -= kerf_same(line, "//end");
        } else if (strncmp(line, "//use ", 6) == 0) {
            read = open_frame(line + 6, &rest, error);
        } else if (strncmp(line, "//put ", 6) == 0) {
            for (const kerf_insert *insert = inserts; insert->name; insert++)
                if (kerf_same(insert->name, line + 6))
                    kerf_text_printf(text, "%s", kerf_text_string(insert->text));
        } else if (!kerf_same(line, "//end") && strncmp(line, "#include \"", 10) != 0) {
            kerf_text_printf(text, "%s\n", line);
        }
    }
    return read;
}
