/* What a kernel asks of its sizes and counts together, as in "n % 8 == 0, k <= m". Plain data. */
#ifndef KERF_CASE_WHERE_H
#define KERF_CASE_WHERE_H

#include "harness/case/case.h"

enum { KERF_MOST_CLAUSES = 16, KERF_LARGEST_MODULUS = 4096, KERF_NUMBER = -1 };

typedef struct {
    int param;      /* or KERF_NUMBER */
    bool each_axis; /* the clause holds for all of the parameter's values */
    int64_t value;  /* the number, or the axis; a negative one counts from the last */
} kerf_term;

typedef struct {
    kerf_term left, modulus, right; /* the modulus is the number 0 if there is none */
    bool less, equal, greater;      /* the outcomes that it allows */
} kerf_clause;

typedef struct {
    int count;
    kerf_clause clauses[KERF_MOST_CLAUSES];
} kerf_where;

/* Adds the parameters that it names to the set `named`. */
bool kerf_where_read(const char *text, const kerf_op *op, kerf_where *where, uint32_t *named,
                     kerf_error *error);

/* Moves one value, within `bounds`, to a near one that meets each clause whose other values come
 * before it. False if there is none. */
bool kerf_where_repair(const kerf_where *where, kerf_case *it, int param, int axis,
                       kerf_bounds bounds);

/* A number at whose multiples the allowed values repeat, or 1. */
int64_t kerf_where_step(const kerf_where *where, const kerf_case *it, int param, int axis);

#endif
