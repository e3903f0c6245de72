#include "harness/cli/command.h"

#include "base/files.h"
#include "harness/supervisor/home.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const files[] = {"kernel.c",           "README.md", ".gitignore",
                                    "CMakeLists.txt",     "kerf.ini",  ".github/workflows/kerf.yml",
                                    ".github/kerf.tar.gz"};

enum { MOST_BYTES = 1 << 28 };

static bool is_free(const char *folder, const char *file, kerf_error *error)
{
    struct stat status;
    char *path = kerf_format_string("%s/%s", folder, file);
    const bool absent =
        lstat(path, &status) != 0 ||
        kerf_fail(error, "%s exists, so nothing was written; name a new folder", path);
    free(path);
    return absent;
}

static bool copy_out(const char *folder, const char *file, kerf_error *error)
{
    char *from = kerf_home_path("starter/%s", file);
    char *to = kerf_format_string("%s/%s", folder, file);
    char *parent = kerf_format_string("%.*s", (int)(strrchr(to, '/') - to), to);
    kerf_text text = {0};
    const bool copied = kerf_read_file(from, MOST_BYTES, &text, error) &&
                        kerf_make_folder(parent, error) &&
                        kerf_write_file(to, text.data, text.size, error);
    if (copied)
        printf("%s\n", to);
    kerf_text_free(&text);
    free(parent);
    free(to);
    free(from);
    return copied;
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    const char *folder = arguments->operand;
    bool good = *folder || kerf_fail(error, "the folder's name is empty");
    for (size_t i = 0; good && i < KERF_COUNT_OF(files); i++)
        good = is_free(folder, files[i], error);
    for (size_t i = 0; good && i < KERF_COUNT_OF(files); i++)
        good = copy_out(folder, files[i], error);
    if (good)
        printf("\nNext, in that folder:\n  kerf build kernel.c\n"
               "  kerf run --target ./kernel.so --time 10\n");
    return good ? KERF_EXIT_CLEAN : KERF_EXIT_BAD_INPUT;
}

const kerf_command kerf_init_command = {
    .name = "init",
    .operand = "DIR",
    .summary = "write an example to start your own kernels from",
    .details = "Writes a correct kernel with its check, a CMake file, a kerf.ini, and a GitHub\n"
               "Actions workflow with the sources of this kerf for it to build. It makes the\n"
               "folder if need be, and overwrites nothing.\n\n"
               "  kerf init mine\n",
    .run = run,
};
