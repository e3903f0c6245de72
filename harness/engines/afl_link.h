/* How AFL++ reaches a worker. afl-fuzz runs kerf-afl-target in persistent mode, which passes each
 * input to the worker and copies the feedback into AFL++'s map; it loads kerf-afl-mutator.so for
 * its mutations. Both inherit two descriptors from the worker. So AFL++ needs no build of its own
 * of any target, and a crash costs it no restart. */
#ifndef KERF_ENGINES_AFL_LINK_H
#define KERF_ENGINES_AFL_LINK_H

#include "harness/engines/guide.h"
#include "harness/exec/feedback.h"

#include <sys/mman.h>
#include <sys/stat.h>

/* A byte on the channel says that the input is ready, and one back that the feedback is. */
enum { KERF_AFL_MEMORY = 180, KERF_AFL_CHANNEL = 181 };

typedef struct {
    uint32_t size;
    uint8_t input[KERF_MAX_CASE_BYTES];
    kerf_feedback feedback;
    kerf_guide guide;
    uint64_t seed;
    int count;
    struct {
        char op[KERF_NAME_SIZE]; /* the domain's pointer holds only in the worker */
        kerf_domain domain;
    } kernels[];
} kerf_afl_link;

/* NULL if there is none. It stays mapped. */
static inline kerf_afl_link *kerf_afl_link_map(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size < (off_t)sizeof(kerf_afl_link))
        return NULL;
    void *link =
        mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return link == MAP_FAILED ? NULL : link;
}

#endif
