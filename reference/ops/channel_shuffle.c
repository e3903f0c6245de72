#include "reference/families/movement.h"

enum { BATCH, GROUPS, GROUP_CHANNELS, SIZE };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    KERF_SIZE_PARAM("batch"),
    {"groups", KERF_SIZE, .plain = 1, .min = 1},
    {"group_channels", KERF_SIZE, .plain = 1, .min = 1},
    {"size", KERF_SIZE, 2, .plain = 1},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t channels = p[GROUPS].value * p[GROUP_CHANNELS].value;
    shapes[INPUT] = shapes[OUTPUT] =
        (kerf_shape){.rank = 4, .size = {p[BATCH].value, channels, p[SIZE].at[0], p[SIZE].at[1]}};
    return 1;
}

/* output[n, (c, group), y, x] = input[n, (group, c), y, x] */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t groups = p[GROUPS].value;
    const int64_t channel = index[1] % groups * p[GROUP_CHANNELS].value + index[1] / groups;
    const int64_t at[KERF_MAX_RANK] = {index[0], channel, index[2], index[3]};
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_channel_shuffle = {
    .name = "channel_shuffle",
    .formula = "output = input with the channels of its groups interleaved",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .copy = element,
};
