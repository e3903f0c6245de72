#include "reference/families/block_formats.h"

#include "reference/families/microscaling.h"

/* --- Fields ---------------------------------------------------------------------------------- */

/* `width` bits, from bit `first` of a little-endian number on. */
static int64_t bits_at(const uint64_t *bytes, int64_t first, int64_t width)
{
    uint64_t word = 0;
    for (int64_t byte = (first + width - 1) / 8; byte >= first / 8; byte--)
        word = word << 8 | bytes[byte];
    return (int64_t)(word >> first % 8) & ((INT64_C(1) << width) - 1);
}

/* Field j, where each `run` bytes hold `run` fields in their lowest bits, then as many in the next
 * bits, and so on. */
static int64_t field(const uint64_t *bytes, int64_t j, int64_t width, int64_t run)
{
    const int64_t in_a_byte = 8 / width;
    return bits_at(&bytes[j / (run * in_a_byte) * run + j % run], j / run % in_a_byte * width,
                   width);
}

static int64_t signed_at(const uint64_t *bytes, int64_t j)
{
    return (int64_t)(bytes[j] ^ 0x80) - 0x80;
}

double kerf_half_at(const uint64_t *bytes)
{
    return (double)kerf_decode(KERF_F16, (uint64_t)bits_at(bytes, 0, 16));
}

static kerf_block_value scaled(const uint64_t *scale, int64_t code)
{
    return (kerf_block_value){kerf_half_at(scale), (double)code, 0};
}

/* Of a code that is stored without a sign. A product may subtract the zero last. */
static kerf_block_value centred(const uint64_t *scale, int64_t part, int64_t code, int64_t zero)
{
    kerf_block_value value = scaled(scale, part * code);
    value.offset = value.scale * (double)(-part * zero);
    return value;
}

/* The offset's scale follows the code's. */
static kerf_block_value shifted(const uint64_t *scales, int64_t code, int64_t offset)
{
    return (kerf_block_value){kerf_half_at(scales), (double)code,
                              kerf_half_at(scales + 2) * (double)offset};
}

/* --- One scale for a block ------------------------------------------------------------------- */

static kerf_block_value q1_0(const uint64_t *b, int64_t j)
{
    return centred(b, 1, 2 * field(b + 2, j, 1, 1), 1);
}

static kerf_block_value q2_0(const uint64_t *b, int64_t j)
{
    return centred(b, 1, field(b + 2, j, 2, 1), 1);
}

static kerf_block_value q4_0(const uint64_t *b, int64_t j)
{
    return centred(b, 1, field(b + 2, j, 4, 16), 8);
}

static kerf_block_value q4_1(const uint64_t *b, int64_t j)
{
    return shifted(b, field(b + 4, j, 4, 16), 1);
}

static kerf_block_value q5_0(const uint64_t *b, int64_t j)
{
    return centred(b, 1, field(b + 6, j, 4, 16) + 16 * field(b + 2, j, 1, 1), 16);
}

static kerf_block_value q5_1(const uint64_t *b, int64_t j)
{
    return shifted(b, field(b + 8, j, 4, 16) + 16 * field(b + 4, j, 1, 1), 1);
}

static kerf_block_value q8_0(const uint64_t *b, int64_t j)
{
    return scaled(b, signed_at(b + 2, j));
}

static kerf_block_value q8_1(const uint64_t *b, int64_t j)
{
    return scaled(b, signed_at(b + 4, j));
}

static kerf_block_value q8_k(const uint64_t *b, int64_t j)
{
    return (kerf_block_value){(double)kerf_decode(KERF_F32, (uint64_t)bits_at(b, 0, 32)),
                              (double)signed_at(b + 4, j), 0};
}

/* A byte is a fraction of 256, whose digits in base 3 are codes. Runs of 32, 16 and 4 bytes hold
 * 160, 80 and 16 of them. */
static kerf_block_value tq1_0(const uint64_t *b, int64_t j)
{
    static const uint64_t powers[] = {1, 3, 9, 27, 81};
    const int64_t first = j < 160 ? 0 : j < 240 ? 160 : 240;
    const int64_t run = j < 160 ? 32 : j < 240 ? 16 : 4;
    const uint64_t fraction = b[first / 5 + (j - first) % run] * powers[(j - first) / run] % 256;
    return centred(b + 52, 1, (int64_t)(3 * fraction / 256), 1);
}

static kerf_block_value tq2_0(const uint64_t *b, int64_t j)
{
    return centred(b + 64, 1, field(b, j, 2, 32), 1);
}

