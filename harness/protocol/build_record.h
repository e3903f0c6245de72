/* How a plugin was built, which `kerf build` leaves in it for the build line of a repro.
 *
 * It is a string: one command for each source, and then the one that links, each followed by an
 * empty line. A command's first line is its source, or KERF_LINK_COMMAND. The second is the
 * compiler, and each other one is a word, or a flag and its value with a tab between. Paths are
 * absolute. What only a plugin needs is left out, and so are the sources' objects. */
#ifndef KERF_PROTOCOL_BUILD_RECORD_H
#define KERF_PROTOCOL_BUILD_RECORD_H

#include "base/text.h"

#include <string.h>

#define KERF_BUILD_RECORD "kerf_build_record" /* the symbol */
#define KERF_LINK_COMMAND "link"

/* `suffixes` have no dot, and end with NULL. */
static inline bool kerf_has_suffix(const char *path, const char *const *suffixes)
{
    const char *dot = strrchr(path, '.');
    return dot && kerf_index_of(suffixes, dot + 1) >= 0;
}

static inline bool kerf_is_cpp_source(const char *path)
{
    return kerf_has_suffix(path, (const char *const[]){"cc", "cpp", "cxx", "c++", "C", NULL});
}

static inline bool kerf_is_source(const char *path)
{
    return kerf_is_cpp_source(path) ||
           kerf_has_suffix(path, (const char *const[]){"c", "s", "S", NULL});
}

#endif
