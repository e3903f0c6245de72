/* For the programs in this folder: floats that end where an inaccessible page begins. Never freed.
 */
#ifndef FINDINGS_GUARDED_H
#define FINDINGS_GUARDED_H

#include <stdlib.h>
#include <sys/mman.h>

static inline float *guarded_ones(size_t count)
{
    enum { PAGE = 4096 };
    char *pages = mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) != 0)
        exit(0); /* nothing was shown */
    float *floats = (float *)(pages + (size_t)2 * PAGE) - count;
    for (size_t i = 0; i < count; i++)
        floats[i] = 1;
    return floats;
}

#endif