static kerf_block_value mxfp4(const uint64_t *b, int64_t j)
{
    return (kerf_block_value){kerf_mx_scale(KERF_MXFP4, b[0]),
                              kerf_mx_element(KERF_MXFP4, (uint64_t)field(b + 1, j, 4, 16)), 0};
}

/* --- A further scale for each 16 or 32 values ------------------------------------------------ */

static kerf_block_value nvfp4(const uint64_t *b, int64_t j)
{
    return (kerf_block_value){kerf_mx_scale(KERF_NVFP4, b[j / 16]),
                              kerf_mx_element(KERF_NVFP4, (uint64_t)field(b + 4, j, 4, 8)), 0};
}

static kerf_block_value q2_k(const uint64_t *b, int64_t j)
{
    return shifted(b + 80, bits_at(&b[j / 16], 0, 4) * field(b + 16, j, 2, 32),
                   -bits_at(&b[j / 16], 4, 4));
}

static kerf_block_value q3_k(const uint64_t *b, int64_t j)
{
    const int64_t part = field(b + 96, j / 16, 4, 8) + 16 * field(b + 104, j / 16, 2, 4) - 32;
    return centred(b + 108, part, field(b + 32, j, 2, 32) + 4 * field(b, j, 1, 32), 4);
}

/* Twelve bytes hold eight scales and eight minima of six bits. The last four of each have their top
 * bits in the bytes of the first four. */
static int64_t six_bits(const uint64_t *b, int64_t part, bool minimum)
{
    const uint64_t *own = &b[4 * (int64_t)minimum + part % 4];
    return part < 4 ? bits_at(own, 0, 6)
                    : bits_at(&b[4 + part], 4 * (int64_t)minimum, 4) + 16 * bits_at(own, 6, 2);
}

static kerf_block_value with_six_bits(const uint64_t *b, int64_t j, int64_t code)
{
    return shifted(b, six_bits(b + 4, j / 32, false) * code, -six_bits(b + 4, j / 32, true));
}

static kerf_block_value q4_k(const uint64_t *b, int64_t j)
{
    return with_six_bits(b, j, field(b + 16, j, 4, 32));
}

static kerf_block_value q5_k(const uint64_t *b, int64_t j)
{
    return with_six_bits(b, j, field(b + 48, j, 4, 32) + 16 * field(b + 16, j, 1, 32));
}

static kerf_block_value q6_k(const uint64_t *b, int64_t j)
{
    return centred(b + 208, signed_at(b + 192, j / 16),
                   field(b, j, 4, 64) + 16 * field(b + 128, j, 2, 32), 32);
}

/* --- Unevenly spaced codes ------------------------------------------------------------------- */

static const int64_t levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                 1,    13,   25,  38,  53,  69,  89,  113};

static kerf_block_value iq4_nl(const uint64_t *b, int64_t j)
{
    return scaled(b, levels[field(b + 2, j, 4, 16)]);
}

static kerf_block_value iq4_xs(const uint64_t *b, int64_t j)
{
    const int64_t part = field(b + 4, j / 32, 4, 1) + 16 * field(b + 2, j / 32, 2, 1) - 32;
    return scaled(b, part * levels[field(b + 8, j, 4, 16)]);
}

/* --- Code books ------------------------------------------------------------------------------ */

#define BOOK(name, entries, width, high_byte)         \
    static int8_t name##_values[(entries) * (width)]; \
    static kerf_code_book name##_book = {entries, width, high_byte, .values = name##_values}

BOOK(iq1, 2048, 8, 34);
BOOK(iq2_xxs, 256, 8, 3);
BOOK(iq2_xs, 512, 8, 3);
BOOK(iq2_s, 1024, 8, 66);
BOOK(iq3_xxs, 256, 4, 3);
BOOK(iq3_s, 512, 4, 66);

/* Value j, of an entry whose part of the block has the scale (2 * part + 1) * unit. */
static kerf_block_value looked_up(const uint64_t *scale, const kerf_code_book *book, int64_t entry,
                                  int64_t j, int64_t part, double unit)
{
    const int8_t code = book->values[entry * book->width + j % book->width];
    return (kerf_block_value){kerf_half_at(scale), (double)((2 * part + 1) * code) * unit, 0};
}

static double sign_of(int64_t bit)
{
    return bit ? -1 : 1;
}

/* Seven bits give the signs of eight values, of which an even number are negative. */
static double even_sign(int64_t bits, int64_t j)
{
    return sign_of(j % 8 < 7 ? bits >> j % 8 & 1 : __builtin_parityll((uint64_t)bits));
}

