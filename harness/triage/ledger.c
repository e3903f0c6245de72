#include "harness/triage/ledger.h"

/* A failure inside a region is most likely its finding again. */
enum { FIRST_RECHECK = 16 };

kerf_region *kerf_ledger_region_of(kerf_ledger *ledger, const kerf_runnable *kernel,
                                   const kerf_signature *signature, const kerf_case *it,
                                   const kerf_harm *harm)
{
    for (kerf_region *region = ledger->regions; region < ledger->regions + ledger->region_count;
         region++)
        if (region->finding->kernel == kernel &&
            kerf_same_signature(&region->signature, signature) &&
            kerf_trigger_matches(&region->trigger, it) &&
            (!harm || kerf_extent_admits(region->finding->extent, it, harm)))
            return region;
    return NULL;
}

kerf_finding *kerf_ledger_finding_at(kerf_ledger *ledger, const kerf_runnable *kernel,
                                     const kerf_signature *signature, uintptr_t site)
{
    for (int i = 0; i < ledger->finding_count; i++) {
        kerf_finding *finding = &ledger->findings[i];
        if (finding->kernel == kernel && finding->signature.kind == signature->kind &&
            kerf_same(finding->signature.subject, signature->subject) &&
            kerf_sites_hold(&finding->sites, site))
            return finding;
    }
    return NULL;
}

kerf_streak *kerf_ledger_streak(kerf_ledger *ledger, const kerf_runnable *kernel,
                                const kerf_signature *signature, const kerf_case *it)
{
    const uint32_t sort =
        kerf_theme_of(it) | it->breach.kind << 8 | (uint32_t)it->breach.which << 16;
    for (kerf_streak *streak = ledger->streaks; streak < ledger->streaks + ledger->streak_count;
         streak++)
        if (streak->kernel == kernel && streak->sort == sort &&
            kerf_same_signature(&streak->signature, signature))
            return streak;
    if (ledger->streak_count == KERF_MOST_STREAKS)
        return NULL;
    ledger->streaks[ledger->streak_count] =
        (kerf_streak){.kernel = kernel, .signature = *signature, .sort = sort};
    return &ledger->streaks[ledger->streak_count++];
}

kerf_finding *kerf_ledger_finding(kerf_ledger *ledger, const char *id)
{
    for (int i = 0; i < ledger->finding_count; i++)
        if (kerf_same(ledger->findings[i].id, id))
            return &ledger->findings[i];
    return NULL;
}

kerf_finding *kerf_ledger_add_finding(kerf_ledger *ledger, const char *id,
                                      const kerf_runnable *kernel, const kerf_signature *signature,
                                      kerf_extent *extent)
{
    if (ledger->finding_count == KERF_MOST_FINDINGS)
        return NULL;
    kerf_finding *finding = &ledger->findings[ledger->finding_count++];
    *finding = (kerf_finding){.kernel = kernel, .signature = *signature, .extent = extent};
    KERF_SET_STRING(finding->id, id);
    for (size_t i = 0; i < extent->region_count; i++) {
        kerf_seen_region seen = extent->regions[i];
        seen.signature.library = seen.signature.kind == signature->kind ? signature->library : 0;
        kerf_region *region =
            kerf_ledger_add_region(ledger, finding, &seen.signature, &seen.trigger, seen.hash);
        if (region)
            region->checked = true;
    }
    return finding;
}

kerf_region *kerf_ledger_add_region(kerf_ledger *ledger, kerf_finding *finding,
                                    const kerf_signature *signature, const kerf_trigger *trigger,
                                    uint64_t hash)
{
    if (ledger->region_count == KERF_MOST_REGIONS)
        return NULL;
    ledger->regions[ledger->region_count] =
        (kerf_region){finding, *signature, *trigger, hash, {.next = FIRST_RECHECK}, 0};
    return &ledger->regions[ledger->region_count++];
}
