#include "kerf/dtype.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const kerf_format formats[KERF_DTYPE_END] = {
    [KERF_NO_DTYPE] = {"none", 1, 1, KERF_NO_DTYPE, false, false, 0, 0, 0, 0},
    [KERF_F64] = {"f64", 8, 1, KERF_F64, true, true, 53, -1022, -DBL_MAX, DBL_MAX},
    [KERF_F32] = {"f32", 4, 1, KERF_F32, true, true, 24, -126, -FLT_MAX, FLT_MAX},
    [KERF_F16] = {"f16", 2, 1, KERF_F16, true, true, 11, -14, -65504, 65504},
    [KERF_BF16] = {"bf16", 2, 1, KERF_BF16, true, true, 8, -126, -0x1.fep127, 0x1.fep127},
    [KERF_F8E4M3FN] = {"f8e4m3fn", 1, 1, KERF_F8E4M3FN, true, false, 4, -6, -448, 448},
    [KERF_F8E5M2] = {"f8e5m2", 1, 1, KERF_F8E5M2, true, true, 3, -14, -57344, 57344},
    [KERF_I64] = {"i64", 8, 1, KERF_I64, false, false, 63, 0, INT64_MIN, INT64_MAX},
    [KERF_I32] = {"i32", 4, 1, KERF_I32, false, false, 31, 0, INT32_MIN, INT32_MAX},
    [KERF_I16] = {"i16", 2, 1, KERF_I16, false, false, 15, 0, INT16_MIN, INT16_MAX},
    [KERF_I8] = {"i8", 1, 1, KERF_I8, false, false, 7, 0, INT8_MIN, INT8_MAX},
    [KERF_U8] = {"u8", 1, 1, KERF_U8, false, false, 8, 0, 0, UINT8_MAX},
    [KERF_BOOL] = {"bool", 1, 1, KERF_BOOL, false, false, 1, 0, 0, 1},
    [KERF_C64] = {"c64", 8, 2, KERF_F32, true, true, 24, -126, -FLT_MAX, FLT_MAX},
    [KERF_C128] = {"c128", 16, 2, KERF_F64, true, true, 53, -1022, -DBL_MAX, DBL_MAX},
    [KERF_U16] = {"u16", 2, 1, KERF_U16, false, false, 16, 0, 0, UINT16_MAX},
    [KERF_U32] = {"u32", 4, 1, KERF_U32, false, false, 32, 0, 0, UINT32_MAX},
};

typedef union {
    uint64_t bits;
    double value;
} double_bits;

typedef union {
    uint32_t bits;
    float value;
} float_bits;

const kerf_format *kerf_format_of(kerf_dtype dtype)
{
    return &formats[dtype > KERF_NO_DTYPE && dtype < KERF_DTYPE_END ? dtype : KERF_NO_DTYPE];
}

kerf_dtype kerf_dtype_named(const char *name)
{
    for (kerf_dtype dtype = KERF_F64; dtype < KERF_DTYPE_END; dtype++)
        if (strcmp(formats[dtype].name, name) == 0)
            return dtype;
    return KERF_NO_DTYPE;
}

static uint64_t sign_bit(const kerf_format *format)
{
    return UINT64_C(1) << (format->size * 8 - 1);
}

