/* A sum over any axes: each input row is added to an output row, or reduced into one element. */
#include "targets/simd/vector.h"

static float reduce_row(const float *row, int64_t length)
{
    enum { ACCUMULATORS = 4, BLOCK = ACCUMULATORS * LANES };
    floats sums[ACCUMULATORS] = {{0}};
    int64_t i = 0;
    for (; i + BLOCK <= length; i += BLOCK)
        for (int64_t v = 0; v < ACCUMULATORS; v++)
            sums[v] += load(row + i + v * LANES, LANES);
    for (; i < length; i += LANES)
        sums[0] += load(row + i, length - i);
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static void add_row(float *out, const float *row, int64_t length)
{
    for (int64_t i = 0; i < length; i += LANES)
        store(out + i, load(out + i, length - i) + load(row + i, length - i), length - i);
}

kerf_status FOR_ISA(sum)(const kerf_call *call)
{
    if (!simd_sum_is_valid(call))
        return KERF_INVALID;
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const int64_t *keep = kerf_ints(call, "keep");
    const int last = input->rank - 1;
    kerf_tensor output = *kerf_tensor_of(call, "output");
    memset(output.data, 0, (size_t)kerf_elements(&output) * sizeof(float));
    for (int axis = 0; axis <= last; axis++)
        output.strides[axis] *= keep[axis];
    int64_t index[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(input) > 0; more;
         more = kerf_next_index(index, input->shape, last)) {
        const float *row = (const float *)input->data + kerf_offset(input, index);
        float *out = (float *)output.data + kerf_offset(&output, index);
        if (keep[last])
            add_row(out, row, input->shape[last]);
        else
            *out += reduce_row(row, input->shape[last]);
    }
    return KERF_OK;
}
