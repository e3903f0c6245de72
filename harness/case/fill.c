#include "harness/case/fill.h"

#include "harness/case/spikes.h"
#include "harness/case/values.h"
#include "reference/hard_arguments.h"
#include "reference/precision.h"
#include "reference/vectors.h"

#include <string.h>

/* The formats whose ties and limits are edges. A new dtype must not join within a version. */
static const kerf_dtype edge_formats[] = {KERF_F64,      KERF_F32,    KERF_F16, KERF_BF16,
                                          KERF_F8E4M3FN, KERF_F8E5M2, KERF_I64, KERF_I32,
                                          KERF_I16,      KERF_I8,     KERF_U8};

/* An edge is slow to draw. Where many values go into each result, this many are enough. */
enum { FRESH_EDGES = 64 };
/* So is a hard argument. A prime, so that each comes to every lane of a vector. */
enum { FRESH_HARD_ARGUMENTS = 1021 };

/* kerf_encode for a format of 16 bits. A double that is added to 2^52 times the format's step has
 * the count of steps in its low bits. */
static inline uint64_t encode_half(int precision, int min_exponent, double value)
{
    typedef union {
        double value;
        uint64_t bits;
    } number;
    const uint64_t bits = (number){value}.bits;
    const uint64_t infinity = 0x8000 - (UINT64_C(1) << (precision - 1));
    const int exponent = (int)kerf_clamp((int64_t)(bits >> 52 & 0x7ff) - 1023, min_exponent, 200);
    const number large = {kerf_power_of_two(exponent + 53 - precision)};
    const uint64_t size = ((uint64_t)(exponent - min_exponent) << (precision - 1)) +
                          ((number){fabs(value) + large.value}.bits - large.bits);
    return bits >> 63 << 15 | (isnan(value)      ? infinity | UINT64_C(1) << (precision - 2)
                               : size < infinity ? size
                                                 : infinity);
}

/* kerf_encode, without the call for the formats that most cases use. */
static inline uint64_t encode(kerf_dtype scalar, double value)
{
    if (scalar == KERF_F16 || scalar == KERF_BF16)
        return scalar == KERF_F16 ? encode_half(11, -14, value) : encode_half(8, -126, value);
    if ((scalar == KERF_U8 || scalar == KERF_I8) && !isnan(value)) {
        const double lowest = scalar == KERF_U8 ? 0 : INT8_MIN;
        return (uint8_t)(int)(value < lowest         ? lowest
                              : value > lowest + 255 ? lowest + 255
                                                     : value);
    }
    return kerf_encode_quickly(scalar, value);
}

/* Likewise, and without the way through a double. */
static inline uint64_t encode_small(kerf_dtype scalar, int64_t value)
{
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)(int32_t)value};
    return scalar == KERF_F32 ? narrow.bits : encode(scalar, (double)value);
}

/* Of a scalar. */
static inline uint64_t top_bit(const kerf_format *format)
{
    return UINT64_C(1) << (format->size * 8 / (size_t)format->parts - 1);
}

static inline uint64_t all_bits(const kerf_format *format)
{
    return format->scalar == KERF_BOOL ? 1 : 2 * top_bit(format) - 1;
}

static inline uint64_t any_bits(const kerf_format *format, kerf_random *random)
{
    return kerf_random_bits(random) & all_bits(format);
}

static inline uint64_t finite_bits(const kerf_format *format, kerf_random *random)
{
    const uint64_t top = top_bit(format);
    const uint64_t unfinite = !format->floating      ? 0
                              : format->has_infinity ? UINT64_C(1) << (format->precision - 1)
                                                     : 1;
    uint64_t bits;
    do
        bits = any_bits(format, random);
    while ((bits & (top - 1)) >= top - unfinite);
    return bits;
}

static long double either_sign(long double value, kerf_random *random)
{
    return kerf_one_in(random, 2) ? -value : value;
}

typedef struct {
    int64_t count;
    uint64_t sign; /* 0 if the values have theirs */
    uint64_t values[11];
} specials;

