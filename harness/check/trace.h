/* Running a body without calling either function, to learn its ranges and shapes. This happens on
 * one thread, in the worker or its child. */
#ifndef KERF_CHECK_TRACE_H
#define KERF_CHECK_TRACE_H

#include "harness/check/model.h"

/* Fills a model that has only its first part, from runs with many values. */
bool kerf_explore(kerf_check_model *model, kerf_error *error);

/* Leaves in the model a trace that is right for the draws before `end`. A parameter that is out of
 * range gets the nearest value. */
void kerf_trace(kerf_check_model *model, const kerf_value *params, int end);

static inline double kerf_value_for(const kerf_draw *draw, const kerf_value *params)
{
    return draw->kind == KERF_DRAWS_NUMBER ? params[draw->index].real
                                           : (double)params[draw->index].value;
}

#endif
