#include "harness/exec/upper_halves.h"

#include "harness/call/violation.h"

#include <stdio.h>

static kerf_outcome outcome_with(kerf_rerun rerun, kerf_convention how)
{
    kerf_verdict verdict;
    rerun.run(rerun.context, how, &verdict);
    return verdict.outcome;
}

/* A kernel that fails now and then, or on every other call, must not pass for one that reads an
 * upper half. So the runs go in an irregular order, once for each function and argument. */
static bool always_decides(kerf_rerun rerun, kerf_convention dirty, kerf_abi_function function)
{
    static struct {
        kerf_abi_function function;
        uint32_t arguments;
    } proven;
    const uint32_t argument = ~dirty.clean;
    if (proven.function == function && proven.arguments & argument)
        return true;
    const kerf_convention clean = {.clean = UINT32_MAX, .extends_sign = dirty.extends_sign};
    for (const char *run = "ccdcdddcdccdcccddcdddccd"; *run; run++)
        if (*run == 'd' ? outcome_with(rerun, dirty) != KERF_FAILED
                        : outcome_with(rerun, clean) != KERF_PASSED)
            return false;
    proven.arguments = argument | (proven.function == function ? proven.arguments : 0);
    proven.function = function;
    return true;
}

static void name_argument(int index, kerf_abi_function function, kerf_verdict *verdict)
{
    char subject[KERF_NAME_SIZE];
    kerf_text note = {0};
    snprintf(subject, sizeof subject, "uses the upper half of 32-bit argument %d", index + 1);
    /* It stays a hang, for which triage has to allow. */
    if (kerf_is_endless(&verdict->signature)) {
        kerf_text_printf(&note, "%s%sbecause it %s", verdict->note, verdict->note[0] ? ", " : "",
                         subject);
    } else {
        kerf_text_printf(&note, "(with garbage there: ");
        kerf_verdict_summary(verdict, &note);
        kerf_text_printf(&note, ")");
        kerf_fail_convention(verdict, function, subject);
    }
    verdict->needs_dirty_halves = true;
    KERF_SET_STRING(verdict->note, note.data);
    kerf_text_free(&note);
}

void kerf_blame_upper_half(kerf_rerun rerun, const kerf_convention *seen, kerf_verdict *verdict)
{
    const bool slow = kerf_is_endless(&verdict->signature);
    kerf_convention how = {.clean = UINT32_MAX, .extends_sign = true};
    kerf_verdict clean;
    rerun.run(rerun.context, how, &clean);
    if (clean.outcome == KERF_FAILED && seen->saw_negative) {
        how.extends_sign = false;
        clean.outcome = outcome_with(rerun, how) == KERF_PASSED ? KERF_PASSED : KERF_FAILED;
    }
    if (clean.outcome == KERF_FAILED && !kerf_same_signature(&clean.signature, &verdict->signature))
        *verdict = clean;
    for (int index = 0; clean.outcome == KERF_PASSED && index < KERF_ABI_MOST_ARGUMENTS; index++) {
        how.clean = ~(UINT32_C(1) << index);
        if (seen->dirtied & ~how.clean && outcome_with(rerun, how) == KERF_FAILED) {
            if (slow || always_decides(rerun, how, seen->dirtied_for))
                name_argument(index, seen->dirtied_for, verdict);
            return;
        }
    }
}
