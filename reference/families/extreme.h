/* The greatest or least element of a line of an op's first tensor. A NaN beats every number. */
#ifndef KERF_REFERENCE_EXTREME_H
#define KERF_REFERENCE_EXTREME_H

#include "reference/families/line.h"

typedef enum kerf_sense { KERF_LEAST = -1, KERF_GREATEST = 1 } kerf_sense;

static inline long double kerf_extreme(const kerf_reference *reference, const kerf_line *line,
                                       kerf_sense sense)
{
    long double best = -INFINITY;
    for (int64_t i = 0; i < line->length; i++) {
        const long double x = (int)sense * kerf_exact_at(reference, 0, kerf_line_at(line, i));
        if (x > best || isnan(x))
            best = x;
    }
    return (int)sense * best;
}

#endif