/* Four bytes for each 32 values hold four times seven signs, and then a scale. */
static kerf_block_value xxs(const uint64_t *b, const kerf_code_book *book, uint64_t entry,
                            int64_t j, const uint64_t *word, double unit)
{
    return looked_up(b, book, (int64_t)entry, j, bits_at(word, 28, 4),
                     even_sign(bits_at(word, j / 8 % 4 * 7, 7), j) * unit);
}

static kerf_block_value iq2_xxs(const uint64_t *b, int64_t j)
{
    const uint64_t *part = &b[2 + j / 32 * 8];
    return xxs(b, &iq2_xxs_book, part[j / 8 % 4], j, part + 4, 1.0 / 8);
}

static kerf_block_value iq3_xxs(const uint64_t *b, int64_t j)
{
    return xxs(b, &iq3_xxs_book, b[2 + j / 4], j, &b[66 + j / 32 * 4], 1.0 / 4);
}

static kerf_block_value iq2_xs(const uint64_t *b, int64_t j)
{
    const uint64_t *word = &b[2 + j / 8 * 2];
    return looked_up(b, &iq2_xs_book, bits_at(word, 0, 9), j, field(b + 66, j / 16, 4, 1),
                     even_sign(bits_at(word, 9, 7), j) / 8);
}

static kerf_block_value iq2_s(const uint64_t *b, int64_t j)
{
    const int64_t entry = (int64_t)b[2 + j / 8] + 256 * field(b + 66, j / 8, 2, 1);
    return looked_up(b, &iq2_s_book, entry, j, field(b + 74, j / 16, 4, 1),
                     sign_of(field(b + 34, j, 1, 1)) / 8);
}

static kerf_block_value iq3_s(const uint64_t *b, int64_t j)
{
    const int64_t entry = (int64_t)b[2 + j / 4] + 256 * field(b + 66, j / 4, 1, 1);
    return looked_up(b, &iq3_s_book, entry, j, field(b + 106, j / 32, 4, 1),
                     sign_of(field(b + 74, j, 1, 1)));
}

/* The codes are -1, 0 and 1, all moved up or down by an eighth. */
static kerf_block_value iq1(const uint64_t *scale, int64_t entry, int64_t j, int64_t part,
                            int64_t down)
{
    kerf_block_value value = looked_up(scale, &iq1_book, entry, j, part, 1);
    value.offset = value.scale * (double)(2 * part + 1) * sign_of(down) / 8;
    return value;
}

static kerf_block_value iq1_s(const uint64_t *b, int64_t j)
{
    const uint64_t *word = &b[34 + j / 32 * 2];
    const int64_t entry = (int64_t)b[2 + j / 8] + 256 * bits_at(word, j / 8 % 4 * 3, 3);
    return iq1(b, entry, j, bits_at(word, 12, 3), bits_at(word, 15, 1));
}

/* Each of four 16-bit words has four parts' scales, and then a quarter of the block's. */
static kerf_block_value iq1_m(const uint64_t *b, int64_t j)
{
    const uint64_t scale[] = {b[49] >> 4 | (b[51] & 0xf0), b[53] >> 4 | (b[55] & 0xf0)};
    const int64_t high = field(b + 32, j / 8, 4, 1);
    return iq1(scale, (int64_t)b[j / 8] + 256 * (high % 8), j,
               bits_at(&b[48 + j / 64 * 2], j / 16 % 4 * 3, 3), high / 8);
}

/* --- The formats ----------------------------------------------------------------------------- */

const kerf_block_format kerf_q8_0 = {32, 34, q8_0};
const kerf_block_format kerf_q8_1 = {32, 36, q8_1};
const kerf_block_format kerf_q8_k = {256, 292, q8_k};

