#include "harness/protocol/engines.h"

#include <stddef.h>

const kerf_engine_info kerf_engines[KERF_ENGINE_END] = {
#define KERF_ENGINE(constant, name, loop, ...) {__VA_ARGS__},
#include "harness/protocol/engines.def"
#undef KERF_ENGINE
    [KERF_REVIEW] = {.guided = true}};

const char *const kerf_engine_names[] = {
#define KERF_ENGINE(constant, name, ...) name,
#include "harness/protocol/engines.def"
#undef KERF_ENGINE
    NULL};

bool kerf_any_is_guided(unsigned engines)
{
    bool any = false;
    for (int engine = 0; engine < KERF_REVIEW; engine++)
        any |= engines >> engine & 1 && kerf_engines[engine].guided;
    return any;
}
