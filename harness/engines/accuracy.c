/* The loop of `kerf accuracy`: this worker's part of the cases that hold every input. */
#include "base/clock.h"
#include "harness/case/describe.h"
#include "harness/case/fill.h"
#include "harness/engines/engines.h"
#include "harness/engines/every_input.h"
#include "harness/memory/arena.h"
#include "harness/oracle/error_curve.h"
#include "harness/oracle/mismatch.h"
#include "harness/triage/culprit.h"

#include <stdio.h>
#include <stdlib.h>

static const double turn_seconds = 0.05;

/* Of one kernel's faults, so many are traced to an input, which lets the rest of their case run. */
enum { MOST_TRACED = 4 };

/* A kernel is given up when more of its calls have faulted than these few and a share of the rest.
 * A hang counts as many. */
enum { FEW_FAULTS = 64, CASES_PER_FAULT = 16, FAULTS_PER_HANG = 1 << 14 };

/* One kernel. In shared memory: the executor's child makes the cases. */
typedef struct {
    kerf_session *session;
    int kernel;
    int64_t next; /* the number of a case */
    int64_t own;  /* elements of the latest */
    int64_t tried, faults, declined, traced, setbacks;
    double turn_end, spent;
    int64_t wrong; /* of the curve, when triage last looked at it */
    /* By bin, the error of the last wrong result that triage was given, or -1. */
    double reported[KERF_ERROR_BINS];
    kerf_error_curve curve;
    kerf_every_input all;
} stream;

static const kerf_runnable *kernel_of(const stream *s)
{
    return &s->session->target->kernels[s->kernel];
}

static bool is_finished(const stream *s)
{
    return s->next >= s->all.cases ||
           s->setbacks > FEW_FAULTS + s->tried / s->all.elements / CASES_PER_FAULT;
}

/* The curve is left pointed at in the child, and takes nothing while its count is 0. */
static bool next_case(void *context, kerf_case *it)
{
    stream *s = context;
    if (is_finished(s) || kerf_now() > s->turn_end)
        return false;
    kerf_measured_curve = &s->curve;
    s->curve.count = s->own = kerf_every_input_case(&s->all, s->next, it);
    s->next += s->session->request->parts;
    return true;
}

static void count_inputs(stream *s, const kerf_verdict *verdict)
{
    const bool declined = verdict->outcome == KERF_REJECTED;
    s->tried += declined ? 0 : s->own;
    s->declined += declined;
}

static void case_done(void *context, const kerf_case *it, const kerf_verdict *verdict)
{
    stream *s = context;
    (void)it;
    kerf_session_count(s->session, s->kernel, verdict);
    count_inputs(s, verdict);
}

static void triage(const stream *s, const kerf_case *it, const kerf_verdict *verdict)
{
    kerf_triage_failure(s->session->triage, kernel_of(s), it, verdict, 0);
}

static bool triage_throughout(stream *s, kerf_case *it, uint64_t input)
{
    kerf_geometry geometry;
    kerf_verdict verdict = {0};
    kerf_case_refill(it, s->all.tensor, KERF_FILL_CONSTANT, input);
    if (kerf_repair(&kernel_of(s)->domain, it, &geometry))
        kerf_executor_run(s->session->executor, kernel_of(s), it, &verdict);
    if (verdict.outcome == KERF_FAILED)
        triage(s, it, &verdict);
    return verdict.outcome == KERF_FAILED;
}

/* Gives triage a case that holds only that input: the smallest, or else one of the size at which it
 * was met. False if neither fails. */
static bool triage_input(stream *s, uint64_t input)
{
    static kerf_case it;
    kerf_domain_start(&kernel_of(s)->domain, &it);
    it.all_values = s->all.start.all_values;
    if (triage_throughout(s, &it, input))
        return true;
    kerf_case_copy(&it, &s->all.start);
    return triage_throughout(s, &it, input);
}

