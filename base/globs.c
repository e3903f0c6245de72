#include "base/globs.h"

#include "base/error.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool kerf_matches_any(const char *globs, const char *name)
{
    if (!globs)
        return true;
    char *copy = kerf_strdup(globs);
    char *rest = copy;
    bool matches = false;
    for (const char *glob; !matches && (glob = strsep(&rest, ","));)
        matches = fnmatch(glob, name, 0) == 0;
    free(copy);
    return matches;
}
