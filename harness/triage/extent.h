/* The extent of a finding: what has been seen of it in one place. A failure beyond it is another
 * finding. It holds the finding's triggers, its source lines, its largest relative error, and what
 * came of some hundred cases around and far from it, passes too.
 *
 * It is stored as a sequence of items, so that two extents join by concatenation. That format is
 * part of the database's. An extent lasts as long as the process. */
#ifndef KERF_TRIAGE_EXTENT_H
#define KERF_TRIAGE_EXTENT_H

#include "harness/triage/harm.h"
#include "harness/triage/trigger.h"

typedef struct {
    kerf_signature signature; /* but for its library */
    kerf_trigger trigger;
    uint64_t hash;   /* as in a kerf_region */
    uint64_t digest; /* of its stored form; set when it is read */
} kerf_seen_region;

typedef struct {
    const kerf_op *op;
    int64_t build; /* in which it was first seen, or 0 */
    bool inexact;  /* it has failed where its first trigger did not say so */
    kerf_seen_region *regions;
    size_t region_count;
    kerf_source_line *lines;
    size_t line_count;
    double relative;
    kerf_harm *cases; /* by key */
    size_t case_count;

    /* The rest is not stored. */
    bool is_new; /* nothing of it was */
    /* The code has changed since, so a failure in a case that it does not hold must lie within its
     * triggers, lines and error. Otherwise such a failure makes it grow. */
    bool closed;
    /* Items. The outline is short: it has only one of the cases. */
    kerf_text unsent_outline, unsent_cases;
} kerf_extent;

/* Reads stored items. Those of a later kerf, or for another form of the op, are left out. */
void kerf_extent_read(kerf_extent *extent, const kerf_text *items);

/* Each does nothing if the extent has it, or is full. */
void kerf_extent_set_build(kerf_extent *extent, int64_t build);
void kerf_extent_set_inexact(kerf_extent *extent);
void kerf_extent_add_region(kerf_extent *extent, const kerf_seen_region *region);
/* The first case goes into the outline. */
void kerf_extent_add_case(kerf_extent *extent, const kerf_harm *harm);

/* Adds the line and the relative error. */
void kerf_extent_widen(kerf_extent *extent, const kerf_harm *harm);

/* What came of that case before, if it passed or failed with that symptom. Otherwise NULL. */
const kerf_harm *kerf_extent_case(const kerf_extent *extent, const kerf_harm *harm);

bool kerf_extent_has_trigger_for(const kerf_extent *extent, const kerf_case *it, uint32_t symptom);

/* Whether the case did better before, or failed on another line. */
bool kerf_extent_refutes(const kerf_extent *extent, const kerf_harm *harm);

/* Whether the failure is within what has been seen. */
bool kerf_extent_covers(const kerf_extent *extent, const kerf_case *it, const kerf_harm *harm);

/* Whether the failure may be this finding: it is covered, or the extent may grow to cover it. */
bool kerf_extent_admits(const kerf_extent *extent, const kerf_case *it, const kerf_harm *harm);

#endif