static specials make_specials(kerf_dtype dtype)
{
    const kerf_format *format = kerf_format_of(dtype);
    if (!format->floating)
        return (specials){5,
                          0,
                          {0, 1, kerf_encode(dtype, -1), kerf_encode(dtype, format->lowest),
                           kerf_encode(dtype, format->highest)}};
    const uint64_t min_normal = UINT64_C(1) << (format->precision - 1);
    const uint64_t top = top_bit(format);
    const uint64_t highest = top - 1 - (format->has_infinity ? min_normal : 1);
    const uint64_t one = (uint64_t)(1 - format->min_exponent) * min_normal;
    const uint64_t nan = (highest + 1) | min_normal / 2;
    return (specials){
        11,
        top,
        {0, 0, one, 1, min_normal - 1, min_normal, highest, highest + 1, highest + 1, nan, nan}};
}

static const specials *specials_of(kerf_dtype dtype)
{
    static specials made[KERF_DTYPE_END];
    if (made[dtype].count == 0)
        made[dtype] = make_specials(dtype);
    return &made[dtype];
}

static inline uint64_t pick_special(const specials *all, kerf_random *random)
{
    const uint64_t value = all->values[kerf_below(random, all->count)];
    return all->sign ? value | (all->sign & -(uint64_t)kerf_one_in(random, 2)) : value;
}

uint64_t kerf_special_scalar(kerf_dtype dtype, kerf_random *random)
{
    return pick_special(specials_of(dtype), random);
}

/* kerf_signed_unit, by conversions that vectors have. */
static inline double signed_unit(kerf_random *random)
{
    const uint64_t bits = kerf_random_bits(random);
    return (int32_t)(bits >> 37) * 0x1p-26 + (int32_t)(bits >> 10 & 0x7ffffff) * 0x1p-53 - 1;
}

static long double format_edge(kerf_random *random)
{
    const kerf_dtype dtype = KERF_PICK(random, edge_formats);
    const kerf_format *format = kerf_format_of(dtype);
    const uint64_t bits =
        kerf_one_in(random, 2) ? kerf_special_scalar(dtype, random) : finite_bits(format, random);
    const long double value = fabsl(kerf_decode(dtype, bits));
    if (!isfinite(value))
        return format->highest;
    const long double step = format->floating ? kerf_ulp(dtype, value) : 1;
    return kerf_one_in(random, 4) ? value : value + step / 2;
}

uint64_t kerf_edge_scalar(const kerf_op *op, kerf_dtype dtype, kerf_random *random)
{
    int64_t landmarks = 0;
    while (op->landmarks && op->landmarks[landmarks] != 0)
        landmarks++;
    const long double edge = landmarks > 0 && !kerf_one_in(random, 3)
                                 ? op->landmarks[kerf_below(random, landmarks)]
                                 : format_edge(random);
    const uint64_t bits = kerf_encode(dtype, either_sign(edge, random));
    if (dtype == KERF_BOOL || kerf_one_in(random, 2))
        return bits;
    return kerf_wrap(dtype, bits + (uint64_t)kerf_between(random, -2, 2));
}

KERF_INLINED void fill_scaled(kerf_dtype dtype, kerf_random *random, uint64_t *bits, int64_t count)
{
    /* Half of the clusters are at everyday magnitudes. Some lie far from 0 for their width. */
    const long double anywhere = kerf_decode(dtype, finite_bits(kerf_format_of(dtype), random));
    const double everyday = ldexp(1, (int)kerf_between(random, -10, 12));
    const double scale = kerf_one_in(random, 2) ? everyday : (double)(anywhere / 2);
    const double centre = (double)kerf_between(random, -1, 1);
    const double width = centre == 0 ? 1 : ldexp(1, -(int)kerf_below(random, 8));
    for (int64_t i = 0; i < count; i++)
        bits[i] = encode(dtype, scale * (centre + width * signed_unit(random)));
}

/* The spread is from 8 steps of the format to 1/128 of the mean, where the format has the digits.
 */
KERF_INLINED void fill_close(kerf_dtype dtype, kerf_random *random, uint64_t *bits, int64_t count)
{
    const int64_t digits = kerf_max(kerf_format_of(dtype)->precision - 4, 1);
    const double centre = ldexp(1.5 + signed_unit(random) / 2, (int)kerf_between(random, -2, 6)) *
                          (kerf_one_in(random, 4) ? -1 : 1);
    const double width =
        ldexp(centre, -(int)kerf_between(random, kerf_min(7, (digits + 1) / 2), digits));
    for (int64_t i = 0; i < count; i++)
        bits[i] = encode(dtype, centre + width * signed_unit(random));
}

