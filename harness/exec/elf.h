/* What a shared object needs, read from its file without loading it. */
#ifndef KERF_EXEC_ELF_H
#define KERF_EXEC_ELF_H

#include "base/text.h"

/* Adds those names of its symbols and libraries that start with `prefix`, each between spaces. It
 * adds none for a file that is no shared object of this lane's kind. */
void kerf_elf_names(const char *path, const char *prefix, kerf_text *names);
bool kerf_elf_mentions(const char *path, const char *prefix);

/* Where a section lies once it is loaded, from the module's own address. */
typedef struct {
    uintptr_t address;
    size_t size;
} kerf_elf_range;
bool kerf_elf_section(const char *path, const char *name, kerf_elf_range *range);
bool kerf_elf_has_section(const char *path, const char *name);

/* Fails if it was built for another lane, or with a sanitizer that no lane has. Any file that is
 * not ELF passes. */
bool kerf_elf_suits_lane(const char *path, kerf_error *error);

#endif
