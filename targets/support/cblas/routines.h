/* The CBLAS functions, as data: each is a list of words, and a word says where its arguments come
 * from. Calls, repros and the kernels' descriptions all follow from these tables, which are static.
 */
#ifndef KERF_TARGETS_CBLAS_ROUTINES_H
#define KERF_TARGETS_CBLAS_ROUTINES_H

#include "kerf/target.h"

typedef enum {
    CBLAS_CHOICE, /* an enum */
    CBLAS_SIZE,
    CBLAS_SCALAR, /* by value if the dtype is real, and by address if it is complex */
    CBLAS_REAL,   /* a real scalar, whatever the dtype; 0 if the word has no name */
    CBLAS_MATRIX, /* an address and a leading dimension */
    CBLAS_VECTOR, /* an address and an increment */
    CBLAS_ADDRESS
} cblas_word_kind;

typedef struct {
    const char *name;
    int value;
} cblas_enumerator;

typedef struct {
    cblas_word_kind kind;
    const char *name;   /* of the op's parameter or tensor */
    const char *detail; /* a tensor's layouts, or the name of a scalar's imaginary part */
    const cblas_enumerator *enumerators; /* in the order of the op's choices */
} cblas_word;

typedef enum {
    CBLAS_RETURNS_NOTHING,
    CBLAS_RETURNS_REAL,
    CBLAS_RETURNS_DOUBLE, /* for operands of f32 */
    CBLAS_RETURNS_INDEX
} cblas_result;

enum { CBLAS_DTYPES = 4, CBLAS_MOST_WORDS = 11 };

typedef struct {
    const char *op;
    const char *names[CBLAS_DTYPES];               /* for cblas_dtypes, without "cblas_"; or NULL */
    const cblas_word *words[CBLAS_MOST_WORDS + 1]; /* ends with NULL */
    cblas_result result;
    const char *takes;      /* what the name says of the op's parameters */
    kerf_dtype accumulator; /* where it is wider than the dtype */
} cblas_routine;

extern const kerf_dtype cblas_dtypes[CBLAS_DTYPES];
extern const cblas_routine cblas_routines[]; /* ends with a zeroed entry */

#endif
