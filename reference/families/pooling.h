/* What the poolings share beyond their windows: the set of inputs behind one output, its maximum,
 * and the adaptive geometry. The pooled tensor is an op's first. */
#ifndef KERF_REFERENCE_POOLING_H
#define KERF_REFERENCE_POOLING_H

#include "reference/families/window.h"

/* Evenly spaced elements of one plane. Along each axis they are first + i * step for i < count. */
typedef struct {
    int axes;
    const int64_t *size; /* of the plane */
    int64_t origin;      /* the position of the plane's first element in its tensor */
    int64_t elements;
    int64_t first[KERF_MAX_WINDOW_AXES], step[KERF_MAX_WINDOW_AXES], count[KERF_MAX_WINDOW_AXES];
} kerf_pool;

/* The elements of `covered` under the window at `index`, which leaves out the padding. */
kerf_pool kerf_window_pool(const kerf_args *args, int covered, const int64_t *index);

/* The position in the plane of the pool's element number `member`, counted in row-major order. */
int64_t kerf_pool_member(const kerf_pool *pool, int64_t member);
bool kerf_pool_holds(const kerf_pool *pool, int64_t position);

/* NaN if the pool has one. */
double kerf_pool_maximum(const kerf_reference *reference, const kerf_pool *pool);

/* The taps of `window` that lie on the input or its padding. */
__attribute__((pure)) int64_t kerf_padded_taps(const kerf_value *p, int axes,
                                               const int64_t *window);

/* The sizes with which no dilated window steps over the whole input, so each has an index. */
kerf_range kerf_size_of_filled_windows(const kerf_args *args, int axis);

/* Average pooling has these after KERF_POOL_PARAMS. */
enum { KERF_AVERAGE_COUNTS_PAD = KERF_POOL_MAX + 1, KERF_AVERAGE_CEIL_MODE, KERF_AVERAGE_DIVISOR };
/* clang-format off */
#define KERF_DIVISOR_PARAM {"divisor", KERF_COUNT, .optional = true} /* 0 leaves the usual one */
/* clang-format on */

/* Max pooling with indices and the backward passes have these parameters, and no clamp. */
enum { KERF_FILLED_CEIL_MODE = KERF_POOL_CHANNELS + 1 };

/* clang-format off */
#define KERF_FILLED_POOL_PARAMS(count) \
    KERF_WINDOW_PARAMS(count, kerf_window_paddings, kerf_pad_within_window, \
                       kerf_size_of_filled_windows), \
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("channels"), KERF_FLAG_PARAM("ceil_mode")
/* clang-format on */

enum { KERF_POOL_INPUT, KERF_POOL_OUTPUT, KERF_POOL_INDICES };
extern const kerf_operand kerf_indexed_pool_tensors[];

/* Whether the result at `index` is the pool's maximum, or the position of one of its maxima. */
bool kerf_pool_accepts(const kerf_reference *reference, const kerf_pool *pool,
                       const uint64_t *const *results, const int64_t *index);

/* An op that is told its output's size starts with these parameters: adaptive pooling, resizing. */
enum {
    KERF_RESIZED_BATCH,
    KERF_RESIZED_CHANNELS,
    KERF_RESIZED_FROM,
    KERF_RESIZED_TO,
    KERF_RESIZED_END
};

/* clang-format off */
#define KERF_RESIZED_PARAMS(count) \
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("channels"), \
    {"size", KERF_SIZE, (count), .plain = 1, .min = 1}, \
    {"output_size", KERF_SIZE, (count), .plain = 1, .min = 1}
/* clang-format on */

/* Sets the first two shapes. Returns about the number of elements in an adaptive pool. */
int64_t kerf_resized_shape(const kerf_args *args, kerf_shape *shapes);

/* The same for grad_output and grad_input. Returns about the number of outputs for one input. */
int64_t kerf_resized_gradient_shape(const kerf_args *args, kerf_shape *shapes);
extern const kerf_operand kerf_pool_gradient_tensors[];

/* Part i of m holds those of n inputs from floor(i n / m) up to, but without, ceil((i + 1) n / m).
 * Returns how many they are. */
int64_t kerf_adaptive_part(int64_t i, int64_t n, int64_t m, int64_t *first);

/* The elements of `covered` behind the output at `index`. */
kerf_pool kerf_adaptive_pool(const kerf_args *args, int covered, const int64_t *index);

/* The elements of `pooled`, which has the output's shape, whose pools hold the input at `index`. */
kerf_pool kerf_adaptive_pools_over(const kerf_args *args, int pooled, const int64_t *index);

#endif