/* Of millions of wrong results, triage gets the first in each bin, and any that is far worse. */
static void triage_results(stream *s, const kerf_case *it, const kerf_verdict *verdict)
{
    bool needs_case = verdict->signature.kind != KERF_MISMATCH || s->curve.wrong == s->wrong;
    s->wrong = s->curve.wrong;
    for (int i = 0; i < KERF_ERROR_BINS; i++) {
        const kerf_error_bin bin = s->curve.bins[i];
        if (bin.wrong > 0 && bin.error > 2 * s->reported[i]) {
            s->reported[i] = bin.error;
            needs_case |= !triage_input(s, bin.input);
            if (kerf_interrupted())
                break;
        }
    }
    if (needs_case)
        triage(s, it, verdict);
}

typedef enum { UNTRACED, NOTHING_LEFT, REPLACED } tracing;

/* Finds the input behind a fault, and puts another of the case's inputs in its place. */
static tracing trace_fault(stream *s, kerf_case *it, const kerf_verdict *verdict)
{
    kerf_geometry geometry;
    const int tensor = s->all.tensor;
    const int64_t count = s->all.elements;
    if (s->traced++ >= MOST_TRACED || !kerf_case_geometry(it, &geometry))
        return UNTRACED;
    uint64_t *bits = kerf_new((size_t)count, sizeof *bits);
    kerf_fill(it, &geometry, tensor, bits);
    const uint64_t culprit = bits[kerf_find_culprit(s->session->executor, kernel_of(s), it,
                                                    &verdict->signature, tensor, bits, count)];
    int64_t other = 0;
    while (other < count && bits[other] == culprit)
        other++;
    const tracing result = !triage_input(s, culprit) ? UNTRACED
                           : other == count          ? NOTHING_LEFT
                                                     : REPLACED;
    for (int64_t i = 0; result == REPLACED && i < count; i++)
        if (bits[i] == culprit)
            kerf_case_patch(it, tensor, i, bits[other]);
    free(bits);
    return result;
}

static void run_again(stream *s, const kerf_case *it, kerf_verdict *verdict)
{
    s->curve.count = s->own;
    kerf_measured_curve = &s->curve;
    kerf_executor_reset_all(s->session->executor); /* so that the next child measures too */
    kerf_executor_run(s->session->executor, kernel_of(s), it, verdict);
    s->curve.count = 0;
}

static bool was_compared(const kerf_verdict *verdict)
{
    return verdict->signature.kind == KERF_MISMATCH || verdict->signature.kind == KERF_UNWRITTEN;
}

/* For the case at which a turn stopped. */
static bool settle(stream *s, kerf_verdict *verdict, kerf_error *error)
{
    static kerf_case it;
    kerf_executor_recent(s->session->executor, 0, &it);
    if (verdict->outcome == KERF_FAILED)
        kerf_session_count(s->session, s->kernel, verdict);
    while (verdict->outcome == KERF_FAILED && !was_compared(verdict)) {
        s->faults++;
        const tracing traced = trace_fault(s, &it, verdict);
        if (traced == UNTRACED) {
            s->setbacks += kerf_is_endless(&verdict->signature) ? FAULTS_PER_HANG : 1;
            triage(s, &it, verdict);
            return true;
        }
        if (traced == NOTHING_LEFT)
            verdict->outcome = KERF_PASSED;
        else
            run_again(s, &it, verdict);
    }
    if (verdict->outcome > KERF_FAILED) {
        s->faults++;
        s->setbacks++;
        return kerf_session_fault(s->session, s->kernel, verdict, 0, error);
    }
    count_inputs(s, verdict);
    if (verdict->outcome == KERF_FAILED)
        triage_results(s, &it, verdict);
    return true;
}

static bool take_turn(stream *s, kerf_error *error)
{
    kerf_verdict verdict;
    const double start = kerf_now();
    s->turn_end = start + turn_seconds;
    const bool passed = kerf_executor_batch(s->session->executor, kernel_of(s),
                                            &(kerf_batch){next_case, case_done, s}, &verdict);
    s->curve.count = 0;
    const bool goes_on = passed || settle(s, &verdict, error);
    s->spent += kerf_now() - start;
    return goes_on;
}

