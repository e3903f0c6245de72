/* Conversions between f32 and each of f16, bf16 and i32. */
#include "targets/simd/vector.h"

typedef uint16_t shorts __attribute__((vector_size(sizeof(halves))));

/* To nearest, ties to even. A NaN would carry into the exponent, so it is made quiet instead. */
static halves to_bf16(floats x)
{
    const words bits = (words)x;
    const words rounded = bits + 0x7fff + (bits >> 16 & 1);
    const ints is_nan = (bits & 0x7fffffff) > 0x7f800000;
    const words result = (words)select_lanes(is_nan, (floats)(bits | 0x400000), (floats)rounded);
    return (halves) __builtin_convertvector(result >> 16, shorts);
}

static floats load_as_floats(const kerf_tensor *tensor, int64_t i, int64_t left)
{
    if (tensor->dtype == KERF_F32 || tensor->dtype == KERF_I32) {
        const floats x = load((const float *)tensor->data + i, left);
        return tensor->dtype == KERF_F32 ? x : __builtin_convertvector((ints)x, floats);
    }
    const halves x = load_halves((const uint16_t *)tensor->data + i, left);
    if (tensor->dtype == KERF_F16)
        return from_f16(x);
    return (floats)(__builtin_convertvector((shorts)x, words) << 16);
}

static void store_converted(const kerf_tensor *tensor, int64_t i, floats x, int64_t left)
{
    if (tensor->dtype == KERF_F32)
        store((float *)tensor->data + i, x, left);
    else if (tensor->dtype == KERF_I32)
        store((float *)tensor->data + i, to_i32_bits(x), left);
    else if (tensor->dtype == KERF_BF16)
        store_halves((uint16_t *)tensor->data + i, to_bf16(x), left);
    else
        store_halves((uint16_t *)tensor->data + i, to_f16(x), left);
}

kerf_status FOR_ISA(cast)(const kerf_call *call)
{
    if (!simd_shapes_agree(call))
        return KERF_INVALID;
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    for (int64_t i = 0, count = kerf_elements(input); i < count; i += LANES)
        store_converted(output, i, load_as_floats(input, i, count - i), count - i);
    return KERF_OK;
}
