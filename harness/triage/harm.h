/* How a case failed and how badly, in a form that can be held against another run or build, and
 * lists of cases with their harm. A list owns its memory until kerf_runs_free. */
#ifndef KERF_TRIAGE_HARM_H
#define KERF_TRIAGE_HARM_H

#include "harness/exec/executor.h"
#include "harness/triage/source_line.h"

typedef struct {
    uint64_t key;             /* a hash of the case */
    uint32_t symptom;         /* a hash of the signature, or 0 for a pass */
    kerf_source_line line;    /* of one that was stored; see kerf_harm_line */
    int64_t wrong, far_wrong; /* as in a verdict */
    double error;
    double relative;        /* likewise, but 0 unless the case has only ordinary values */
    int64_t reach;          /* in bytes, of an access before or past a tensor; 0 if it is unknown */
    bool is_stopped_access; /* so its reach takes further runs to measure */
    bool is_exotic;         /* the case has other than ordinary values */
    uintptr_t site;         /* as in a verdict, for one that ran in this worker */
} kerf_harm;

/* The first call may have to wait for the symbolizer. */
static inline kerf_source_line kerf_harm_line(const kerf_harm *harm)
{
    return harm->site ? kerf_source_line_of(harm->site) : harm->line;
}

uint32_t kerf_symptom_of(const kerf_signature *signature);

/* For a case that passed or failed. */
kerf_harm kerf_harm_of(const kerf_case *it, const kerf_verdict *verdict);

/* Also runs the case to learn the reach of an access that was stopped. */
kerf_harm kerf_measure_harm(kerf_executor *executor, const kerf_runnable *kernel,
                            const kerf_case *it, const kerf_verdict *verdict);

/* For one case: whether it fails worse now, by more than another compiler could explain. */
bool kerf_harm_exceeds(const kerf_harm *now, const kerf_harm *before);

typedef struct {
    kerf_harm harm;
    int64_t elements;
    kerf_text bytes; /* of the case */
} kerf_case_run;

typedef struct {
    kerf_case_run *runs;
    size_t count;
} kerf_runs;

void kerf_runs_add(kerf_runs *list, const kerf_case *it, const kerf_harm *harm);

/* Leaves `from` empty. */
void kerf_runs_move(kerf_runs *to, kerf_runs *from);

void kerf_case_of_run(const kerf_case_run *run, kerf_case *it);

void kerf_runs_free(kerf_runs *list);

#endif
