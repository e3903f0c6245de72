#include "harness/triage/beyond.h"

#include "harness/triage/investigate.h"
#include "harness/triage/survey.h"

#include <stdlib.h>

enum { MOST_CONFIRMED = 4, REACHES_IN_SURVEY = 2 };

/* One extent, and the failures with its symptom that it does not admit. */
typedef struct {
    const kerf_investigator *investigator;
    const kerf_runnable *kernel;
    kerf_extent *extent;
    uint32_t symptom;
    bool has_grown;       /* there is such a failure */
    kerf_case_run *fresh; /* those that are no other finding either; they borrow their bytes */
    size_t fresh_count;
} comparison;

static bool is_another_finding(const comparison *c, const kerf_case *it, const kerf_harm *harm)
{
    const kerf_kernel_memory *memory = kerf_memory_of_kernel(c->investigator, c->kernel);
    for (size_t i = 0; i < memory->extent_count; i++) {
        const struct kerf_named_extent *other = &memory->extents[i];
        const kerf_finding *failing =
            kerf_known_finding(c->investigator->known_findings, other->id);
        if (other->extent == c->extent || (other->fixed && !failing))
            continue;
        /* A flaky one has no triggers, and may show in any case. */
        if (kerf_extent_covers(other->extent, it, harm) ||
            (failing && failing->flaky && kerf_symptom_of(&failing->signature) == harm->symptom))
            return true;
    }
    return false;
}

static void compare_runs(comparison *c, const kerf_case_run *runs, size_t count)
{
    static kerf_case it;
    for (size_t i = 0; i < count && !c->extent->is_new; i++) {
        if (runs[i].harm.symptom != c->symptom)
            continue;
        kerf_case_of_run(&runs[i], &it);
        if (kerf_extent_admits(c->extent, &it, &runs[i].harm))
            continue;
        c->has_grown = true;
        if (!is_another_finding(c, &it, &runs[i].harm))
            *KERF_APPEND(c->fresh, c->fresh_count) = runs[i];
    }
}

/* The reach of a stray access may grow with the size, so the smallest case does not tell it all. */
static kerf_runs *survey_with_reaches(const comparison *c)
{
    static kerf_case it;
    kerf_executor *executor = c->investigator->executor;
    kerf_runs *survey = kerf_survey(c->investigator, c->kernel);
    for (size_t i = 0, left = REACHES_IN_SURVEY; i < survey->count && left > 0; i++) {
        kerf_harm *harm = &survey->runs[i].harm;
        kerf_verdict verdict;
        if (harm->symptom != c->symptom)
            continue;
        left--;
        if (!harm->is_stopped_access)
            continue;
        kerf_case_of_run(&survey->runs[i], &it);
        kerf_executor_run(executor, c->kernel, &it, &verdict);
        if (verdict.outcome == KERF_FAILED && kerf_symptom_of(&verdict.signature) == c->symptom)
            *harm = kerf_measure_harm(executor, c->kernel, &it, &verdict);
    }
    return survey;
}

/* In fresh processes, so that neither luck nor what earlier cases left behind counts. */
static bool is_confirmed(const comparison *c, const kerf_case *it, kerf_verdict *verdict)
{
    kerf_executor *executor = c->investigator->executor;
    for (int run = 0; run < KERF_CONFIRMATIONS; run++) {
        kerf_executor_reset(executor);
        kerf_executor_run(executor, c->kernel, it, verdict);
        if (verdict->outcome != KERF_FAILED)
            return false;
        const kerf_harm harm = kerf_measure_harm(executor, c->kernel, it, verdict);
        if (harm.symptom != c->symptom || kerf_extent_admits(c->extent, it, &harm))
            return false;
        if (kerf_is_endless(&verdict->signature))
            break;
    }
    return true;
}

