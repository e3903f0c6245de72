#include "harness/engines/guide.h"

#include "harness/generate/draw.h"

#include <string.h>

static kerf_case changed;

static bool store(kerf_guide_case *slot, const kerf_case *it)
{
    static kerf_text bytes;
    kerf_case_to_bytes(it, &bytes);
    if (bytes.size > sizeof slot->bytes)
        return false;
    slot->size = (uint32_t)bytes.size;
    memcpy(slot->bytes, bytes.data, bytes.size);
    return true;
}

void kerf_guide_add_frontier(kerf_guide *guide, const kerf_case *it)
{
    guide->frontier_added += store(&guide->frontier[guide->frontier_added % KERF_FRONTIER], it);
}

void kerf_guide_add_lead(kerf_guide *guide, const kerf_case *it)
{
    if (guide->leads_added - guide->leads_taken < KERF_LEADS)
        guide->leads_added += store(&guide->leads[guide->leads_added % KERF_LEADS], it);
}

static void add_lead(kerf_guide *guide, const kerf_domain *domain)
{
    kerf_geometry geometry;
    if (kerf_repair(domain, &changed, &geometry))
        kerf_guide_add_lead(guide, &changed);
}

void kerf_guide_add_leads(kerf_guide *guide, const kerf_domain *domain, const kerf_case *it,
                          int64_t difference)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    for (int i = kerf_list_slots(domain, it, KERF_NUMBERS, slots) - 1; i >= 0; i--) {
        kerf_case_copy(&changed, it);
        if ((*kerf_slot_in(&changed, slots[i]) += difference) >= 0)
            add_lead(guide, domain);
    }
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        for (int depth = 0; depth < 2; depth++) {
            kerf_case_copy(&changed, it);
            int64_t *gap = &changed.tensors[tensor].layout.gap[depth];
            *gap += difference;
            if (domain->layouts[tensor].gaps >> depth & 1 && *gap >= 0)
                add_lead(guide, domain);
        }
    }
}

void kerf_guide_mutate(kerf_guide *guide, const kerf_domain *domains, int count,
                       const kerf_hints *hints, kerf_random *random, const void *bytes, size_t size,
                       kerf_text *mutant)
{
    kerf_text_clear(mutant);
    if (kerf_guide_has_leads(guide)) {
        const kerf_guide_case *lead = &guide->leads[guide->leads_taken++ % KERF_LEADS];
        kerf_text_add(mutant, lead->bytes, lead->size);
        return;
    }
    if (guide->frontier_added > 0 && kerf_one_in(random, 4)) {
        /* The newer, the likelier. */
        const int64_t kept = kerf_min((int64_t)guide->frontier_added, KERF_FRONTIER);
        const uint64_t age = (uint64_t)kerf_below(random, 1 + kerf_below(random, kept));
        const kerf_guide_case *base =
            &guide->frontier[(guide->frontier_added - 1 - age) % KERF_FRONTIER];
        bytes = base->bytes;
        size = base->size;
    }
    const int index = kerf_one_in(random, 5)
                          ? -1
                          : kerf_case_from_any_bytes(domains, count, bytes, size, &changed);
    if ((index >= 0 && kerf_mutate(&domains[index], hints, random, &changed)) ||
        kerf_generate(&domains[kerf_below(random, count)], random, &changed))
        kerf_case_to_bytes(&changed, mutant);
    else
        kerf_text_add(mutant, "", 1);
}
