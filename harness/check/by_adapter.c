/* Takes the verdict on a check's values from its adapter. */
#include "kerf/judging.h"

#include "base/suggest.h"
#include "harness/call/step.h"
#include "harness/check/checks.h"
#include "harness/memory/heap.h"

#include <stdatomic.h>

enum { REFERENCE_SECONDS = 30 };

/* On the latest call. */
static kerf_verdict values;

static void restart_timeout(kerf_progress *progress, int extra_seconds)
{
    atomic_store_explicit(&progress->extra_seconds, extra_seconds, memory_order_relaxed);
    atomic_store_explicit(&progress->calls, progress->calls + 1, memory_order_relaxed);
}

void kerf_enter_reference(const kerf_call *call)
{
    kerf_heap_guarded_library = NULL;
    call->progress->culprit = "its reference";
    restart_timeout(call->progress, REFERENCE_SECONDS);
}

void kerf_enter_kernel(const kerf_call *call, const char *library)
{
    restart_timeout(call->progress, 0);
    call->progress->culprit = NULL;
    kerf_heap_guarded_library = library;
}

int64_t kerf_work_of(const kerf_call *call)
{
    return call->progress->work;
}

void kerf_judged(const kerf_call *call, int64_t elements, int64_t informative)
{
    call->progress->culprit = NULL;
    values.outcome = KERF_PASSED;
    values.judged = elements;
    values.trivial = 10 * informative <= elements;
}

/* All outputs share one subject, since a fault in a fused kernel reaches several. */
void kerf_wrong(const kerf_call *call, const kerf_wrong_result *result)
{
    const int64_t judged = values.judged;
    values.elements = call->progress->verdict.elements;
    kerf_verdict_fail(&values, result->unwritten ? KERF_UNWRITTEN : KERF_MISMATCH, "outputs");
    values.judged = judged;
    values.wrong = result->wrong;
    values.far_wrong = result->far_wrong;
    values.error = result->error;
    values.relative = 1;
    values.position = result->position;
    KERF_SET_STRING(values.element, result->element);
    KERF_SET_STRING(values.got, result->got);
    KERF_SET_STRING(values.expected, result->expected);
    KERF_SET_STRING(values.accepted, result->allowed);
    KERF_SET_STRING(values.bound, result->bound);
    KERF_SET_STRING(values.note, result->note);
}

kerf_status kerf_fault_beside(const kerf_call *call, bool write, const char *tensor,
                              const char *side, int64_t distance, const char *note)
{
    const int64_t which = kerf_max(kerf_index_of(kerf_side_names, side), KERF_BEFORE);
    kerf_verdict_fail_at(&call->progress->verdict, write ? KERF_OVERWRITE : KERF_OVERREAD,
                         &(kerf_location){tensor, (kerf_side)which, distance});
    KERF_SET_STRING(call->progress->verdict.note, note);
    call->progress->verdict.prevented = true;
    return KERF_FAULTED;
}

static void compare(kerf_step *step)
{
    kerf_verdict *verdict = &step->call.progress->verdict;
    if (values.outcome == KERF_FAILED)
        *verdict = values;
    verdict->judged = values.judged;
    verdict->trivial = values.trivial;
}

const kerf_own_reference kerf_adapter_reference = {.compare = compare};
