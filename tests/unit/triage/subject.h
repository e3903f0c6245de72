/* The faulty gemv, ready for triage. Each result lasts until its function is called again. */
#ifndef KERF_TESTS_SUBJECT_H
#define KERF_TESTS_SUBJECT_H

#include "tests/unit/support.h"

#include "harness/triage/investigate.h"
#include "harness/triage/minimize.h"
#include "tests/unit/triage/faulty_gemv.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The fields of a case file, with ' for its quotes. */
static inline kerf_case *gemv_case(const char *fields)
{
    char json[1024];
    snprintf(json, sizeof json, "{'version': 1, 'op': 'gemv', 'dtype': 'f32', %s}", fields);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    return case_from(json);
}

/* An investigator that knows no finding yet. */
static inline const kerf_investigator *plant(unsigned faults)
{
    static const kerf_request request = {KERF_FUZZ, .build = 1};
    static kerf_runnable kernel;
    static const kerf_loaded target = {.identity = "subject", .kernels = &kernel, .count = 1};
    static kerf_investigator investigator = {.target = &target, .request = &request};
    kerf_error error;
    if (!investigator.executor) {
        /* Findings are reported there, as to a supervisor. */
        assert_int_equal(dup2(open("/dev/null", O_WRONLY), KERF_REPORT_DESCRIPTOR),
                         KERF_REPORT_DESCRIPTOR);
        if (!kerf_runnable_init(&kernel, &faulty_gemv, &faulty_gemv.contract, &error) ||
            !(investigator.executor = kerf_executor_create(10, &error)))
            fail_msg("%s", error.text);
    }
    gemv_faults = faults;
    kerf_executor_reset_all(investigator.executor);
    investigator.known_findings = kerf_new(1, sizeof *investigator.known_findings);
    investigator.kernels = kerf_new(1, sizeof *investigator.kernels);
    return &investigator;
}

static inline const kerf_verdict *verdict_of(const kerf_investigator *investigator,
                                             const kerf_case *it)
{
    static kerf_verdict verdict;
    kerf_executor_run(investigator->executor, investigator->target->kernels, it, &verdict);
    return &verdict;
}

static inline kerf_examination *examine(const kerf_investigator *investigator, const char *fields)
{
    const kerf_case *it = gemv_case(fields);
    const kerf_verdict *verdict = verdict_of(investigator, it);
    assert_int_equal(verdict->outcome, KERF_FAILED);
    return kerf_start_examination(investigator, investigator->target->kernels, it, verdict);
}

static inline kerf_examination *minimized(unsigned faults, const char *fields)
{
    kerf_examination *q = examine(plant(faults), fields);
    kerf_minimize(&q->probe, &q->it);
    q->verdict = q->probe.verdict;
    return q;
}

static inline kerf_examination *measured(unsigned faults, const char *fields)
{
    kerf_examination *q = minimized(faults, fields);
    kerf_trigger_measure(&q->probe, &q->it, &q->trigger);
    return q;
}

static inline kerf_finding *finding_of(const kerf_investigator *investigator, const char *fields)
{
    kerf_examination *q = examine(investigator, fields);
    kerf_finding *finding =
        kerf_investigate(investigator, q->kernel, &q->it, &q->verdict, (kerf_lead){0});
    kerf_end_examination(q);
    assert_non_null(finding);
    return finding;
}

/* What a failing case may have that its fault does not need. */
#define CLUTTER                                                                            \
    "'canary': 'large', 'tensors': {'a': {'fill': 'uniform', 'seed': 3}, "                 \
    "'x': {'fill': 'uniform', 'seed': 4, 'strides': [3], 'place': 'start', 'offset': 4}, " \
    "'y': {'fill': 'exact', 'seed': 5}}"

#endif