/* Saved cases depend on the order. */
/* clang-format off */
#define FORMATS(X) \
    X("q4_0",     32,  18, q4_0,      0, &kerf_q8_0) \
    X("q4_1",     32,  20, q4_1,      0, &kerf_q8_1) \
    X("q5_0",     32,  22, q5_0,      0, &kerf_q8_0) \
    X("q5_1",     32,  24, q5_1,      0, &kerf_q8_1) \
    X("q8_0",     32,  34, q8_0,      0, &kerf_q8_0) \
    X("q1_0",    128,  18, q1_0,      0, &kerf_q8_0) \
    X("q2_0",     64,  18, q2_0,      0, &kerf_q8_0) \
    X("q2_K",    256,  84, q2_k,     80, &kerf_q8_k) \
    X("q3_K",    256, 110, q3_k,    108, &kerf_q8_k) \
    X("q4_K",    256, 144, q4_k,      0, &kerf_q8_k) \
    X("q5_K",    256, 176, q5_k,      0, &kerf_q8_k) \
    X("q6_K",    256, 210, q6_k,    208, &kerf_q8_k) \
    X("tq1_0",   256,  54, tq1_0,    52, &kerf_q8_k) \
    X("tq2_0",   256,  66, tq2_0,    64, &kerf_q8_k) \
    X("mxfp4",    32,  17, mxfp4,     0, &kerf_q8_0) \
    X("nvfp4",    64,  36, nvfp4,     0, &kerf_q8_0) \
    X("iq4_nl",   32,  18, iq4_nl,    0, &kerf_q8_0) \
    X("iq4_xs",  256, 136, iq4_xs,    0, &kerf_q8_k) \
    X("iq1_s",   256,  50, iq1_s,     0, &kerf_q8_k, &iq1_book) \
    X("iq1_m",   256,  56, iq1_m,    54, &kerf_q8_k, &iq1_book) \
    X("iq2_xxs", 256,  66, iq2_xxs,   0, &kerf_q8_k, &iq2_xxs_book) \
    X("iq2_xs",  256,  74, iq2_xs,    0, &kerf_q8_k, &iq2_xs_book) \
    X("iq2_s",   256,  82, iq2_s,     0, &kerf_q8_k, &iq2_s_book) \
    X("iq3_xxs", 256,  98, iq3_xxs,   0, &kerf_q8_k, &iq3_xxs_book) \
    X("iq3_s",   256, 110, iq3_s,     0, &kerf_q8_k, &iq3_s_book)
/* clang-format on */

#define NAME(name, ...) name,
#define ENTRY(name, ...) {__VA_ARGS__},

const char *const kerf_block_format_names[] = {FORMATS(NAME) NULL};

const kerf_block_format *kerf_block_format_at(int64_t choice)
{
    static const kerf_block_format formats[] = {FORMATS(ENTRY)};
    return &formats[choice];
}

/* --- Valid blocks ---------------------------------------------------------------------------- */

enum { TOP_EXPONENT_BIT = 0x40 }; /* in the last byte of a floating number */

static void store(uint64_t *bytes, int count, uint64_t bits)
{
    for (int i = 0; i < count; i++)
        bytes[i] = bits >> 8 * i & 0xff;
}

static void constrain_scales(const kerf_block_format *format, bool factor, uint64_t *b)
{
    if (format->decode == mxfp4) {
        b[0] = factor || b[0] == 0xff ? kerf_moderate_e8m0(b[0]) : b[0];
    } else if (format->decode == nvfp4) {
        for (int i = 0; i < 4; i++)
            b[i] = (b[i] & 0x7f) == 0x7f ? 0x7f ^ TOP_EXPONENT_BIT : b[i] & 0x7f;
    } else if (format->decode == q8_k) {
        const double size = fabs(q8_k(b, 0).scale);
        if (size != 0 && !(size >= 0x1p-30 && size < 0x1p30))
            b[3] = (b[3] & 0x80) | 0x3f;
    } else {
        if (!isfinite(format->decode(b, 0).scale))
            b[format->scale_byte + 1] ^= TOP_EXPONENT_BIT;
        if (!isfinite(format->decode == q8_1 ? kerf_half_at(b + 2) : format->decode(b, 0).offset))
            b[format->scale_byte + 3] ^= TOP_EXPONENT_BIT;
    }
}

/* No quantizer gives -128, and vector code negates codes. */
static void constrain_codes(const kerf_block_format *format, uint64_t *b)
{
    uint64_t *codes = b + (format->decode == q8_0 ? 2 : 4);
    for (int64_t j = 0; j < format->values; j++)
        codes[j] += codes[j] == 0x80;
    for (int64_t first = 0; format->decode == q8_k && first < format->values; first += 16) {
        int64_t sum = 0;
        for (int64_t j = first; j < first + 16; j++)
            sum += signed_at(codes, j);
        store(&codes[format->values + first / 8], 2, (uint64_t)sum);
    }
}

void kerf_constrain_blocks(const kerf_block_format *format, const kerf_tensor *tensor, bool factor,
                           uint64_t *bytes)
{
    const int64_t count = kerf_elements(tensor);
    for (int64_t first = 0; first + format->bytes <= count; first += format->bytes) {
        constrain_scales(format, factor, &bytes[first]);
        if (factor && format->bytes > format->values)
            constrain_codes(format, &bytes[first]);
    }
}