/* The kernel has changed, so no earlier finding may grow to take the failure. */
static kerf_finding *investigate_apart(const comparison *c, const kerf_case *it,
                                       const kerf_verdict *verdict)
{
    const kerf_kernel_memory *memory = kerf_memory_of_kernel(c->investigator, c->kernel);
    for (size_t i = 0; i < memory->extent_count; i++)
        memory->extents[i].extent->closed = !memory->extents[i].extent->is_new;
    kerf_finding *finding = kerf_investigate(c->investigator, c->kernel, it, verdict,
                                             (kerf_lead){.is_news = true, .beyond = c->extent});
    for (size_t i = 0; i < memory->extent_count; i++) {
        kerf_extent *extent = memory->extents[i].extent;
        extent->closed &= !extent->inexact && extent->region_count > 0;
    }
    return finding;
}

static int by_elements(const void *first, const void *second)
{
    const kerf_case_run *a = first;
    const kerf_case_run *b = second;
    return a->elements != b->elements ? (a->elements > b->elements) - (a->elements < b->elements)
                                      : (a->harm.key > b->harm.key) - (a->harm.key < b->harm.key);
}

/* Returns whether any of the fresh failures is real. Their finding is checked in its turn. */
static bool file_fresh(comparison *c)
{
    static kerf_case it;
    kerf_verdict verdict;
    bool real = false;
    if (c->fresh)
        qsort(c->fresh, c->fresh_count, sizeof *c->fresh, by_elements);
    for (size_t i = 0; !real && i < c->fresh_count && i < MOST_CONFIRMED; i++) {
        kerf_case_of_run(&c->fresh[i], &it);
        real = is_confirmed(c, &it, &verdict);
    }
    kerf_finding *finding = real ? investigate_apart(c, &it, &verdict) : NULL;
    if (finding)
        finding->hits++;
    if (finding && finding->runs.count > 0)
        kerf_extent_add_case(finding->extent, &finding->runs.runs[0].harm);
    /* So that the next run knows whose they are. */
    for (size_t i = 0; finding && finding->extent != c->extent && i < c->fresh_count; i++)
        kerf_extent_add_case(finding->extent, &c->fresh[i].harm);
    free(c->fresh);
    return real;
}

static void take_runs(const comparison *c, const kerf_finding *finding, const kerf_case_run *runs,
                      size_t count)
{
    static kerf_case it;
    for (size_t i = 0; i < count; i++) {
        const kerf_harm *harm = &runs[i].harm;
        if (harm->symptom == 0)
            kerf_extent_add_case(c->extent, harm);
        if (harm->symptom != c->symptom)
            continue;
        kerf_case_of_run(&runs[i], &it);
        const bool own = kerf_extent_has_trigger_for(c->extent, &it, c->symptom);
        if (own && !c->extent->closed)
            kerf_extent_widen(c->extent, harm);
        if (own || !kerf_known_region_of(c->investigator->known_findings, c->kernel,
                                         &finding->signature, &it, NULL))
            kerf_extent_add_case(c->extent, harm);
    }
}

/* A trigger that was measured beside a later fault may hold that one's cases too. */
static void take_regions(const comparison *c, const kerf_finding *finding)
{
    kerf_known_findings *known_findings = c->investigator->known_findings;
    for (kerf_region *region = known_findings->regions;
         region < known_findings->regions + known_findings->region_count; region++) {
        if (region->finding != finding || region->checked)
            continue;
        region->checked = true;
        const size_t before = c->extent->region_count;
        if (c->has_grown)
            region->trigger = (kerf_trigger){0};
        else if (!c->extent->closed)
            kerf_extent_add_region(
                c->extent, &(kerf_seen_region){region->signature, region->trigger, region->hash});
        if (before > 0 && c->extent->region_count > before &&
            region->trigger.scenario == KERF_ORDINARY &&
            kerf_symptom_of(&region->signature) == c->symptom)
            kerf_extent_set_inexact(c->extent);
    }
}

/* A case that failed then as it does now, and lies in no trigger, shows that there may be more. */
static void note_missed_failures(const kerf_investigator *investigator, const kerf_finding *finding,
                                 const kerf_runs *runs)
{
    static kerf_case it;
    const uint32_t symptom = kerf_symptom_of(&finding->signature);
    for (size_t i = 0; i < runs->count && !finding->extent->inexact; i++) {
        const kerf_harm *before = kerf_extent_case(finding->extent, &runs->runs[i].harm);
        if (runs->runs[i].harm.symptom != symptom || !before || !before->symptom)
            continue;
        kerf_case_of_run(&runs->runs[i], &it);
        if (!kerf_known_region_of(investigator->known_findings, finding->kernel,
                                  &finding->signature, &it, NULL))
            kerf_extent_set_inexact(finding->extent);
    }
}

