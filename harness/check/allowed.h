/* The whole tolerance of a case, which judging measures only as far as a kernel's results need. */
#ifndef KERF_CHECK_ALLOWED_H
#define KERF_CHECK_ALLOWED_H

#include "harness/check/sides.h"

/* For a step that is set, whose results it spoils. Gives, by tensor, a new array of how far each
 * judged scalar may be from the reference's. That is empty for an input that the body prepares, and
 * NULL for a tensor that is not compared. */
void kerf_allowed_errors(kerf_step *step, double **allowed);

#endif
