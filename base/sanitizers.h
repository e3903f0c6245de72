/* Which sanitizer this process has. The harness is built once, for all lanes of an architecture. */
#ifndef KERF_BASE_SANITIZERS_H
#define KERF_BASE_SANITIZERS_H

#include <stdbool.h>
#include <stddef.h>

void __tsan_init(void) __attribute__((weak));

static inline bool kerf_has_tsan(void)
{
    return __tsan_init != NULL;
}

#endif
