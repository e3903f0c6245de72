#include "reference/families/microscaling.h"

enum { E8M0_BIAS = 127, E8M0_NAN = 255 };

const char *const kerf_mx_names[] = {"mxfp4",      "mxfp6_e2m3", "mxfp6_e3m2", "mxfp8_e4m3",
                                     "mxfp8_e5m2", "mxint8",     "nvfp4",      NULL};

const kerf_mx_layout *kerf_mx_layout_of(kerf_mx_format format)
{
    static const kerf_mx_layout layouts[] = {
        [KERF_MXFP4] = {32, 4, 1, 0, 6},
        [KERF_MXFP6_E2M3] = {32, 6, 3, 0, 7.5},
        [KERF_MXFP6_E3M2] = {32, 6, 2, -2, 28},
        [KERF_MXFP8_E4M3] = {32, 8, 3, -6, 448},
        [KERF_MXFP8_E5M2] = {32, 8, 2, -14, 57344},
        [KERF_MXINT8] = {32, 8, 6, 0, 127.0 / 64},
        [KERF_NVFP4] = {16, 4, 1, 0, 6},
    };
    return &layouts[format];
}

double kerf_mx_element(kerf_mx_format format, uint64_t code)
{
    if (format == KERF_MXINT8)
        return (double)kerf_decode(KERF_I8, code) / 64;
    if (format == KERF_MXFP8_E4M3 || format == KERF_MXFP8_E5M2)
        return (double)kerf_decode(format == KERF_MXFP8_E4M3 ? KERF_F8E4M3FN : KERF_F8E5M2, code);
    /* The narrower ones have subnormals, and neither infinities nor NaN. */
    const kerf_mx_layout *layout = kerf_mx_layout_of(format);
    const uint64_t sign = UINT64_C(1) << (layout->bits - 1);
    const uint64_t hidden = UINT64_C(1) << layout->fraction_bits;
    const uint64_t field = code % sign / hidden;
    const uint64_t steps = field == 0 ? code % hidden : (hidden + code % hidden) << (field - 1);
    const double size = ldexp((double)steps, layout->min_exponent - layout->fraction_bits);
    return code & sign ? -size : size;
}

double kerf_mx_scale(kerf_mx_format format, uint64_t byte)
{
    if (format == KERF_NVFP4)
        return (double)kerf_decode(KERF_F8E4M3FN, byte);
    return byte == E8M0_NAN ? NAN : ldexp(1, (int)byte - E8M0_BIAS);
}

double kerf_mx_element_at(kerf_mx_format format, const uint64_t *bytes, int64_t i)
{
    const bool packed = kerf_mx_layout_of(format)->bits == 4;
    return kerf_mx_element(format, packed ? bytes[i / 2] >> 4 * (i % 2) & 15 : bytes[i]);
}

void kerf_mx_shapes(kerf_mx_format format, int64_t rows, int64_t blocks, kerf_shape *shapes)
{
    const kerf_mx_layout *layout = kerf_mx_layout_of(format);
    shapes[0] = (kerf_shape){2, {rows, blocks * layout->block / (layout->bits == 4 ? 2 : 1)}};
    shapes[1] = (kerf_shape){2, {rows, blocks}};
}

void kerf_mx_clear_unused(kerf_mx_format format, const kerf_tensor *tensor, bool scales,
                          uint64_t *bytes)
{
    const uint64_t of_scale = format == KERF_NVFP4 ? 0x7f : 0xff;
    const uint64_t of_code = kerf_mx_layout_of(format)->bits == 6 ? 0x3f : 0xff;
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--)
        bytes[i] &= scales ? of_scale : of_code;
}

uint64_t kerf_moderate_e8m0(uint64_t byte)
{
    enum { BINADES = 30, NEAR_ONE = 4 };
    const bool moderate = byte >= E8M0_BIAS - BINADES && byte < E8M0_BIAS + BINADES;
    return moderate ? byte : E8M0_BIAS + byte % NEAR_ONE;
}