static void fill_edges(const kerf_op *op, kerf_dtype dtype, kerf_random random, uint64_t *bits,
                       int64_t count)
{
    const int64_t fresh = op->elementwise ? count : kerf_min(count, FRESH_EDGES);
    for (int64_t i = 0; i < fresh; i++)
        bits[i] = kerf_edge_scalar(op, dtype, &random);
    kerf_random later = random; /* in a register */
    for (int64_t i = fresh; i < count; i++)
        bits[i] = bits[kerf_below(&later, FRESH_EDGES)];
}

static void fill_hard(const kerf_op *op, kerf_dtype dtype, kerf_random random, uint64_t *bits,
                      int64_t count)
{
    kerf_hard_arguments(op, dtype, random, bits, kerf_min(count, FRESH_HARD_ARGUMENTS));
    for (int64_t i = FRESH_HARD_ARGUMENTS; i < count; i++)
        bits[i] = bits[i - FRESH_HARD_ARGUMENTS];
}

static inline int64_t draw_rarity(kerf_random *random)
{
    return INT64_C(1) << kerf_below(random, 7);
}

KERF_INLINED void fill_as(const kerf_op *op, kerf_fill_rule fill, uint64_t seed, kerf_dtype dtype,
                          uint64_t *restrict bits, int64_t count)
{
    kerf_random random = {seed};
    const kerf_format copy = *kerf_format_of(dtype); /* which no store can change */
    const kerf_format *format = &copy;
    const specials special = fill == KERF_FILL_SPECIAL ? *specials_of(dtype) : (specials){0};
    const int64_t amplitude = INT64_C(1) << kerf_below(&random, format->precision > 16 ? 4 : 2);
    const int64_t rarity = draw_rarity(&random);
    const double unit = format->floating ? 1 : 100;
    if (fill == KERF_FILL_SCALED) {
        fill_scaled(dtype, &random, bits, count);
        return;
    }
    if (fill == KERF_FILL_CLOSE) {
        fill_close(dtype, &random, bits, count);
        return;
    }
    if (fill == KERF_FILL_HARD && format->floating) {
        fill_hard(op, dtype, random, bits, count);
        return;
    }
    if (fill == KERF_FILL_EDGES || fill == KERF_FILL_HARD) {
        fill_edges(op, dtype, random, bits, count);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        switch (fill) {
        case KERF_FILL_RAMP:
            bits[i] = encode(dtype, (double)(i % 61 + 1));
            break;
        case KERF_FILL_CONSTANT:
            bits[i] = seed;
            break;
        case KERF_FILL_COUNTING:
            bits[i] = (seed + (uint64_t)i) & all_bits(format);
            break;
        case KERF_FILL_EXACT: {
            /* Never 0, so that no dropped term goes unseen. */
            const int64_t value = kerf_between(&random, -amplitude, amplitude - 1);
            bits[i] = encode_small(dtype, value + (value >= 0));
            break;
        }
        case KERF_FILL_SPARSE: {
            const int64_t draw = kerf_below(&random, 4 * rarity);
            bits[i] = encode_small(dtype, (draw == 0) - (draw == 1));
            break;
        }
        case KERF_FILL_UNIFORM:
            bits[i] = encode(dtype, unit * signed_unit(&random));
            break;
        case KERF_FILL_WIDE:
            bits[i] = finite_bits(format, &random);
            break;
        case KERF_FILL_SPECIAL:
            bits[i] = kerf_one_in(&random, kerf_min(rarity, count))
                          ? pick_special(&special, &random)
                          : encode_small(dtype, kerf_between(&random, 1, 3));
            break;
        case KERF_FILL_BITS:
            bits[i] = any_bits(format, &random);
            break;
        default:
            bits[i] = encode(dtype, fill != KERF_FILL_FEW);
        }
    }
}

/* Each rule gets a loop of its own, with no choice left in it. */
KERF_INLINED void fill_each_way(const kerf_op *op, const kerf_tensor_spec *spec, kerf_dtype dtype,
                                uint64_t *bits, int64_t count)
{
#pragma clang loop unroll(full)
    for (kerf_fill_rule fill = KERF_FILL_ONES; fill < KERF_FILL_END; fill++)
        if (spec->fill == fill)
            fill_as(op, fill, spec->seed, dtype, bits, count);
}