/* 2^exponent, for an exponent that a normal double has. */
static double power_of_two(int exponent)
{
    return (double_bits){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}

/* The bits of infinity, or of NaN in a format that spends the top exponent on finite values. */
static uint64_t first_special(const kerf_format *format)
{
    const uint64_t step = format->has_infinity ? UINT64_C(1) << (format->precision - 1) : 1;
    return sign_bit(format) - step;
}

static double decode_narrow(const kerf_format *format, uint64_t bits)
{
    const int fraction_bits = format->precision - 1;
    const uint64_t size = bits & (sign_bit(format) - 1);
    const uint64_t hidden = UINT64_C(1) << fraction_bits;
    const int field = (int)(size >> fraction_bits);
    double value;
    if (size >= first_special(format))
        value = format->has_infinity && size == first_special(format) ? INFINITY : NAN;
    else if (field == 0)
        value = (double)size * power_of_two(format->min_exponent - fraction_bits);
    else
        value = (double)(size % hidden + hidden) *
                power_of_two(format->min_exponent + field - 1 - fraction_bits);
    return bits & sign_bit(format) ? -value : value;
}

/* The exponent of the format's binade that holds `value`, or that of the nearest one. */
static int exponent_of(const kerf_format *format, long double value)
{
    const long double size = fabsl(value) < format->highest ? fabsl(value) : format->highest;
    int exponent = (int)((double_bits){.value = (double)size}.bits >> 52) - 1023;
    if (exponent > format->min_exponent && size < power_of_two(exponent))
        exponent--; /* it was rounded up to a power of two */
    return exponent < format->min_exponent ? format->min_exponent : exponent;
}

static uint64_t encode_narrow(const kerf_format *format, long double value)
{
    const int fraction_bits = format->precision - 1;
    const uint64_t sign = signbit(value) ? sign_bit(format) : 0;
    const uint64_t special = first_special(format);
    if (isnan(value))
        return sign | special | UINT64_C(1) << (fraction_bits - 1);
    if (fabsl(value) > 2 * format->highest)
        return sign | special;
    /* The hidden bit, and a carry out of the fraction, each add one to the exponent field. */
    const int exponent = exponent_of(format, value);
    const uint64_t steps = (uint64_t)llrintl(fabsl(value) * power_of_two(fraction_bits - exponent));
    const uint64_t size = ((uint64_t)(exponent - format->min_exponent) << fraction_bits) + steps;
    return sign | (size < special ? size : special);
}

long double kerf_decode(kerf_dtype dtype, uint64_t bits)
{
    const kerf_format *format = &formats[formats[dtype].scalar];
    if (format->scalar == KERF_F32)
        return (float_bits){.bits = (uint32_t)bits}.value;
    if (format->scalar == KERF_F64)
        return (double_bits){.bits = bits}.value;
    if (format->floating)
        return decode_narrow(format, bits);
    const uint64_t sign = format->lowest < 0 ? sign_bit(format) : 0;
    return (long double)(int64_t)((kerf_wrap(dtype, bits) ^ sign) - sign);
}

uint64_t kerf_encode(kerf_dtype dtype, long double value)
{
    const kerf_format *format = &formats[formats[dtype].scalar];
    if (format->scalar == KERF_F32)
        return (float_bits){.value = (float)value}.bits;
    if (format->scalar == KERF_F64)
        return (double_bits){.value = (double)value}.bits;
    if (format->floating)
        return encode_narrow(format, value);
    if (dtype == KERF_BOOL)
        return value != 0;
    if (isnan(value))
        return 0;
    value = value < format->lowest ? format->lowest : value;
    return kerf_wrap(dtype, (uint64_t)(int64_t)(value > format->highest ? format->highest : value));
}

long double kerf_round(kerf_dtype dtype, long double value)
{
    if (dtype == KERF_F32 || dtype == KERF_F64)
        return dtype == KERF_F32 ? (long double)(float)value : (double)value;
    const long double rounded = kerf_decode(dtype, kerf_encode(dtype, value));
    return isnan(rounded) && !isnan(value) ? copysignl(INFINITY, value) : rounded;
}

long double kerf_ulp(kerf_dtype dtype, long double value)
{
    const kerf_format *format = &formats[dtype];
    return power_of_two(exponent_of(format, value)) *
           (long double)power_of_two(1 - format->precision);
}

uint64_t kerf_wrap(kerf_dtype dtype, uint64_t value)
{
    return value & (sign_bit(&formats[formats[dtype].scalar]) * 2 - 1);
}
