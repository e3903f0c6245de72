#include "base/proc.h"

#include "base/clock.h"

#include <dirent.h>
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
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)task, name);
    const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    const long size = file < 0 ? 0 : syscall(SYS_read, file, text, MOST_BYTES - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        syscall(SYS_close, file);
}

static char state_in(const char *stat)
{
    const char *after_name = strrchr(stat, ')');
    if (after_name && after_name[1])
        return after_name[2];
    return 'S';
}

char kerf_state_of(pid_t task)
{
    char stat[MOST_BYTES];
    read_entry(task, "stat", stat);
    return state_in(stat);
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

double kerf_cpu_seconds_of(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) == 0 ? kerf_read_clock(clock) : 0;
}

/* The processor time of the children that it has waited for. */
static double reaped_seconds_of(pid_t process)
{
    enum { NAME_FIELD = 2, CUTIME_FIELD = 16 }; /* as proc(5) counts; cstime is the next */
    char stat[MOST_BYTES];
    read_entry(process, "stat", stat);
    char *at = strrchr(stat, ')');
    for (int field = NAME_FIELD; at && field < CUTIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    const int64_t user_ticks = strtoll(at, &at, 10);
    return (double)(user_ticks + strtoll(at, NULL, 10)) / (double)sysconf(_SC_CLK_TCK);
}

static void add_thread(pid_t process, pid_t thread, kerf_family *family)
{
    char name[32];
    char text[MOST_BYTES];
    if (!family->runnable) {
        snprintf(name, sizeof name, "task/%d/stat", (int)thread);
        read_entry(process, name, text);
        family->runnable = kerf_is_runnable(state_in(text));
    }
    snprintf(name, sizeof name, "task/%d/children", (int)thread);
    read_entry(process, name, text);
    /* A space follows each number, unless the buffer has cut it short. */
    for (char *at = text; family->descendant_count < KERF_MOST_DESCENDANTS;) {
        const pid_t child = (pid_t)strtol(at, &at, 10);
        if (child <= 0 || *at != ' ')
            break;
        family->descendants[family->descendant_count++] = child;
    }
}

static void add_process(pid_t process, kerf_family *family)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int)process);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            add_thread(process, (pid_t)strtol(entry->d_name, NULL, 10), family);
    closedir(threads);
    family->descendant_seconds += reaped_seconds_of(process);
}

void kerf_family_of(pid_t process, kerf_family *family)
{
    *family = (kerf_family){0};
    add_process(process, family);
    for (size_t i = 0; i < family->descendant_count; i++) {
        add_process(family->descendants[i], family);
        family->descendant_seconds += kerf_cpu_seconds_of(family->descendants[i]);
    }
}
