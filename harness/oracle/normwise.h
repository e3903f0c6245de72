/* The clause `normwise`, for algorithms such as Winograd's, Strassen's and the FFT. They mix all
 * inputs into each result, so their error follows the largest inputs and not an element's own. */
#ifndef KERF_ORACLE_NORMWISE_H
#define KERF_ORACLE_NORMWISE_H

#include "kerf/op.h"

/* The error that it adds to each element of the reference's output. Infinite if an input is not
 * finite, or a step on the way may overflow. It empties the memo. */
long double kerf_normwise_error(const kerf_reference *reference);

#endif
