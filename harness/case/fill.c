#include "harness/case/fill.h"

#include <string.h>

/* The formats whose ties and limits are edges. A new dtype must not join within a version. */
static const kerf_dtype edge_formats[] = {KERF_F64,      KERF_F32,    KERF_F16, KERF_BF16,
                                          KERF_F8E4M3FN, KERF_F8E5M2, KERF_I64, KERF_I32,
                                          KERF_I16,      KERF_I8,     KERF_U8};

/* kerf_encode, without the call for the two formats that most cases use. */
static inline uint64_t encode(kerf_dtype scalar, double value)
{
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    if (scalar == KERF_F32)
        return narrow.bits;
    return scalar == KERF_F64 ? wide.bits : kerf_encode(scalar, value);
}

static uint64_t any_bits(kerf_dtype dtype, kerf_random *random)
{
    const uint64_t bits = kerf_random_bits(random);
    return dtype == KERF_BOOL ? bits & 1 : kerf_wrap(dtype, bits);
}

static uint64_t finite_bits(kerf_dtype dtype, kerf_random *random)
{
    uint64_t bits;
    do
        bits = any_bits(dtype, random);
    while (!isfinite(kerf_decode(dtype, bits)));
    return bits;
}

static long double either_sign(long double value, kerf_random *random)
{
    return kerf_one_in(random, 2) ? -value : value;
}

uint64_t kerf_special_scalar(kerf_dtype dtype, kerf_random *random)
{
    const kerf_format *format = kerf_format_of(dtype);
    if (!format->floating) {
        const long double limits[] = {0, 1, -1, format->lowest, format->highest};
        return kerf_encode(dtype, KERF_PICK(random, limits));
    }
    const uint64_t min_normal = UINT64_C(1) << (format->precision - 1);
    const long double sizes[] = {0,
                                 0,
                                 1,
                                 kerf_decode(dtype, 1),
                                 kerf_decode(dtype, min_normal - 1),
                                 kerf_decode(dtype, min_normal),
                                 format->highest,
                                 INFINITY,
                                 INFINITY,
                                 NAN,
                                 NAN};
    const long double size = KERF_PICK(random, sizes);
    return kerf_encode(dtype, either_sign(size, random));
}

static long double format_edge(kerf_random *random)
{
    const kerf_dtype dtype = KERF_PICK(random, edge_formats);
    const kerf_format *format = kerf_format_of(dtype);
    const uint64_t bits =
        kerf_one_in(random, 2) ? kerf_special_scalar(dtype, random) : finite_bits(dtype, random);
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

static void fill_scaled(kerf_dtype dtype, kerf_random *random, uint64_t *bits, int64_t count)
{
    /* Half of the clusters are at everyday magnitudes. Some lie far from 0 for their width. */
    const long double anywhere = kerf_decode(dtype, finite_bits(dtype, random));
    const double everyday = ldexp(1, (int)kerf_between(random, -10, 12));
    const double scale = kerf_one_in(random, 2) ? everyday : (double)(anywhere / 2);
    const double centre = (double)kerf_between(random, -1, 1);
    const double width = centre == 0 ? 1 : ldexp(1, -(int)kerf_below(random, 8));
    for (int64_t i = 0; i < count; i++)
        bits[i] = encode(dtype, scale * (centre + width * kerf_signed_unit(random)));
}

static void fill_by_rule(const kerf_op *op, const kerf_tensor_spec *spec, kerf_dtype dtype,
                         uint64_t *bits, int64_t count)
{
    kerf_random random = {spec->seed};
    const kerf_format *format = kerf_format_of(dtype);
    const int64_t amplitude = INT64_C(1) << kerf_below(&random, format->precision > 16 ? 4 : 2);
    const int64_t rarity = INT64_C(1) << kerf_below(&random, 7);
    const double unit = format->floating ? 1 : 100;
    if (spec->fill == KERF_FILL_SCALED) {
        fill_scaled(dtype, &random, bits, count);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        switch (spec->fill) {
        case KERF_FILL_RAMP:
            bits[i] = encode(dtype, (double)(i % 61 + 1));
            break;
        case KERF_FILL_CONSTANT:
            bits[i] = spec->seed;
            break;
        case KERF_FILL_EXACT: {
            /* Never 0, so that no dropped term goes unseen. */
            const int64_t value = kerf_between(&random, -amplitude, amplitude - 1);
            bits[i] = encode(dtype, (double)(value + (value >= 0)));
            break;
        }
        case KERF_FILL_SPARSE: {
            const int64_t draw = kerf_below(&random, 4 * rarity);
            bits[i] = encode(dtype, (draw == 0) - (draw == 1));
            break;
        }
        case KERF_FILL_UNIFORM:
            bits[i] = encode(dtype, unit * kerf_signed_unit(&random));
            break;
        case KERF_FILL_WIDE:
            bits[i] = finite_bits(dtype, &random);
            break;
        case KERF_FILL_SPECIAL:
            bits[i] = kerf_one_in(&random, kerf_min(rarity, count))
                          ? kerf_special_scalar(dtype, &random)
                          : encode(dtype, (double)kerf_between(&random, 1, 3));
            break;
        case KERF_FILL_EDGES:
            bits[i] = kerf_edge_scalar(op, dtype, &random);
            break;
        case KERF_FILL_BITS:
            bits[i] = any_bits(dtype, &random);
            break;
        default:
            bits[i] = encode(dtype, 1);
        }
    }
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
    if (it->breach.kind == KERF_BAD_PARAM || it->breach.kind == KERF_BAD_SHAPE) {
        if (it->op->tensors[tensor].dtype)
            memset(bits, 0, (size_t)count * sizeof *bits);
        return;
    }
    kerf_tensor views[KERF_MAX_TENSORS];
    kerf_args args = kerf_case_args(it);
    args.tensors = memcpy(views, geometry->tensors, sizeof views);
    for (int axis = 0; geometry->tiled >> tensor & 1 && axis < views[tensor].rank; axis++)
        views[tensor].shape[axis] = axis == views[tensor].rank - 1 ? KERF_TILE : 1;
    it->op->constrain(&args, tensor, bits);
}

int64_t kerf_fill(const kerf_case *it, const kerf_geometry *geometry, int tensor, uint64_t *bits)
{
    const kerf_format *format = kerf_format_of(geometry->tensors[tensor].dtype);
    const bool tiled = geometry->tiled >> tensor & 1;
    const int64_t count = (tiled ? KERF_TILE : geometry->elements[tensor]) * format->parts;
    fill_by_rule(it->op, &it->tensors[tensor], format->scalar, bits, count);
    for (int i = 0; i < it->patch_count; i++)
        if (it->patches[i].tensor == (uint32_t)tensor && it->patches[i].position < count)
            bits[it->patches[i].position] = it->patches[i].bits;
    if (it->op->constrain && count > 0)
        constrain(it, geometry, tensor, bits, count);
    if (it->tensors[tensor].layout.broadcast && count > 0 && !tiled)
        repeat_broadcast(&geometry->tensors[tensor], format->parts, bits);
    return count;
}
