/* The mutator that both fuzzers use, and what the worker has learned for it. A guide is plain data,
 * so that it can lie in memory that AFL++ shares; zeroed, it knows nothing yet. */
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
    kerf_hints hints;
    /* A queue of cases that should make some comparison in the kernel come out equal. */
    uint64_t leads_added, leads_taken;
    kerf_guide_case leads[KERF_LEADS];
    /* The last cases to take a new edge. Among hundreds kept for their shapes, they would get too
     * few turns. */
    uint64_t frontier_added;
    kerf_guide_case frontier[KERF_FRONTIER];
} kerf_guide;

void kerf_guide_add_frontier(kerf_guide *guide, const kerf_case *it);

/* In running `it`, a comparison was `difference` short of equal. Adds a lead for each number of the
 * case that might make that up. */
void kerf_guide_add_leads(kerf_guide *guide, const kerf_domain *domain, const kerf_case *it,
                          int64_t difference);

/* Replaces `mutant` with a lead, a small change of `bytes` or of a frontier case, or a new case. */
void kerf_guide_mutate(kerf_guide *guide, const kerf_domain *domains, int count,
                       kerf_random *random, const void *bytes, size_t size, kerf_text *mutant);

#endif