KERF_WIDEST static void fill_by_rule(const kerf_op *op, const kerf_tensor_spec *spec,
                                     kerf_dtype dtype, uint64_t *bits, int64_t count)
{
    if (dtype == KERF_F32)
        fill_each_way(op, spec, KERF_F32, bits, count);
    else if (dtype == KERF_F64)
        fill_each_way(op, spec, KERF_F64, bits, count);
    else if (dtype == KERF_F16)
        fill_each_way(op, spec, KERF_F16, bits, count);
    else if (dtype == KERF_BF16)
        fill_each_way(op, spec, KERF_BF16, bits, count);
    else
        fill_as(op, spec->fill, spec->seed, dtype, bits, count);
}

void kerf_fill_by_rule(const kerf_op *op, const kerf_tensor_spec *spec, kerf_dtype scalar,
                       uint64_t *bits, int64_t count)
{
    fill_by_rule(op, spec, scalar, bits, count);
}

static bool has_spikes(kerf_fill_rule fill)
{
    return fill == KERF_FILL_FEW || fill == KERF_FILL_PEAKS;
}

bool kerf_fill_starts_longer_ones(const kerf_case *it, int tensor, int64_t count)
{
    const kerf_tensor_spec *spec = &it->tensors[tensor];
    kerf_random random = {spec->seed};
    kerf_random_bits(&random); /* the amplitude's */
    return it->patch_count == 0 && !it->inputs.limited && !has_spikes(spec->fill) &&
           !spec->layout.broadcast &&
           (spec->fill != KERF_FILL_SPECIAL || count >= draw_rarity(&random));
}

/* Elements that share an address must share a value: that of the first of them. */
static void repeat_broadcast(const kerf_tensor *tensor, int parts, uint64_t *bits)
{
    int64_t index[KERF_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        int64_t source = 0;
        for (int axis = 0; axis < tensor->rank; axis++)
            source = source * tensor->shape[axis] + (tensor->strides[axis] ? index[axis] : 0);
        for (int part = 0; part < parts; part++)
            bits[position++] = bits[source * parts + part];
    } while (kerf_next_index(index, tensor->shape, tensor->rank));
}

static void constrain(const kerf_case *it, const kerf_geometry *geometry, int tensor,
                      uint64_t *bits, int64_t count)
{
    /* An op's rule needs valid shapes. Without them, 0 is the index that is likeliest to be valid.
     */
    if (it->invalid.kind == KERF_BAD_PARAM || it->invalid.kind == KERF_BAD_SHAPE) {
        if (it->op->tensors[tensor].dtype)
            memset(bits, 0, (size_t)count * sizeof *bits);
        return;
    }
    kerf_tensor views[KERF_MAX_TENSORS];
    kerf_args args = kerf_case_args(it);
    args.all_values = it->all_values;
    args.tensors = memcpy(views, geometry->tensors, sizeof views);
    for (int axis = 0; geometry->tiled >> tensor & 1 && axis < views[tensor].rank; axis++)
        views[tensor].shape[axis] = axis == views[tensor].rank - 1 ? KERF_TILE : 1;
    it->op->constrain(&args, tensor, bits);
}

static void fold_all(kerf_input_range range, kerf_dtype scalar, uint64_t *bits, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        bits[i] = kerf_fold_into_range(range, scalar, bits[i]);
}

int64_t kerf_fill(const kerf_case *it, const kerf_geometry *geometry, int tensor, uint64_t *bits)
{
    const kerf_format *format = kerf_format_of(geometry->tensors[tensor].dtype);
    const bool tiled = geometry->tiled >> tensor & 1;
    const int64_t count = (tiled ? KERF_TILE : geometry->elements[tensor]) * format->parts;
    fill_by_rule(it->op, &it->tensors[tensor], format->scalar, bits, count);
    if (has_spikes(it->tensors[tensor].fill) && count > 0)
        kerf_add_spikes(&it->tensors[tensor], &geometry->tensors[tensor], tiled, bits, count);
    for (int i = 0; i < it->patch_count; i++)
        if (it->patches[i].tensor == (uint32_t)tensor && it->patches[i].position < count)
            bits[it->patches[i].position] = it->patches[i].bits;
    if (kerf_is_limited(it, tensor))
        fold_all(it->all_values ? kerf_input_range_on(it->inputs, format->scalar) : it->inputs,
                 format->scalar, bits, count);
    if (it->op->constrain && count > 0)
        constrain(it, geometry, tensor, bits, count);
    if (it->tensors[tensor].layout.broadcast && count > 0 && !tiled)
        repeat_broadcast(&geometry->tensors[tensor], format->parts, bits);
    return count;
}