void kerf_check_finding(const kerf_investigator *investigator, kerf_finding *finding)
{
    comparison c = {investigator, finding->kernel, finding->extent,
                    kerf_symptom_of(&finding->signature)};
    const kerf_runs *survey = survey_with_reaches(&c);
    const size_t first = finding->checked;
    const size_t count = finding->runs.count - first;
    const size_t surveyed = first == 0 ? survey->count : 0;
    finding->checked = finding->runs.count;
    if (!c.extent->is_new)
        note_missed_failures(investigator, finding, survey);
    compare_runs(&c, finding->runs.runs + first, count);
    compare_runs(&c, survey->runs, surveyed);
    kerf_extent_set_build(c.extent, investigator->request->build);
    take_regions(&c, finding);
    /* Whether a NaN or an overflow shows depends on all other values, which no trigger tells. */
    if (finding->exotic && !c.has_grown)
        kerf_extent_set_inexact(c.extent);
    if (!c.has_grown) {
        take_runs(&c, finding, finding->runs.runs + first, count);
        take_runs(&c, finding, survey->runs, surveyed);
    }
    file_fresh(&c);
}

bool kerf_goes_beyond(kerf_examination *q, kerf_extent *extent, bool around)
{
    comparison c = {q->investigator, q->kernel, extent, q->harm.symptom};
    kerf_runs own = {0};
    if (around && is_another_finding(&c, &q->it, &q->harm))
        return true;
    /* Whether its triggers can be trusted is known only after the survey. */
    if (kerf_extent_refutes(extent, &q->harm))
        kerf_runs_add(&own, &q->it, &q->harm);
    compare_runs(&c, own.runs, own.count);
    if (around) {
        const kerf_runs *survey = survey_with_reaches(&c);
        compare_runs(&c, q->runs.runs, q->runs.count);
        compare_runs(&c, survey->runs, survey->count);
    }
    const bool is_another = own.count > 0 && c.has_grown && c.fresh_count == 0;
    const bool beyond = file_fresh(&c) || is_another;
    kerf_runs_free(&own);
    return beyond;
}

static bool does_better(const kerf_extent *extent, uint32_t symptom, const kerf_runs *runs)
{
    static kerf_case it;
    for (size_t i = 0; i < runs->count; i++) {
        const kerf_harm *before = kerf_extent_case(extent, &runs->runs[i].harm);
        if (!before || !kerf_harm_exceeds(before, &runs->runs[i].harm))
            continue;
        kerf_case_of_run(&runs->runs[i], &it);
        if (kerf_extent_has_trigger_for(extent, &it, symptom))
            return true;
    }
    return false;
}

bool kerf_falls_short(kerf_examination *q, const kerf_extent *extent)
{
    const comparison c = {q->investigator, q->kernel, NULL, q->harm.symptom};
    return kerf_extent_refutes(extent, &q->harm) || does_better(extent, c.symptom, &q->runs) ||
           does_better(extent, c.symptom, survey_with_reaches(&c));
}

void kerf_report_extents(const kerf_investigator *investigator, bool end)
{
    const kerf_known_findings *known_findings = investigator->known_findings;
    for (const kerf_finding *finding = known_findings->findings;
         finding < known_findings->findings + known_findings->finding_count; finding++) {
        if (end) {
            note_missed_failures(investigator, finding, &finding->runs);
            note_missed_failures(investigator, finding,
                                 &kerf_memory_of_kernel(investigator, finding->kernel)->survey);
        }
        kerf_extent_news news = {"", finding->extent->unsent_outline,
                                 finding->extent->unsent_cases};
        if (news.outline.size + news.cases.size == 0)
            continue;
        KERF_SET_STRING(news.id, finding->id);
        kerf_wire_extent(kerf_message_begin(KERF_SAYS_EXTENT), &news);
        kerf_message_send();
        kerf_text_clear(&finding->extent->unsent_outline);
        kerf_text_clear(&finding->extent->unsent_cases);
    }
}
