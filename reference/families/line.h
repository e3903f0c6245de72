/* A line is the set of a tensor's elements that one reduction, scan or sort runs over. */
#ifndef KERF_REFERENCE_LINE_H
#define KERF_REFERENCE_LINE_H

#include "reference/families/common.h"

typedef struct kerf_line {
    int64_t origin, length; /* no two lines of a tensor have the same origin */
    int rank;
    int64_t extent[KERF_MAX_RANK], stride[KERF_MAX_RANK]; /* innermost first */
} kerf_line;

/* The row-major position in the tensor of the line's element `i`. */
static inline int64_t kerf_line_at(const kerf_line *line, int64_t i)
{
    int64_t position = line->origin;
    int axis = 0;
    for (; axis < line->rank - 1; axis++) {
        position += i % line->extent[axis] * line->stride[axis];
        i /= line->extent[axis];
    }
    return position + i * line->stride[axis];
}

/* a * b for sizes and costs: INT32_MAX stands for anything larger. */
int64_t kerf_capped_product(int64_t a, int64_t b);

/* Ops over any axes. Those that are not kept are reduced, and have size 1 in the output. */
/* clang-format off */
#define KERF_KEEP_PARAM \
    {"keep", KERF_CHOICE, KERF_EACH_AXIS, .optional = true, .choices = kerf_flag}
#define KERF_NONEMPTY_SHAPE_PARAM {"shape", KERF_SIZE, KERF_EACH_AXIS, .plain = 1, .min = 1}
/* clang-format on */
extern const kerf_param kerf_reduction_params[]; /* rank, shape, keep */
int64_t kerf_reduction_shape(const kerf_args *args, kerf_shape *shapes);
kerf_line kerf_reduced_line(const kerf_reference *reference, const int64_t *index);

/* Ops along one axis, which counts from the end: -1 is the last. */
/* clang-format off */
#define KERF_LINE_AXIS_PARAM \
    {"axis", KERF_COUNT, .plain = -1, .optional = true, .range = kerf_line_axis_range}
/* clang-format on */
extern const kerf_param kerf_line_params[]; /* rank, shape, axis */
kerf_range kerf_line_axis_range(const kerf_args *args, int axis);
int kerf_line_axis(const kerf_args *args); /* from the start */
kerf_line kerf_axis_line(const kerf_reference *reference, int tensor, const int64_t *index);

/* kerf_remember for a struct, whose size is the same for all keys of one sign. When kerf_recall
 * returns false, `data` is untouched, and the caller must compute it and kerf_keep it. */
bool kerf_recall(const kerf_reference *reference, int64_t key, void *data, size_t size);
void kerf_keep(const kerf_reference *reference, int64_t key, const void *data, size_t size);

/* Whether an input is zero, or one that the kernel may flush to zero. */
static inline bool kerf_reads_as_zero(const kerf_reference *reference, long double x)
{
    return x == 0 || (reference->arithmetic.contract.flush_to_zero &&
                      kerf_format_of(reference->args.dtype)->floating &&
                      fabsl(x) < reference->arithmetic.min_normal);
}

/* Whether a kernel may take two inputs as equal. All NaNs are equal here, as are both zeros. */
static inline bool kerf_may_tie(const kerf_reference *reference, long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b)) ||
           (kerf_reads_as_zero(reference, a) && kerf_reads_as_zero(reference, b));
}

/* Makes the scalars of a floating tensor all negative or all positive, for a `constrain`. */
void kerf_force_sign(const kerf_tensor *tensor, bool negative, uint64_t *bits);

#endif
