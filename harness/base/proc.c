#include "harness/base/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_BYTES = 4096 };

/* By system calls, since to TSan a descriptor that two threads use in turn puts them in order. */
static void read_entry(pid_t task, const char *name, char *text)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)task, name);
    const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    const long size = file < 0 ? 0 : syscall(SYS_read, file, text, MOST_BYTES - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        syscall(SYS_close, file);
}

char kerf_state_of(pid_t task)
{
    char stat[MOST_BYTES];
    read_entry(task, "stat", stat);
    const char *after_name = strrchr(stat, ')');
    if (after_name && after_name[1])
        return after_name[2];
    return 'S';
}

int64_t kerf_memory_of(pid_t process)
{
    static const char *const fields[] = {"\nRssAnon:", "\nVmPTE:"};
    char status[MOST_BYTES];
    int64_t kibibytes = 0;
    read_entry(process, "status", status);
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        const char *line = strstr(status, fields[i]);
        kibibytes += line ? strtoll(line + strlen(fields[i]), NULL, 10) : 0;
    }
    return 1024 * kibibytes;
}
