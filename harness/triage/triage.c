#include "harness/triage/triage.h"

#include "harness/base/clock.h"
#include "harness/case/bytes.h"
#include "harness/triage/investigate.h"
#include "harness/worker/replay.h"

#include <stdlib.h>

/* After a known fault has cost some time, its trigger is avoided for this many times as long. The
 * rest of the time it is entered, since a second fault may sit there. */
static const double rest_per_cost = 6;

struct kerf_triage {
    kerf_investigator investigator;
};

kerf_triage *kerf_triage_create(kerf_executor *executor, const kerf_loaded *target)
{
    kerf_triage *triage = kerf_new(1, sizeof *triage);
    triage->investigator =
        (kerf_investigator){executor, target, kerf_map_zeros(sizeof(kerf_ledger), true)};
    return triage;
}

void kerf_triage_stored(kerf_triage *triage, const kerf_stored_case *stored)
{
    static kerf_case it;
    kerf_error unused;
    if (!kerf_case_from_bytes(stored->bytes.data, stored->bytes.size, &it, &unused))
        return;
    const kerf_runnable *kernel = kerf_loaded_kernel(triage->investigator.target, it.kernel);
    if (!kernel || !kerf_case_for_kernel(kernel, &stored->bytes, &it, &unused))
        return;
    kerf_result result = {0};
    KERF_SET_STRING(result.id, stored->id);
    kerf_investigate_stored(&triage->investigator, kernel, &it, stored, &result);
    kerf_send_result(&result);
}

static void count_hit(kerf_finding *finding)
{
    if (finding)
        finding->hits++;
}

/* Returns whether it led to a new finding. */
static bool investigate_streak(const kerf_investigator *investigator, kerf_streak *streak,
                               const kerf_case *it, const kerf_verdict *verdict)
{
    const int findings = investigator->ledger->finding_count;
    streak->last = kerf_investigate(investigator, streak->kernel, it, verdict);
    return investigator->ledger->finding_count > findings;
}

void kerf_triage_failure(kerf_triage *triage, const kerf_runnable *kernel, const kerf_case *it,
                         const kerf_verdict *verdict, double cost)
{
    const kerf_investigator *investigator = &triage->investigator;
    kerf_ledger *ledger = investigator->ledger;
    kerf_region *region = kerf_ledger_region_of(ledger, kernel, &verdict->signature, it);
    if (region) {
        const bool recheck =
            ++region->backoff.seen >= region->backoff.next && verdict->signature.kind != KERF_HANG;
        region->backoff.next *= recheck ? 16 : 1;
        count_hit(recheck ? kerf_investigate(investigator, kernel, it, verdict) : region->finding);
        region->avoid_until = kerf_now() + rest_per_cost * cost;
        return;
    }
    kerf_streak *streak = kerf_ledger_streak(ledger, kernel, &verdict->signature);
    if (!streak)
        return;
    kerf_backoff *backoff = &streak->backoff;
    if (++backoff->seen >= backoff->next) {
        const bool found = investigate_streak(investigator, streak, it, verdict);
        region = kerf_ledger_region_of(ledger, kernel, &verdict->signature, it);
        /* A case that lies outside what it led to may have drifted there from another fault. */
        if (found && !region)
            investigate_streak(investigator, streak, it, verdict);
        if (region)
            region->avoid_until = kerf_now() + rest_per_cost * cost;
        *backoff = found ? (kerf_backoff){0}
                         : (kerf_backoff){backoff->seen, backoff->seen + backoff->seen / 2 + 1};
    }
    count_hit(streak->last);
}

static kerf_status do_nothing(const kerf_call *call)
{
    (void)call;
    return KERF_OK;
}

static bool survives_without_kernel(kerf_executor *executor, const kerf_runnable *kernel,
                                    const kerf_case *it)
{
    kerf_kernel idle = *kernel->kernel;
    kerf_runnable stand_in = *kernel;
    kerf_verdict verdict;
    idle.run = do_nothing;
    stand_in.kernel = &idle;
    kerf_executor_reset(executor); /* so that the next child sees these two */
    kerf_executor_run(executor, &stand_in, it, &verdict);
    kerf_executor_reset(executor);
    return verdict.outcome != KERF_STRAY_DEATH;
}

bool kerf_triage_stray_death(kerf_triage *triage, const kerf_verdict *verdict, kerf_error *error)
{
    kerf_executor *executor = triage->investigator.executor;
    kerf_case *cases = kerf_new(KERF_RECENT_CASES, sizeof *cases);
    const kerf_runnable *kernels[KERF_RECENT_CASES] = {0};
    for (int age = 0; age < KERF_RECENT_CASES; age++)
        kernels[age] = kerf_executor_recent(executor, age, &cases[age]);
    /* A case did the damage if the latest one dies after it, and not in a fresh process. */
    kerf_verdict alone = {0};
    int culprit = -1;
    if (kernels[0])
        kerf_executor_run(executor, kernels[0], &cases[0], &alone);
    for (int age = 0; alone.outcome != KERF_STRAY_DEATH && culprit < 0 && kernels[age]; age++) {
        kerf_verdict after;
        kerf_executor_reset(executor);
        kerf_executor_run(executor, kernels[age], &cases[age], &after);
        if (after.outcome != KERF_STRAY_DEATH)
            kerf_executor_run(executor, kernels[0], &cases[0], &after);
        culprit = after.outcome == KERF_STRAY_DEATH ? age : -1;
    }
    /* If it dies alone, the kernel is to blame only if kerf's code gets by without it. */
    if (alone.outcome == KERF_STRAY_DEATH &&
        survives_without_kernel(executor, kernels[0], &cases[0]))
        culprit = 0;
    if (culprit >= 0) {
        kerf_verdict damage = {0};
        kerf_verdict_fail(&damage, KERF_CRASH, "damage to the worker");
        KERF_SET_STRING(damage.note, "after it returns");
        count_hit(kerf_file_unminimized(&triage->investigator, kernels[culprit], &cases[culprit],
                                        &damage, KERF_RESULT_FAILED));
    }
    free(cases);
    return culprit >= 0 ||
           kerf_fail(error,
                     "internal error: the worker died outside any kernel (%s %s), and none of "
                     "its last cases makes that happen again",
                     kerf_kind_names[verdict->signature.kind], verdict->signature.subject);
}

bool kerf_triage_steers_from(const kerf_triage *triage, const kerf_runnable *kernel,
                             const kerf_case *it, bool by_clock)
{
    const kerf_ledger *ledger = triage->investigator.ledger;
    double now = 0;
    for (const kerf_region *region = ledger->regions;
         region < ledger->regions + ledger->region_count; region++) {
        if (region->finding->kernel != kernel || kerf_is_value_kind(region->signature.kind))
            continue;
        now = now == 0 ? kerf_now() : now;
        const bool resting =
            by_clock ? now < region->avoid_until : region->signature.kind == KERF_HANG;
        if (resting && kerf_trigger_matches(&region->trigger, it))
            return true;
    }
    return false;
}

void kerf_triage_report_hits(kerf_triage *triage)
{
    kerf_ledger *ledger = triage->investigator.ledger;
    for (kerf_finding *finding = ledger->findings;
         finding < ledger->findings + ledger->finding_count; finding++) {
        /* The report of a new finding stood for its first hit. */
        kerf_hits hits = {.hits = finding->hits - finding->is_new, .flaky = finding->flaky};
        KERF_SET_STRING(hits.id, finding->id);
        if (hits.hits > 0) {
            kerf_wire_hits(kerf_message_begin(KERF_SAYS_HITS), &hits);
            kerf_message_send();
        }
    }
}
