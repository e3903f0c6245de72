#include "harness/supervisor/units.h"

#include "base/random.h"
#include "harness/supervisor/provenance.h"

#include <stdlib.h>
#include <string.h>

/* The instruction set that the library chooses is the one that its users get. */
static const double own_choice_weight = 3;

/* A target's kernels are dealt to the shards in turn, from a start that follows from its name
 * alone, so that machines with different libraries agree. With fewer kernels than shards, several
 * shards take the same kernel, each with seeds of its own. */
static bool falls_to_shard(const kerf_settings *settings, const char *target, int64_t index,
                           int64_t count)
{
    const int64_t turn = settings->shard + (int64_t)(kerf_hash_string(0, target) >> 40);
    const int64_t hands = kerf_min(count, kerf_max(settings->shards, 1));
    return index % hands == turn % hands;
}

static void choose_kernels(const kerf_settings *settings, kerf_unit *unit)
{
    const kerf_library_info *info = &unit->entry->info;
    const kerf_selection *selection = &unit->group->selection;
    int64_t count = 0;
    for (size_t k = 0; k < info->kernel_count; k++)
        count += kerf_selects(selection, &info->kernels[k]);
    int64_t index = 0;
    for (size_t k = 0; count > 0 && k < info->kernel_count; k++) {
        if (kerf_selects(selection, &info->kernels[k]) &&
            falls_to_shard(settings, info->name, index++, count) && !info->kernels[k].lacks[0]) {
            kerf_text_printf(&unit->kernels, " %s ", info->kernels[k].name);
            unit->kernel_count++;
        }
    }
}

/* A target's time grows with the root of its kernels, and not with its instruction sets. */
static void weigh(kerf_unit *units, size_t count)
{
    double total = 0;
    for (kerf_unit *unit = units; unit < units + count; unit++) {
        if (!unit->problem.text[0])
            unit->weight = kerf_same(unit->isa, unit->entry->info.isa) ? own_choice_weight : 1;
        total += unit->weight;
    }
    for (kerf_unit *unit = units; total > 0 && unit < units + count; unit++)
        unit->weight *= unit->group->weight * sqrt((double)unit->kernel_count) / total;
}

/* Kernels that this CPU cannot run are reported like an instruction set that it lacks. */
static void add_unfit(const kerf_group *group, const kerf_entry *entry, kerf_unit **units,
                      size_t *count)
{
    const size_t first = *count;
    for (size_t k = 0; k < entry->info.kernel_count; k++) {
        const kerf_kernel_info *kernel = &entry->info.kernels[k];
        if (!kernel->lacks[0] || !kerf_selects(&group->selection, kernel))
            continue;
        kerf_unit *unit = *units + first;
        while (unit < *units + *count && !kerf_same(unit->isa, kernel->lacks))
            unit++;
        if (unit == *units + *count) {
            unit = KERF_APPEND(*units, *count);
            *unit = (kerf_unit){group, entry, kernel->lacks, .build = kerf_build_of(entry)};
        }
        const kerf_error before = unit->problem;
        if (before.text[0])
            kerf_error_set(&unit->problem, "%s, %s", before.text, kernel->name);
        else
            kerf_error_set(&unit->problem, "this CPU lacks that, for %s", kernel->name);
    }
}

static void add_units(const kerf_settings *settings, const kerf_group *group,
                      const kerf_entry *entry, kerf_unit **units, size_t *count)
{
    const char *isas[KERF_MOST_ISAS] = {""};
    const size_t isa_count = entry->loaded ? kerf_entry_isas(entry, isas) : 1;
    const size_t first = *count;
    const kerf_label build = kerf_build_of(entry);
    for (size_t i = 0; i < isa_count; i++) {
        if (entry->loaded && (group->isa ? strcasecmp(group->isa, isas[i]) != 0
                                         : kerf_entry_on_request(entry, isas[i])))
            continue;
        kerf_unit unit = {group, entry, isas[i]};
        unit.build = build;
        choose_kernels(settings, &unit);
        KERF_SET_STRING(unit.problem.text, kerf_entry_obstacle(entry, isas[i]));
        if (entry->loaded && unit.kernel_count == 0)
            break;
        *KERF_APPEND(*units, *count) = unit;
    }
    if (*count > first)
        weigh(*units + first, *count - first);
    add_unfit(group, entry, units, count);
    if (*count == first && entry->named)
        *KERF_APPEND(*units, *count) = (kerf_unit){
            group, entry, "", .problem = {"it has no kernel that matches the selection"}};
}

kerf_unit *kerf_units_make(const kerf_settings *settings, size_t *count)
{
    kerf_unit *units = NULL;
    *count = 0;
    for (size_t s = 0; s < settings->group_count; s++) {
        const kerf_group *group = &settings->groups[s];
        for (size_t i = 0; i < group->catalog.count; i++)
            add_units(settings, group, &group->catalog.entries[i], &units, count);
    }
    return units;
}

bool kerf_unit_drop_kernel(kerf_unit *unit, const char *kernel)
{
    char *word = kerf_format_string(" %s ", kernel);
    char *found = strstr(kerf_text_string(&unit->kernels), word);
    if (found) {
        memset(found, ' ', strlen(word));
        unit->kernel_count--;
    }
    free(word);
    return found != NULL;
}

void kerf_units_free(kerf_unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kerf_text_free(&units[i].kernels);
        kerf_text_free(&units[i].favoured);
        kerf_text_free(&units[i].present);
        kerf_text_free(&units[i].answered);
        kerf_text_free(&units[i].unproved);
        kerf_text_free(&units[i].declined);
    }
    free(units);
}

bool kerf_list_holds(const char *list, const char *name)
{
    char *word = kerf_format_string(" %s ", name);
    const bool holds = strstr(list, word) != NULL;
    free(word);
    return holds;
}
