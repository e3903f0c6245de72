#include "harness/triage/investigate.h"

#include "harness/base/random.h"
#include "harness/triage/core.h"
#include "harness/triage/minimize.h"
#include "harness/triage/rearrange.h"
#include "harness/triage/sharpen.h"
#include "harness/worker/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONFIRMATIONS = 3, PROBE_BUDGET = 2000, FLAKY_REPEATS = 4 };

/* While a hang is shrunk, this is enough to count as one. The result gets the full timeout. */
static const double brief_timeout = 0.015;

typedef struct {
    const kerf_investigator *investigator;
    const kerf_runnable *kernel;
    kerf_probe probe;
    kerf_case it;
    kerf_verdict verdict;
    kerf_trigger trigger;
    kerf_finding *resembled;
} inquiry;

static uint64_t signature_hash(const kerf_investigator *investigator, const kerf_runnable *kernel,
                               const kerf_signature *signature)
{
    const char *const parts[] = {investigator->target->identity,
                                 kernel->kernel->name,
                                 kerf_format_of(kernel->domain.dtype)->name,
                                 kerf_kind_names[signature->kind],
                                 signature->subject,
                                 kerf_side_names[signature->side]};
    uint64_t hash = 0;
    for (size_t i = 0; i < KERF_COUNT_OF(parts); i++)
        hash = kerf_hash_string(hash, parts[i]);
    return hash;
}

static void format_id(uint64_t hash, char *id)
{
    snprintf(id, KERF_ID_SIZE, "%08" PRIx32, (uint32_t)(hash >> 32));
}

/* Reports a new finding, or a better case for a known one. */
static kerf_finding *file_result(const kerf_investigator *investigator, const kerf_runnable *kernel,
                                 const kerf_signature *signature, kerf_result *result)
{
    kerf_finding *finding = kerf_ledger_finding(investigator->ledger, result->id);
    if (!finding)
        finding = kerf_ledger_add_finding(investigator->ledger, result->id, kernel, signature);
    if (finding) {
        finding->hits--; /* the report stands for the failure that led to it */
        finding->flaky = result->state == KERF_RESULT_FLAKY;
    }
    result->is_new = true;
    kerf_send_result(result);
    return finding;
}

kerf_finding *kerf_file_unminimized(const kerf_investigator *investigator,
                                    const kerf_runnable *kernel, const kerf_case *it,
                                    const kerf_verdict *verdict, kerf_result_state state)
{
    kerf_result result = {0};
    format_id(kerf_hash_string(signature_hash(investigator, kernel, &verdict->signature), "bare"),
              result.id);
    kerf_finding *known = kerf_ledger_finding(investigator->ledger, result.id);
    if (known)
        return known;
    kerf_result_from_verdict(kernel, it, verdict, &result);
    result.state = state;
    return file_result(investigator, kernel, &verdict->signature, &result);
}

/* Returns in how many fresh processes the case fails, and takes the verdict of one that does. */
static int confirm(inquiry *q)
{
    int failures = 0;
    for (int run = 0; run < CONFIRMATIONS; run++) {
        kerf_verdict verdict;
        kerf_executor_reset(q->investigator->executor);
        kerf_executor_run(q->investigator->executor, q->kernel, &q->it, &verdict);
        if (verdict.outcome == KERF_FAILED && failures++ == 0)
            q->verdict = verdict;
    }
    return failures;
}

static kerf_region *region_of(const inquiry *q, const kerf_case *it)
{
    return kerf_ledger_region_of(q->investigator->ledger, q->kernel, &q->verdict.signature, it);
}

static bool is_taken(const void *context, const kerf_case *it)
{
    const inquiry *q = context;
    return kerf_ledger_region_of(q->investigator->ledger, q->kernel, &q->probe.signature, it) !=
           NULL;
}

/* A case that starts outside the known regions stays outside them, so that it cannot drift into a
 * known fault and hide its own. */
static void start_probe(inquiry *q)
{
    q->probe = (kerf_probe){.executor = q->investigator->executor,
                            .kernel = q->kernel,
                            .signature = q->verdict.signature,
                            .taken = region_of(q, &q->it) ? NULL : is_taken,
                            .context = q,
                            .budget = PROBE_BUDGET,
                            .verdict = q->verdict};
    kerf_sites_add(&q->probe.sites, q->verdict.site);
}

static void shrink(inquiry *q)
{
    kerf_executor *executor = q->investigator->executor;
    kerf_sharpen(executor, q->kernel, &q->it, &q->verdict);
    for (int round = 0; round < 2; round++) {
        static kerf_case sharper;
        start_probe(q);
        kerf_minimize(&q->probe, &q->it);
        q->verdict = q->probe.verdict;
        kerf_verdict verdict = q->verdict;
        kerf_case_copy(&sharper, &q->it);
        if (round > 0 || !kerf_sharpen(executor, q->kernel, &sharper, &verdict))
            break;
        kerf_case_copy(&q->it, &sharper);
        q->verdict = verdict;
    }
}

