/* One run of a check's body. kerf/check.h's functions check their arguments, and then pass each
 * draw to the run's own functions. */
#ifndef KERF_CHECK_BODY_H
#define KERF_CHECK_BODY_H

#include "harness/check/model.h"

typedef struct {
    /* For a draw that the model lacks: adds it at `t->next`, or ends the run. */
    void (*meet)(kerf_check *t, const kerf_draw *draw);
    double (*parameter)(kerf_check *t, int draw, const kerf_drawn *asked);
    void *(*buffer)(kerf_check *t, int draw, const kerf_drawn *asked);
    int64_t (*stride)(kerf_check *t, int draw);
    kerf_turn (*begin_call)(kerf_check *t, const kerf_comparison *comparison);
    void (*end_call)(kerf_check *t, const void *returned);
    __attribute__((noreturn)) void (*fail)(kerf_check *t, const char *message);
} kerf_body_runner;

/* A run has this as its first member. */
struct kerf_check {
    const kerf_body_runner *runner;
    kerf_check_model *model;
    uint32_t made; /* a bit for each draw */
    int next;      /* the draw after the latest */
    bool in_call, asked_for_stride;
    kerf_stated returned;
};

/* Ends the run with "FILE:LINE: " and the message. */
_Noreturn void kerf_body_fail(kerf_check *t, kerf_source_place place, const char *format, ...)
    KERF_PRINTF(3);

#endif
