#include "harness/oracle/verdict.h"

#include <inttypes.h>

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

bool kerf_same_signature(const kerf_signature *a, const kerf_signature *b)
{
    return a->kind == b->kind && a->side == b->side && kerf_same(a->subject, b->subject);
}

bool kerf_is_value_kind(kerf_kind kind)
{
    return kind == KERF_MISMATCH || kind == KERF_UNWRITTEN || kind == KERF_INPUT_MODIFIED;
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
    if (signature->side == KERF_GAP && heap)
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
    const char *subject = verdict->signature.subject;
    switch (verdict->signature.kind) {
    case KERF_MISMATCH:
        kerf_text_printf(text, "%s is %s, expected %s", verdict->element, verdict->got,
                         verdict->expected);
        if (verdict->wrong > 1)
            kerf_text_printf(text, " (%" PRId64 " of %" PRId64 " are wrong)", verdict->wrong,
                             verdict->judged);
        break;
    case KERF_UNWRITTEN:
        kerf_text_printf(text, "%s is never written", verdict->element);
        break;
    case KERF_INPUT_MODIFIED:
        kerf_text_printf(text, "changes its input %s, at byte %" PRId64, subject,
                         verdict->distance);
        break;
    case KERF_OVERREAD:
    case KERF_OVERWRITE:
        summarize_access(verdict, text);
        break;
    case KERF_CRASH:
        kerf_text_printf(text, "crashes with %s", subject);
        break;
    case KERF_ABORT:
        kerf_text_printf(text, "calls %s", subject);
        break;
    case KERF_SANITIZER:
        kerf_text_printf(text, "%s", subject);
        break;
    case KERF_HANG:
        kerf_text_printf(text, "does not return");
        break;
    case KERF_FP_ENV:
        kerf_text_printf(text, "leaves the %s changed", subject);
        break;
    default:
        kerf_text_printf(text, "%s", subject);
    }
    if (verdict->note[0])
        kerf_text_printf(text, " %s", verdict->note);
}
