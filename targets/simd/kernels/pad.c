/* Padding, one output row at a time: each is a constant, or an input row between two borders. */
#include "targets/simd/vector.h"

typedef enum { CONSTANT, REFLECT, REPLICATE, CIRCULAR } pad_mode;

static void fill(float *to, floats value, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store(to + i, value, count - i);
}

static void copy(float *to, const float *from, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store(to + i, load(from + i, count - i), count - i);
}

/* to[i] = from[-i] */
static void copy_backwards(float *to, const float *from, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = from[-i];
}

static void pad_row(pad_mode mode, floats value, const float *row, int64_t length, int64_t before,
                    int64_t after, float *out)
{
    float *tail = out + before + length;
    copy(out + before, row, length);
    if (mode == CONSTANT || length == 0) {
        fill(out, value, before);
        fill(tail, value, after);
    } else if (mode == REPLICATE) {
        fill(out, splat(row[0]), before);
        fill(tail, splat(row[length - 1]), after);
    } else if (mode == CIRCULAR) {
        copy(out, row + length - before, before);
        copy(tail, row, after);
    } else {
        copy_backwards(out, row + before, before);
        copy_backwards(tail, row + length - 2, after);
    }
}

static int64_t fold(pad_mode mode, int64_t i, int64_t length)
{
    if (mode == REPLICATE)
        return kerf_clamp(i, 0, length - 1);
    if (mode == CIRCULAR)
        return (i + length) % length;
    const int64_t mirrored = i < 0 ? -i : i;
    return mode == REFLECT ? kerf_min(mirrored, 2 * length - 2 - mirrored) : i;
}

kerf_status FOR_ISA(pad)(const kerf_call *call)
{
    if (!simd_pad_is_valid(call))
        return KERF_INVALID;
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const int64_t *before = kerf_ints(call, "before");
    const floats value = splat(*(const float *)kerf_data(call, "value"));
    const pad_mode mode = kerf_is(call, "mode", "constant")    ? CONSTANT
                          : kerf_is(call, "mode", "reflect")   ? REFLECT
                          : kerf_is(call, "mode", "replicate") ? REPLICATE
                                                               : CIRCULAR;
    const int last = output->rank - 1;
    int64_t index[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(output) > 0; more;
         more = kerf_next_index(index, output->shape, last)) {
        int64_t source[KERF_MAX_RANK] = {0};
        bool inside = true;
        for (int axis = 0; axis < last; axis++) {
            source[axis] = fold(mode, index[axis] - before[axis], input->shape[axis]);
            inside &= source[axis] >= 0 && source[axis] < input->shape[axis];
        }
        float *out = (float *)output->data + kerf_offset(output, index);
        if (inside)
            pad_row(mode, value, (const float *)input->data + kerf_offset(input, source),
                    input->shape[last], before[last], kerf_ints(call, "after")[last], out);
        else
            fill(out, value, output->shape[last]);
    }
    return KERF_OK;
}