static bool lands_in_known_fault(void *context, const kerf_case *rearranged)
{
    inquiry *q = context;
    const kerf_region *region = region_of(q, rearranged);
    const kerf_verdict *theirs = &q->probe.verdict;
    if (!region || kerf_probe_run(&q->probe, rearranged) != KERF_SAME_FAULT ||
        theirs->site != q->verdict.site || theirs->wrong != q->verdict.wrong ||
        theirs->distance != q->verdict.distance || !kerf_same(theirs->got, q->verdict.got) ||
        !kerf_same(theirs->expected, q->verdict.expected))
        return false;
    q->resembled = region->finding;
    return true;
}

/* One of the two has all of the other's core. */
static bool shares_core(const inquiry *q, const kerf_region *region)
{
    const kerf_finding *finding = region->finding;
    if (finding->kernel != q->kernel || !finding->smallest || finding->exotic ||
        !kerf_same_signature(&finding->signature, &q->verdict.signature))
        return false;
    return kerf_core_is_within(&region->trigger, &q->it) ||
           (!kerf_core_is_exotic(&q->trigger, &q->it) &&
            kerf_core_is_within(&q->trigger, finding->smallest));
}

/* The finding that the minimized case is another form of: it has the same core, or faults at the
 * same instruction, or gives the very same symptom once rearranged. */
static kerf_finding *same_finding(inquiry *q, uint64_t hash)
{
    kerf_ledger *ledger = q->investigator->ledger;
    for (int i = 0; i < ledger->region_count; i++)
        if (ledger->regions[i].hash == hash)
            return ledger->regions[i].finding;
    for (int i = 0; i < q->probe.sites.count; i++) {
        kerf_finding *finding = kerf_ledger_finding_at(ledger, q->kernel, &q->verdict.signature,
                                                       q->probe.sites.sites[i]);
        if (finding)
            return finding;
    }
    for (int i = 0; i < ledger->region_count; i++)
        if (shares_core(q, &ledger->regions[i]))
            return ledger->regions[i].finding;
    q->probe.taken = NULL;
    q->resembled = NULL;
    kerf_rearrange(&q->probe, &q->it, lands_in_known_fault, q);
    return q->resembled;
}

static uint64_t measure(inquiry *q)
{
    /* The way down may have passed through other faults' instructions. */
    start_probe(q);
    kerf_trigger_measure(&q->probe, &q->it, &q->trigger);
    return kerf_core_hash(signature_hash(q->investigator, q->kernel, &q->verdict.signature),
                          &q->trigger, &q->it, &q->verdict);
}

static bool is_smallest_yet(const kerf_finding *finding, const kerf_case *it)
{
    kerf_geometry ours;
    kerf_geometry theirs;
    return !finding->smallest ||
           (kerf_case_geometry(it, &ours) && kerf_case_geometry(finding->smallest, &theirs) &&
            ours.total_elements < theirs.total_elements);
}

static void enter_region(const inquiry *q, kerf_finding *finding, uint64_t hash)
{
    if (!finding)
        return;
    kerf_ledger_add_region(q->investigator->ledger, finding, &q->verdict.signature, &q->trigger,
                           hash);
    for (int i = 0; i < q->probe.sites.count; i++)
        kerf_sites_add(&finding->sites, q->probe.sites.sites[i]);
    if (!finding->smallest)
        finding->exotic = kerf_core_is_exotic(&q->trigger, &q->it);
    if (is_smallest_yet(finding, &q->it)) {
        finding->smallest = kerf_resize(finding->smallest, 1, sizeof *finding->smallest);
        kerf_case_copy(finding->smallest, &q->it);
    }
}

/* Reports the case under that id. NULL if it does not fail by itself in a fresh process. */
static kerf_finding *explain_and_file(inquiry *q, const char *id, double timeout)
{
    kerf_executor *executor = q->investigator->executor;
    kerf_result result = {0};
    kerf_verdict verdict;
    KERF_SET_STRING(result.id, id);
    const double brief = kerf_executor_set_timeout(executor, timeout);
    kerf_explain_case(executor, q->kernel, &q->it, &verdict, &result);
    kerf_executor_set_timeout(executor, brief);
    if (verdict.outcome != KERF_FAILED ||
        !kerf_same_signature(&verdict.signature, &q->verdict.signature)) {
        kerf_result_free(&result);
        return NULL;
    }
    kerf_trigger_describe(&q->trigger, &q->kernel->domain, &q->it, &result.needs, &result.ignores);
    return file_result(q->investigator, q->kernel, &verdict.signature, &result);
}

