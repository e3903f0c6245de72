/* For an adapter that runs the reference too, and compares the results itself, as that of checks in
 * Python does. Its op has `is_check` and a signature. kerf still places the inputs, watches memory
 * and time, and shrinks. It copies what it is given. */
#ifndef KERF_JUDGING_H
#define KERF_JUDGING_H

#include "kerf/target.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The reference runs from now on, so a crash or a hang is no finding. */
void kerf_enter_reference(const kerf_call *call);

/* The kernel runs from now on, with a timeout of its own. Aligned blocks that `library` allocates
 * are guarded and poisoned; it is a part of a shared library's path, and must last. */
void kerf_enter_kernel(const kerf_call *call, const char *library);

/* A measure of what the case costs: about the number of elements that it reads and writes. */
int64_t kerf_work_of(const kerf_call *call);

/* Ends the reference's part. Counts output elements: all, and those at which a spoiled value would
 * have been refused. */
void kerf_judged(const kerf_call *call, int64_t elements, int64_t informative);

typedef struct kerf_wrong_result {
    const char *element; /* the worst, as in "result[1,2]" */
    const char *got, *expected, *allowed, *bound, *note;
    int64_t position;         /* of that element, among those of all outputs */
    int64_t wrong, far_wrong; /* the second are more than 4 times as far off as is allowed */
    double error;             /* the largest */
    bool unwritten;           /* the element still holds poison */
} kerf_wrong_result;

/* It is the verdict, unless the kernel has also damaged memory. */
void kerf_wrong(const kerf_call *call, const kerf_wrong_result *result);

/* As kerf_fault, for an access that was stopped beforehand. `tensor` is an input's name, or "heap"
 * for the kernel's own. `side` is "before", "after" or "gap". */
kerf_status kerf_fault_beside(const kerf_call *call, bool write, const char *tensor,
                              const char *side, int64_t distance, const char *note);

#ifdef __cplusplus
}
#endif
#endif
