/* What attention and its gradients share. Each of the `heads` of key and value serves `group`
 * neighbouring heads of query. A row is one query of one head of one sample. */
#ifndef KERF_REFERENCE_ATTENTION_H
#define KERF_REFERENCE_ATTENTION_H

#include "reference/families/exponentials.h"

enum {
    KERF_ATTENTION_BATCH,
    KERF_HEADS,
    KERF_HEAD_GROUP,
    KERF_QUERIES,
    KERF_KEYS,
    KERF_HEAD_SIZE,
    KERF_VALUE_SIZE,
    KERF_ATTENTION_SCALE,
    KERF_ATTENTION_MASK,
    KERF_CAUSAL
};

/* The masks follow these tensors, in the order of the choices of `mask` after "none". The last of
 * them is the additive one. */
enum { KERF_QUERY, KERF_KEY, KERF_VALUE };

/* clang-format off */
#define KERF_ATTENTION_PARAMS(masks) \
    {"batch", KERF_COUNT, .plain = 1}, \
    {"heads", KERF_COUNT, .plain = 1, .min = 1}, \
    {"group", KERF_COUNT, .plain = 1, .optional = true, .min = 1}, \
    KERF_SIZE_PARAM("queries"), \
    KERF_SIZE_PARAM("keys"), \
    {"head_size", KERF_SIZE, .plain = 1, .min = 1}, \
    KERF_SIZE_PARAM("value_size"), \
    {"scale", KERF_SCALAR, .optional = true, .range = kerf_attention_scale_range}, \
    {"mask", KERF_CHOICE, .optional = true, .choices = (masks)}, \
    KERF_FLAG_PARAM("causal")
/* clang-format on */

/* 0 stands for 1 / sqrt(head_size). */
kerf_range kerf_attention_scale_range(const kerf_args *args, int axis);
double kerf_attention_scale(const kerf_value *params);

/* Sets the shapes of query, key, value and the masks, and returns the output's. */
kerf_shape kerf_attention_shapes(const kerf_args *args, kerf_shape *shapes);

/* Among all rows of key and value, that of the first key which a row of query sees. */
static inline int64_t kerf_first_key(const kerf_value *params, int64_t row)
{
    const int64_t head = row / params[KERF_QUERIES].value;
    return head / params[KERF_HEAD_GROUP].value * params[KERF_KEYS].value;
}

/* The largest score of a row, and how far a kernel's own can be from it. */
kerf_real kerf_largest_score(const kerf_reference *reference, int64_t row);

/* exp(score[row, j] - largest). It is exactly 0 for a key that is hidden. */
kerf_real kerf_attention_weight(const kerf_reference *reference, int64_t row, int64_t j,
                                kerf_real largest);

/* The most that rounding a number of this size to the dtype adds, as a matrix unit needs. */
long double kerf_operand_rounding(const kerf_reference *reference, long double size);

#endif
