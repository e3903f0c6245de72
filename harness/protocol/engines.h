/* What the supervisor and a worker both know of the engines. engines.def lists them. */
#ifndef KERF_PROTOCOL_ENGINES_H
#define KERF_PROTOCOL_ENGINES_H

#include <stdbool.h>

typedef enum {
#define KERF_ENGINE(constant, ...) constant,
#include "harness/protocol/engines.def"
#undef KERF_ENGINE
    KERF_REVIEW,      /* runs the corpus and makes no cases of its own, so it has no name */
    KERF_EVERY_INPUT, /* that of `kerf accuracy`, which --engine does not choose */
    KERF_ENGINE_END
} kerf_engine;

typedef struct {
    bool guided;                   /* it uses the corpus, and passes each case between processes */
    const char *program, *package; /* that it runs, if any, and Debian's package of that */
} kerf_engine_info;

extern const kerf_engine_info kerf_engines[KERF_ENGINE_END];
extern const char *const kerf_engine_names[]; /* ends with NULL */

/* For a set of engines, a bit for each. */
bool kerf_any_is_guided(unsigned engines);

#endif
