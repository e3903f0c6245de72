#include "harness/protocol/verdict.h"

#include <inttypes.h>
#include <string.h>

const char *const kerf_kind_names[] = {"mismatch",
                                       "unwritten",
                                       "input-modified",
                                       "overread",
                                       "overwrite",
                                       "crash",
                                       "abort",
                                       "sanitizer",
                                       "hang",
                                       "fp-env",
                                       "race",
                                       "state",
                                       "nondeterministic",
                                       "accepted-invalid",
                                       "rejected-valid",
                                       "build",
                                       "leak",
                                       "abi",
                                       NULL};
const char *const kerf_side_names[] = {"", "before", "after", "gap", "inside", NULL};

void kerf_verdict_fail(kerf_verdict *verdict, kerf_kind kind, const char *subject)
{
    *verdict = (kerf_verdict){
        .outcome = KERF_FAILED, .elements = verdict->elements, .signature.kind = kind};
    KERF_SET_STRING(verdict->signature.subject, subject);
}

void kerf_verdict_fail_at(kerf_verdict *verdict, kerf_kind kind, const kerf_location *location)
{
    kerf_verdict_fail(verdict, kind, location->name);
    verdict->signature.side = location->side;
    verdict->distance = location->distance;
}

void kerf_verdict_recast(kerf_verdict *verdict, kerf_kind kind)
{
    kerf_text symptom = {0};
    kerf_verdict_summary(verdict, &symptom);
    KERF_SET_STRING(verdict->note, symptom.data);
    kerf_text_free(&symptom);
    verdict->signature = (kerf_signature){.kind = kind};
    verdict->site = 0;
    verdict->at_least = false;
}

bool kerf_same_signature(const kerf_signature *a, const kerf_signature *b)
{
    return a->kind == b->kind && a->side == b->side && a->library == b->library &&
           kerf_same(a->subject, b->subject);
}

bool kerf_is_value_kind(kerf_kind kind)
{
    return kind == KERF_MISMATCH || kind == KERF_UNWRITTEN || kind == KERF_INPUT_MODIFIED;
}

bool kerf_is_endless(const kerf_signature *signature)
{
    return signature->kind == KERF_HANG || kerf_same(signature->subject, KERF_RUNAWAY_MEMORY);
}

bool kerf_is_bounds_kind(kerf_kind kind)
{
    return kind == KERF_OVERREAD || kind == KERF_OVERWRITE;
}

static void summarize_access(const kerf_verdict *verdict, kerf_text *text)
{
    const kerf_signature *signature = &verdict->signature;
    const char *verb = signature->kind == KERF_OVERREAD ? "reads" : "writes";
    const bool heap = kerf_same(signature->subject, "heap");
    const char *buffer = heap ? "its own allocation" : signature->subject;
    if (signature->side == KERF_GAP && heap && !verdict->note[0])
        kerf_text_printf(text, "%s its own allocation after freeing it", verb);
    else if (signature->side == KERF_GAP)
        kerf_text_printf(text, "%s between the elements of %s, at byte %" PRId64, verb, buffer,
                         verdict->distance);
    else
        kerf_text_printf(
            text, "%s %s%" PRId64 " byte%s %s of %s", verb, verdict->at_least ? "at least " : "",
            verdict->distance, verdict->distance == 1 ? "" : "s",
            signature->side == KERF_AFTER ? "past the end" : "before the start", buffer);
}

void kerf_verdict_summary(const kerf_verdict *verdict, kerf_text *text)
{
    /* Each takes the subject. */
    static const char *const phrases[KERF_KIND_END] = {
        [KERF_CRASH] = "crashes with %s",
        [KERF_ABORT] = "calls %s",
        [KERF_SANITIZER] = "%s",
        [KERF_HANG] = "does not return%s",
        [KERF_FP_ENV] = "leaves the %s changed",
        [KERF_RACE] = "between threads:%s",
        [KERF_STATE] = "after an earlier call:%s",
        [KERF_NONDETERMINISTIC] = "the same call twice gives another %s:",
        [KERF_ACCEPTED_INVALID] = "%s",
        [KERF_REJECTED_VALID] = "refuses valid arguments%s",
        [KERF_BUILD] = "does not build:%s",
        [KERF_LEAK] = "%s",
        [KERF_ABI] = "%s"};
    const kerf_kind kind = verdict->signature.kind;
    const char *subject = verdict->signature.subject;
    const char *phrase = phrases[kind];
    if (phrase) {
        const char *slot = strstr(phrase, "%s");
        const bool spaced = slot == phrase || slot[-1] == ' ' || !*subject;
        kerf_text_printf(text, "%.*s%s%s%s", (int)(slot - phrase), phrase, spaced ? "" : " ",
                         subject, slot + 2);
    } else if (kerf_is_bounds_kind(kind) && verdict->signature.side != KERF_NO_SIDE) {
        summarize_access(verdict, text);
    } else if (kind == KERF_INPUT_MODIFIED) {
        kerf_text_printf(text, "changes its input %s, at byte %" PRId64, subject,
                         verdict->distance);
    } else if (!verdict->element[0]) {
        kerf_text_printf(text, "%s", subject);
    } else if (kind == KERF_UNWRITTEN) {
        kerf_text_printf(text, "%s is never written", verdict->element);
    } else {
        kerf_text_printf(text, "%s is %s, expected %s", verdict->element, verdict->got,
                         verdict->expected);
        if (verdict->accepted[0])
            kerf_text_printf(text, ", allowed %s", verdict->accepted);
        if (verdict->wrong > 1)
            kerf_text_printf(text, " (%" PRId64 " of %" PRId64 " are wrong)", verdict->wrong,
                             verdict->judged);
    }
    if (verdict->note[0])
        kerf_text_printf(text, " %s", verdict->note);
}

void kerf_verdict_map(const kerf_verdict *verdict, kerf_text *text)
{
    const struct kerf_error_map *map = &verdict->map;
    const int64_t rows = kerf_min(map->rows, KERF_MAP_ROWS);
    const int64_t columns = kerf_min(map->columns, KERF_MAP_COLUMNS);
    if (rows * columns <= 1)
        return;
    kerf_text_printf(text, "%.*s as %" PRId64 " x %" PRId64 "%s; # is wrong\n",
                     (int)strcspn(verdict->element, "["), verdict->element, map->rows, map->columns,
                     rows < map->rows || columns < map->columns ? ", scaled down" : "");
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++)
            kerf_text_printf(text, "%c", map->cells[row] >> column & 1 ? '#' : '.');
        kerf_text_printf(text, "\n");
    }
}
