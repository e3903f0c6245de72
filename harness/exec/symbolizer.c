#include "harness/exec/symbolizer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int channel = -1;

void kerf_symbolizer_start(void)
{
    int ends[2];
    if (channel >= 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    char *const words[] = {"llvm-symbolizer", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* If it does not start, each question meets the end of the channel. With no environment it
     * asks no server for debug information. */
    posix_spawnp(&child, words[0], &actions, NULL, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    channel = ends[0];
}

void kerf_symbolize(const char *library, uintptr_t offset, kerf_text *frames)
{
    /* The name may come from what a kernel printed, and a pipe would make the symbolizer wait. */
    struct stat file;
    if (stat(library, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    kerf_symbolizer_start();
    if (strpbrk(library, "\"\r\n") ||
        dprintf(channel, "\"%s\" 0x%" PRIxPTR "\n", library, offset) < 0)
        return;
    /* An empty line ends the answer. */
    const size_t start = frames->size;
    char block[4096];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(channel, block, sizeof block))) > 0;) {
        kerf_text_add(frames, block, (size_t)got);
        if (strstr(frames->data + start, "\n\n"))
            return;
    }
}
