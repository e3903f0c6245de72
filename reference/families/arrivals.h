/* What the ops that scatter share: the elements of a source that indices send to one element of the
 * output, and what becomes of them there. The index tensors start at the op's second tensor. */
#ifndef KERF_REFERENCE_ARRIVALS_H
#define KERF_REFERENCE_ARRIVALS_H

#include "reference/families/movement.h"

enum { KERF_MAX_INDICES = 3 };

/* A search along one line of the source, and the same number of indices. */
typedef struct kerf_arrivals {
    int64_t left;
    kerf_source source;
    int64_t source_step;
    int64_t index, index_step; /* a position in each index tensor */
    int indices;               /* how many of those there are */
    /* The coordinates of the output element. An index may also be that less the axis's length. */
    int64_t wanted[KERF_MAX_INDICES], length[KERF_MAX_INDICES];
} kerf_arrivals;

/* For vectors of indices into `indices` neighbouring axes, from the op's axis on. The source has
 * one axis in their place. */
kerf_arrivals kerf_arrivals_by_vectors(const kerf_reference *reference, int source, int indices,
                                       const int64_t *index);

/* Sets `*source` to the next element that arrives. False if there is no more. */
bool kerf_next_arrival(const kerf_reference *reference, kerf_arrivals *search, kerf_source *source);

/* Whether the result is any one of the elements that arrive, or the input's if none does. */
bool kerf_holds_an_arrival(const kerf_reference *reference, kerf_arrivals search,
                           const uint64_t *const *results, const int64_t *index);

typedef enum { KERF_BY_SUM, KERF_BY_PROD, KERF_BY_MEAN, KERF_BY_AMAX, KERF_BY_AMIN } kerf_combiner;
extern const char *const kerf_combiners[];

/* The elements that arrive and the input's, combined. With `exclude_input`, the input's counts only
 * if none arrives. A mean of integers is the floor of their wrapped sum over their count. */
typedef struct kerf_combination {
    kerf_arrivals search;
    kerf_combiner by;
    bool exclude_input;
} kerf_combination;

kerf_real kerf_combined_real(const kerf_reference *reference, kerf_combination how,
                             const int64_t *index);
kerf_integer kerf_combined_integer(const kerf_reference *reference, kerf_combination how,
                                   const int64_t *index);

/* From a function that gives the combination for an element, defines `name_real` and
 * `name_integer`. */
#define KERF_COMBINATION_FORMS(name)                                                          \
    static kerf_real name##_real(const kerf_reference *reference, const int64_t *index)       \
    {                                                                                         \
        return kerf_combined_real(reference, name(reference, index), index);                  \
    }                                                                                         \
    static kerf_integer name##_integer(const kerf_reference *reference, const int64_t *index) \
    {                                                                                         \
        return kerf_combined_integer(reference, name(reference, index), index);               \
    }

/* clang-format off */
#define KERF_COMBINATION_PARAMS \
    {"reduce", KERF_CHOICE, .optional = true, .choices = kerf_combiners}, \
    KERF_FLAG_PARAM("exclude_input")
/* clang-format on */

/* input, index, src and output. */
extern const kerf_operand kerf_scatter_tensors[];

#endif
