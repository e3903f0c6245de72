/* The mutator that both fuzzers use, and what the worker has learned for it. A guide is plain data;
 * zeroed, it knows nothing yet. */
#ifndef KERF_ENGINES_GUIDE_H
#define KERF_ENGINES_GUIDE_H

#include "harness/case/bytes.h"
#include "harness/generate/generate.h"

enum { KERF_GUIDE_BYTES = 2048, KERF_LEADS = 256, KERF_FRONTIER = 8 };

typedef struct {
    uint32_t size;
    uint8_t bytes[KERF_GUIDE_BYTES];
} kerf_guide_case;

typedef struct {
    /* A queue of cases that the engine is to try next. */
    uint64_t leads_added, leads_taken;
    kerf_guide_case leads[KERF_LEADS];
    /* The last cases to take a new edge. Among hundreds kept for their shapes, they would get too
     * few turns. */
    uint64_t frontier_added;
    kerf_guide_case frontier[KERF_FRONTIER];
} kerf_guide;

static inline bool kerf_guide_has_leads(const kerf_guide *guide)
{
    return guide->leads_taken < guide->leads_added;
}

void kerf_guide_add_lead(kerf_guide *guide, const kerf_case *it);
void kerf_guide_add_frontier(kerf_guide *guide, const kerf_case *it);

/* In running `it`, a comparison was `difference` short of equal. Adds a lead for each number of the
 * case that might make that up. */
void kerf_guide_add_leads(kerf_guide *guide, const kerf_domain *domain, const kerf_case *it,
                          int64_t difference);

/* Replaces `mutant` with a lead, a small change of `bytes` or of a frontier case, or a new case. */
void kerf_guide_mutate(kerf_guide *guide, const kerf_domain *domains, int count,
                       const kerf_hints *hints, kerf_random *random, const void *bytes, size_t size,
                       kerf_text *mutant);

#endif