static kerf_finding *identify(inquiry *q, double timeout)
{
    shrink(q);
    const kerf_region *region = region_of(q, &q->it);
    if (region)
        return region->finding;
    const uint64_t hash = measure(q);
    kerf_finding *finding = same_finding(q, hash);
    char id[KERF_ID_SIZE];
    format_id(hash, id);
    if (!finding)
        finding = explain_and_file(q, id, timeout);
    else if (is_smallest_yet(finding, &q->it))
        explain_and_file(q, finding->id, timeout);
    enter_region(q, finding, hash);
    return finding;
}

static kerf_finding *identify_flaky(inquiry *q, int failures)
{
    if (failures > 0) {
        start_probe(q);
        q->probe.repeats = FLAKY_REPEATS;
        kerf_minimize(&q->probe, &q->it);
        q->verdict = q->probe.verdict;
    }
    return kerf_file_unminimized(q->investigator, q->kernel, &q->it, &q->verdict,
                                 KERF_RESULT_FLAKY);
}

static inquiry *start_inquiry(const kerf_investigator *investigator, const kerf_runnable *kernel,
                              const kerf_case *it, const kerf_verdict *verdict)
{
    inquiry *q = kerf_new(1, sizeof *q);
    q->investigator = investigator;
    q->kernel = kernel;
    q->verdict = *verdict;
    kerf_case_copy(&q->it, it);
    return q;
}

/* Returns the timeout to put back. Another fault's probes must not wait long for a hang either. */
static double shorten_timeout(kerf_executor *executor, kerf_kind kind)
{
    const double timeout = kerf_executor_set_timeout(executor, brief_timeout);
    if (kind != KERF_HANG)
        kerf_executor_set_timeout(executor, fmax(brief_timeout, timeout / 8));
    return timeout;
}

kerf_finding *kerf_investigate(const kerf_investigator *investigator, const kerf_runnable *kernel,
                               const kerf_case *it, const kerf_verdict *verdict)
{
    inquiry *q = start_inquiry(investigator, kernel, it, verdict);
    /* A hang is confirmed at the end, so as to wait for it only once more. */
    const int failures = verdict->signature.kind == KERF_HANG ? CONFIRMATIONS : confirm(q);
    const bool confirmed = failures == CONFIRMATIONS;
    const double timeout = shorten_timeout(investigator->executor, q->verdict.signature.kind);
    kerf_finding *finding = confirmed ? identify(q, timeout) : identify_flaky(q, failures);
    kerf_executor_set_timeout(investigator->executor, timeout);
    if (finding && confirmed && finding->signature.kind != verdict->signature.kind) {
        /* It was sharpened. Others like it need not be investigated again. */
        kerf_ledger *ledger = investigator->ledger;
        const kerf_region *own = region_of(q, &q->it);
        if (own && !kerf_ledger_region_of(ledger, kernel, &verdict->signature, &q->it))
            kerf_ledger_add_region(ledger, finding, &verdict->signature, &own->trigger, own->hash);
    }
    if (!finding) {
        /* Shrinking leaned on a brief timeout, or on what earlier cases left in the process. */
        kerf_case_copy(&q->it, it);
        q->verdict = *verdict;
        const int again = confirm(q);
        /* A call that was slow once says more about the machine than about the kernel. */
        if (again > 0 || verdict->signature.kind != KERF_HANG)
            finding = kerf_file_unminimized(investigator, kernel, it, &q->verdict,
                                            again == CONFIRMATIONS ? KERF_RESULT_FAILED
                                                                   : KERF_RESULT_FLAKY);
    }
    free(q);
    return finding;
}

void kerf_investigate_stored(const kerf_investigator *investigator, const kerf_runnable *kernel,
                             const kerf_case *it, const kerf_stored_case *stored,
                             kerf_result *result)
{
    kerf_verdict verdict;
    kerf_executor_reset(investigator->executor);
    kerf_executor_run(investigator->executor, kernel, it, &verdict);
    kerf_result_from_verdict(kernel, it, &verdict, result);
    if (verdict.outcome != KERF_FAILED)
        return;
    if (!kerf_same(kerf_kind_names[verdict.signature.kind], stored->kind)) {
        result->state = KERF_RESULT_NOT_RUN; /* another fault stands in the way */
        return;
    }
    inquiry *q = start_inquiry(investigator, kernel, it, &verdict);
    if (verdict.signature.kind != KERF_HANG && confirm(q) < CONFIRMATIONS) {
        result->state = KERF_RESULT_FLAKY;
        free(q);
        return;
    }
    const double timeout = shorten_timeout(investigator->executor, verdict.signature.kind);
    kerf_finding *finding =
        kerf_ledger_add_finding(investigator->ledger, stored->id, kernel, &verdict.signature);
    enter_region(q, finding, measure(q));
    kerf_executor_set_timeout(investigator->executor, timeout);
    free(q);
}
