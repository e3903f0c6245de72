/* Turns Oclgrind's reports into faults. It only logs them, and lets every call succeed. */
#include "targets/support/opencl/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_LOG_BYTES = 4096 };

static int log_file = -1;
static off_t log_read;

void oclgrind_listen(void)
{
    char path[32];
    log_file = memfd_create("oclgrind-log", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", log_file);
    setenv("OCLGRIND_LOG", path, 1);
}

/* "At line 12 (column 5) of input.cl:" and then the line itself. */
static void describe_place(const char *report, char *note, size_t size)
{
    const char *place = strstr(report, "At line ");
    *note = '\0';
    if (place)
        snprintf(note, size, "at line %ld", strtol(place + strlen("At line "), NULL, 10));
}

kerf_status oclgrind_verdict(const kerf_call *call)
{
    static const struct {
        const char *words, *subject;
        kerf_kind kind;
        bool names_memory;
    } kinds[] = {{"Invalid read", "reads out of bounds", KERF_SANITIZER, true},
                 {"Invalid write", "writes out of bounds", KERF_SANITIZER, true},
                 {"exceeds static array size", "indexes past the end of an array", KERF_SANITIZER},
                 {"data race", "data race", KERF_RACE, true},
                 {"divergence", "barrier divergence", KERF_SANITIZER},
                 {"ninitialized", "uses an uninitialized value", KERF_SANITIZER},
                 {"not aligned", "misaligned access", KERF_SANITIZER},
                 {"naligned", "misaligned access", KERF_SANITIZER}};
    char log[MOST_LOG_BYTES + 1];
    const ssize_t size = pread(log_file, log, MOST_LOG_BYTES, log_read);
    if (size < 0)
        kerf_give_up(call, "Oclgrind's log cannot be read");
    if (size == 0)
        return KERF_OK;
    log[size] = '\0';
    log_read = lseek(log_file, 0, SEEK_END);
    fputs(log, stderr);
    char note[32];
    describe_place(log, note, sizeof note);
    char *headline = log + strspn(log, "\n");
    headline[strcspn(headline, "\n")] = '\0';
    for (size_t i = 0; i < KERF_COUNT_OF(kinds); i++) {
        if (!strstr(headline, kinds[i].words))
            continue;
        char subject[64];
        const char *memory = strstr(headline, " local ")     ? " in local memory"
                             : strstr(headline, " private ") ? " in private memory"
                                                             : " in global memory";
        snprintf(subject, sizeof subject, "%s%s", kinds[i].subject,
                 kinds[i].names_memory ? memory : "");
        return kerf_fault(call, kinds[i].kind, subject, note);
    }
    /* Such as an instruction that it lacks, which is no fault of the kernel's. */
    if (strstr(headline, "FATAL ERROR"))
        kerf_give_up(call,
                     gpu_format("Oclgrind cannot run it: %.300s", headline + strlen(headline) + 1));
    return kerf_fault(call, KERF_SANITIZER, "Oclgrind reports", headline);
}