static void describe_params(const stream *s, kerf_accuracy *accuracy)
{
    const kerf_case *it = &s->all.start;
    kerf_text text = {0};
    for (int param = 0; it->op->params[param].name; param++) {
        const kerf_param *about = &it->op->params[param];
        if (kernel_of(s)->domain.params[param].varies && about->kind != KERF_SIZE &&
            about->kind != KERF_RANK) {
            kerf_text_item(&text, ", ", "%s=", about->name);
            kerf_describe_value(it, param, &text);
        }
    }
    KERF_SET_STRING(accuracy->params, kerf_text_string(&text));
    kerf_text_free(&text);
}

static void report(const stream *s)
{
    static kerf_accuracy accuracy;
    const struct kerf_worst_result *worst = &s->curve.worst;
    const kerf_format *format = kerf_format_of(worst->dtype);
    accuracy = (kerf_accuracy){.dtype = s->all.dtype,
                               .exhaustive = s->all.exhaustive,
                               .in_ulps = format->floating,
                               .inputs = s->all.inputs,
                               .tried = s->tried,
                               .faults = s->faults,
                               .declined = s->declined,
                               .worst = worst->error,
                               .input = worst->input};
    KERF_SET_STRING(accuracy.kernel, kernel_of(s)->kernel->name);
    describe_params(s, &accuracy);
    if (worst->error > 0) {
        /* With digits beyond those of the dtype. */
        const int digits = format->floating ? 4 + format->precision * 3 / 10 : 20;
        kerf_name_scalar(worst->dtype, worst->got, true, accuracy.got, sizeof accuracy.got);
        snprintf(accuracy.expected, sizeof accuracy.expected, "%.*Lg", digits,
                 isnan(worst->expected) ? NAN : worst->expected);
    }
    for (int i = 0; i < KERF_ERROR_BINS; i++)
        accuracy.bins[i] = s->curve.bins[i];
    kerf_wire_accuracy(kerf_message_begin(KERF_SAYS_ACCURACY), &accuracy);
    kerf_message_send();
}

static stream *least_served(stream *streams, int count)
{
    stream *least = NULL;
    for (stream *s = streams; s < streams + count; s++)
        if (!is_finished(s) && (!least || s->spent < least->spent))
            least = s;
    return least;
}

bool kerf_try_every_input(kerf_session *session, kerf_error *error)
{
    stream *streams = kerf_map_zeros((size_t)session->target->count * sizeof *streams, true);
    int count = 0;
    for (int kernel = 0; kernel < session->target->count; kernel++) {
        stream *s = &streams[count];
        kerf_error unfit;
        if (!kerf_every_input_of(&session->domains[kernel], &s->all, &unfit))
            continue;
        s->session = session;
        s->kernel = kernel;
        s->next = session->request->part;
        for (int i = 0; i < KERF_ERROR_BINS; i++)
            s->reported[i] = -1;
        kerf_error_curve_init(&s->curve, s->all.tensor, s->all.dtype, s->all.range);
        count++;
    }
    kerf_executor_reset_all(session->executor); /* a child from before would not see the streams */
    bool goes_on = true;
    for (stream *s;
         goes_on && kerf_session_continues(session) && (s = least_served(streams, count));)
        goes_on = take_turn(s, error);
    for (int i = 0; i < count; i++)
        report(&streams[i]);
    return goes_on;
}

void kerf_count_inputs(kerf_loaded *target)
{
    static kerf_every_input all;
    for (int i = 0; i < target->count; i++) {
        kerf_kernel_info *info = &target->info.kernels[i];
        kerf_error unfit = {""};
        if (kerf_every_input_of(&target->kernels[i].domain, &all, &unfit)) {
            info->inputs = all.inputs;
            info->input_cases = all.cases;
        }
        KERF_SET_STRING(info->no_inputs_because, unfit.text);
    }
}
