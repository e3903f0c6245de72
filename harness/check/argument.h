/* A check as a function of one argument, whose every value can be tried. */
#ifndef KERF_CHECK_ARGUMENT_H
#define KERF_CHECK_ARGUMENT_H

#include "harness/check/model.h"

/* Whether the case has outputs to compare, and each has one element for each of `tensor`. A value
 * that is returned beside a buffer is left aside. */
bool kerf_maps_elements(const kerf_case *it, const kerf_geometry *geometry, int tensor);

/* What an input of a valid case takes with `all_values`. */
kerf_values kerf_all_values_in(const kerf_case *it, int tensor);

#endif
