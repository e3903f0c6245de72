/* How AFL++ reaches a worker. afl-fuzz runs kerf-afl-target in persistent mode, which passes each
 * input to the worker and copies the feedback into AFL++'s map. It loads kerf-afl-mutator.so, which
 * asks the worker for each mutant. Both inherit two descriptors from the worker. So AFL++ needs no
 * build of its own of any target, and a crash costs it no restart. */
#ifndef KERF_ENGINES_AFL_LINK_H
#define KERF_ENGINES_AFL_LINK_H

#include "harness/case/bytes.h"
#include "harness/exec/feedback.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KERF_AFL_MEMORY = 180, KERF_AFL_CHANNEL = 181 };

/* The worker answers with the feedback, or by replacing the input. */
typedef enum { KERF_AFL_RUN, KERF_AFL_MUTATE } kerf_afl_request;

typedef struct {
    uint32_t size;
    uint8_t input[KERF_MAX_CASE_BYTES];
    kerf_feedback feedback;
} kerf_afl_link;

/* NULL if there is none. It stays mapped. */
static inline kerf_afl_link *kerf_afl_link_map(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size < (off_t)sizeof(kerf_afl_link))
        return NULL;
    void *link =
        mmap(NULL, sizeof(kerf_afl_link), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return link == MAP_FAILED ? NULL : link;
}

/* Waits for the answer. False if the worker is gone. */
static inline bool kerf_afl_ask(kerf_afl_link *link, kerf_afl_request request, const void *input,
                                size_t size)
{
    char token = (char)request;
    link->size = (uint32_t)(size < sizeof link->input ? size : sizeof link->input);
    memcpy(link->input, input, link->size);
    return write(KERF_AFL_CHANNEL, &token, 1) == 1 && read(KERF_AFL_CHANNEL, &token, 1) == 1;
}

#endif
