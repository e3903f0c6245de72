#include "targets/support/python/interpreter.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char problem[PATH_MAX];

__attribute__((format(printf, 1, 2))) static const char *failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return problem;
}

const char *python_home(void)
{
    static char home[PATH_MAX];
    Dl_info plugin = {.dli_fname = ""};
    dladdr(home, &plugin);
    const char *slash = strrchr(plugin.dli_fname, '/');
    snprintf(home, sizeof home, "%.*s/../../python", slash ? (int)(slash - plugin.dli_fname) : 0,
             plugin.dli_fname);
    return home;
}

static bool holds(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

/* The venv or conda environment that is kerf's prefix, or NULL. Those that pipx and `uv tool` make
 * hold kerf alone, so they do not count. */
static const char *own_environment(void)
{
    static char prefix[PATH_MAX];
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/../../..", python_home());
    const bool found = realpath(path, prefix) && holds(prefix, "bin/python3") &&
                       (holds(prefix, "pyvenv.cfg") || holds(prefix, "conda-meta")) &&
                       !holds(prefix, "pipx_metadata.json") && !holds(prefix, "uv-receipt.toml");
    return found ? prefix : NULL;
}

static void choose_program(const char *python, char *program, size_t size)
{
    struct stat status;
    const char *preset = getenv("KERF_PYTHON");
    if (!python)
        python = preset && *preset ? preset : own_environment();
    if (!python)
        python = "python3";
    const bool folder = stat(python, &status) == 0 && S_ISDIR(status.st_mode);
    snprintf(program, size, "%s%s", python, folder ? "/bin/python3" : "");
}

/* Fills `answer`, which is zeroed, with what locate.py prints. Returns 0 or an error number. */
static int ask(char *program, const char *package, char *answer, size_t size)
{
    char script[PATH_MAX];
    snprintf(script, sizeof script, "%s/locate.py", python_home());
    char *const arguments[] = {program, script, (char *)package, NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    const int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    size_t used = 0;
    for (ssize_t got; (got = read(ends[0], answer + used, size - used)) > 0;)
        used += (size_t)got;
    close(ends[0]);
    if (error == 0)
        waitpid(child, NULL, 0);
    return error;
}

/* conda's interpreter searches its environment's lib/ first, and its packages count on that, both
 * to find libraries such as MKL and to get a newer libstdc++ than the one that the worker has
 * loaded. */
static void search_as_conda_does(const char *shared_library)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", shared_library);
    void (*prefer)(const char *folder) = dlsym(RTLD_DEFAULT, "kerf_prefer_libraries");
    if (prefer && holds(dirname(folder), "../conda-meta"))
        prefer(folder);
}

/* These functions are the same in every version, so one build of kerf serves them all. */
static const char *run_in(const char *shared_library, const char *executable, const char *code)
{
    /* Extension modules expect the interpreter's symbols to be global. */
    void *handle = dlopen(shared_library, RTLD_NOW | RTLD_GLOBAL);
    if (!handle)
        return failure("%s", dlerror());
    void (*initialize)(int handle_signals) = dlsym(handle, "Py_InitializeEx");
    int (*run)(const char *, void *flags) = dlsym(handle, "PyRun_SimpleStringFlags");
    void *(*release_lock)(void) = dlsym(handle, "PyEval_SaveThread");
    if (!initialize || !run || !release_lock)
        return failure("%s is not CPython's library", shared_library);
    /* Python finds its environment from its program's path. Programs that it starts have theirs. */
    setenv("PYTHONEXECUTABLE", executable, 1);
    initialize(0);
    unsetenv("PYTHONEXECUTABLE");
    const int status = run(code, NULL);
    release_lock();
    return status == 0 ? NULL : failure("%s cannot import kerf from %s", executable, python_home());
}

const char *python_start(const char *python, const char *package, const char *code)
{
    static char answer[3 * PATH_MAX];
    char program[PATH_MAX];
    choose_program(python, program, sizeof program);
    const int error = ask(program, package, answer, sizeof answer - 4);
    if (error != 0)
        return failure("cannot run %s: %s; name a Python interpreter or its environment's folder",
                       program, strerror(error));
    /* Four strings: whatever a site's start-up printed, a problem, and two paths. */
    const char *obstacle = answer + strlen(answer) + 1;
    const char *executable = obstacle + strlen(obstacle) + 1;
    const char *shared_library = executable + strlen(executable) + 1;
    if (*obstacle)
        return failure("%s", obstacle);
    if (!*shared_library)
        return failure("%s is not Python 3.11 or later", program);
    search_as_conda_does(shared_library);
    return run_in(shared_library, executable, code);
}
