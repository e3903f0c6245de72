/* pixel_shuffle and its inverse. Both relate a deep tensor [n, channels * factor^2, y, x] to a wide
 * one [n, channels, y * factor, x * factor], and have the same parameters. */
#include "reference/families/movement.h"

enum { BATCH, CHANNELS, SIZE, FACTOR, BLOCKS_FIRST };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    KERF_SIZE_PARAM("batch"),           KERF_SIZE_PARAM("channels"),
    {"size", KERF_SIZE, 2, .plain = 1}, {"factor", KERF_COUNT, .plain = 1, .min = 1},
    KERF_FLAG_PARAM("blocks_first"),    {0},
};

static int64_t deep_and_wide(const kerf_value *p, kerf_shape *deep, kerf_shape *wide)
{
    const int64_t factor = p[FACTOR].value;
    *deep = *wide = (kerf_shape){
        .rank = 4, .size = {p[BATCH].value, p[CHANNELS].value, p[SIZE].at[0], p[SIZE].at[1]}};
    deep->size[1] *= factor * factor;
    wide->size[2] *= factor;
    wide->size[3] *= factor;
    return 1;
}

static int64_t shuffle_shape(const kerf_args *args, kerf_shape *shapes)
{
    return deep_and_wide(args->params, &shapes[INPUT], &shapes[OUTPUT]);
}

static int64_t unshuffle_shape(const kerf_args *args, kerf_shape *shapes)
{
    return deep_and_wide(args->params, &shapes[OUTPUT], &shapes[INPUT]);
}

/* output[n, c, (y, i), (x, j)] = input[n, (c, i, j), y, x], or (i, j, c) with blocks_first */
static kerf_source shuffled(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t factor = p[FACTOR].value;
    const int64_t block = index[2] % factor * factor + index[3] % factor;
    const int64_t depth = p[BLOCKS_FIRST].value ? block * p[CHANNELS].value + index[1]
                                                : index[1] * factor * factor + block;
    const int64_t at[KERF_MAX_RANK] = {index[0], depth, index[2] / factor, index[3] / factor};
    return kerf_moved_from(reference, INPUT, at);
}

/* output[n, (c, i, j), y, x] = input[n, c, (y, i), (x, j)], likewise */
static kerf_source unshuffled(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t factor = p[FACTOR].value;
    const bool blocks_first = p[BLOCKS_FIRST].value;
    const int64_t inner = blocks_first ? p[CHANNELS].value : factor * factor;
    const int64_t block = blocks_first ? index[1] / inner : index[1] % inner;
    const int64_t channel = blocks_first ? index[1] % inner : index[1] / inner;
    const int64_t at[KERF_MAX_RANK] = {index[0], channel, index[2] * factor + block / factor,
                                       index[3] * factor + block % factor};
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_pixel_shuffle = {
    .name = "pixel_shuffle",
    .formula = "output = input with channels moved into square blocks of pixels",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shuffle_shape,
    .copy = shuffled,
};

const kerf_op kerf_op_pixel_unshuffle = {
    .name = "pixel_unshuffle",
    .formula = "output = input with square blocks of pixels moved into channels",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = unshuffle_shape,
    .copy = unshuffled,
};
