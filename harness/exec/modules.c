#include "harness/exec/modules.h"

#include "base/random.h"
#include "harness/exec/elf.h"
#include "harness/memory/arena.h"

#include <link.h>
#include <string.h>

enum { MOST_HASHED_BYTES = 1 << 22 };

typedef struct {
    const char *plugin;
    kerf_library_info *info;
    bool reached_plugin;
} description;

/* Its notes hold the linker's build id. A module without one goes by its code and constants. */
static uint64_t hash_module(const struct dl_phdr_info *module)
{
    const ElfW(Word) type =
        kerf_elf_has_section(module->dlpi_name, ".note.gnu.build-id") ? PT_NOTE : PT_LOAD;
    uint64_t hash = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++)
        if (part->p_type == type && (part->p_flags & (PF_R | PF_W)) == PF_R)
            hash = kerf_hash_bytes(hash, kerf_pointer_to(module->dlpi_addr + part->p_vaddr),
                                   (size_t)kerf_min((int64_t)part->p_filesz, MOST_HASHED_BYTES));
    return hash;
}

static int add_module(struct dl_phdr_info *module, size_t size, void *context)
{
    static const char *const hooks[KERF_SANITIZERS] = {[KERF_ASAN] = " __asan_init",
                                                       [KERF_UBSAN] = " __ubsan_handle",
                                                       [KERF_TSAN] = " __tsan_init"};
    description *d = context;
    (void)size;
    /* Neither the worker itself nor the operating system's own module has a path. */
    if (!strchr(module->dlpi_name, '/'))
        return 0;
    kerf_text names = {0};
    /* Those before the plugin are the worker's own. */
    d->reached_plugin |= kerf_same(module->dlpi_name, d->plugin);
    if (d->reached_plugin)
        kerf_elf_names(module->dlpi_name, "__", &names);
    const int first = kerf_same(module->dlpi_name, d->plugin) ? 0 : KERF_SANITIZERS;
    for (int i = 0; i < KERF_SANITIZERS; i++)
        d->info->sanitizers |= (int64_t)(strstr(kerf_text_string(&names), hooks[i]) != NULL)
                               << (first + i);
    d->info->has_coverage |= strstr(kerf_text_string(&names), " __sanitizer_cov_8bit") != NULL;
    d->info->code = (int64_t)((uint64_t)d->info->code + hash_module(module));
    kerf_text_free(&names);
    return 0;
}

void kerf_describe_modules(const char *plugin, kerf_library_info *info)
{
    dl_iterate_phdr(add_module, &(description){plugin, info});
}
