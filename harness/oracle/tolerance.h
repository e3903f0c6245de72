/* Which results are right: those within a reference's bound, once the contract has widened it. The
 * comparison and the repros both ask here. All types are plain values. */
#ifndef KERF_ORACLE_TOLERANCE_H
#define KERF_ORACLE_TOLERANCE_H

#include "kerf/op.h"
#include "kerf/repro.h"

/* For one output of one case. It points into the reference. */
typedef struct {
    const kerf_arithmetic *arithmetic;
    kerf_dtype dtype; /* of a scalar */
    bool signed_zeros;
    long double normwise; /* the error that this clause adds to each element; may be infinite */
} kerf_tolerance;

kerf_tolerance kerf_tolerance_of(const kerf_reference *reference);

/* Whether the contract adds to the bounds of references. */
static inline bool kerf_widens(const kerf_contract *contract)
{
    return contract->absolute_error > 0 || contract->relative_error > 0 || contract->normwise > 0;
}

/* The functions below take what this returns. */
kerf_real kerf_widened(const kerf_tolerance *tolerance, kerf_real expected);

/* Whether a correct kernel may give `got`, a value of the dtype. */
bool kerf_tolerates(const kerf_tolerance *tolerance, kerf_real expected, long double got);

kerf_accepted kerf_accepted_reals(const kerf_tolerance *tolerance, kerf_real expected);

/* In the output of an op that only checks answers, i64 holds indices. */
static inline bool kerf_holds_codes(kerf_dtype dtype)
{
    return !kerf_format_of(dtype)->floating && dtype != KERF_I64;
}

/* `expected` holds the bits of an integer. */
kerf_accepted kerf_accepted_integers(const kerf_tolerance *tolerance, uint64_t expected);

/* Whether any NaN may stand for these bits, where an op only moves them. */
static inline bool kerf_is_any_nan(const kerf_tolerance *tolerance, uint64_t bits)
{
    return tolerance->arithmetic->contract.nan_by_class &&
           isnan(kerf_decode(tolerance->dtype, bits));
}

#endif
