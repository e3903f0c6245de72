/* cblas:PATH, any shared library with CBLAS functions. */
#include "targets/support/cblas/adapter.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* The name that the library gives itself, or NULL. */
static const char *soname_of(const struct link_map *map)
{
    const char *strings = NULL;
    const ElfW(Dyn) *soname = NULL;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            memcpy(&strings, &entry->d_un.d_ptr, sizeof strings);
        if (entry->d_tag == DT_SONAME)
            soname = entry;
    }
    return strings && soname ? strings + soname->d_un.d_val : NULL;
}

/* History is kept under the file's name. Ids come from the soname, which a copy keeps. Neither
 * holds a folder or a version. */
static bool open_library(kerf_library *library)
{
    static char name[64];
    static char identity[64] = "cblas";
    struct link_map *map;
    void *handle = cblas_load(library, NULL);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    const char *slash = strrchr(library->wanted_path, '/');
    const char *file = slash ? slash + 1 : library->wanted_path;
    const char *suffix = strstr(file, ".so.");
    const char *soname = soname_of(map);
    snprintf(name, sizeof name, "cblas:%.*s", suffix ? (int)(suffix + 3 - file) : 57, file);
    if (soname)
        snprintf(identity, sizeof identity, "cblas:%.*s", (int)strcspn(soname, "-."), soname);
    library->name = name;
    library->identity = identity;
    library->version = library->wanted_path;
    return cblas_offer(library, handle, library->wanted_path);
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "cblas",
    .summary = "any shared library with CBLAS functions",
    .open = open_library,
    .needs_path = true,
    .on_request = true,
};
