#include "bench/zoo_tools/raw_case.h"

#include "harness/case/fill.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 1 << 16, ESCAPE = INT8_MIN };

/* One walk over the fields serves both ways: it reads from `in`, or else writes to `out`. */
typedef struct {
    raw_reader *in;
    kerf_text *out;
} stream;

static void pass_bytes(stream raw, void *bytes, size_t size)
{
    if (!raw.in) {
        kerf_text_add(raw.out, bytes, size);
        return;
    }
    const size_t present = (size_t)kerf_min((int64_t)size, raw.in->end - raw.in->at);
    memset(bytes, 0, size);
    memcpy(bytes, raw.in->at, present);
    raw.in->at += present;
}

/* One byte, or an escape and two more. */
static int64_t pass_number(stream raw, int64_t value)
{
    int8_t small = (int8_t)(value > ESCAPE && value <= INT8_MAX ? value : ESCAPE);
    int16_t large = (int16_t)kerf_clamp(value, INT16_MIN, INT16_MAX);
    pass_bytes(raw, &small, sizeof small);
    if (small == ESCAPE)
        pass_bytes(raw, &large, sizeof large);
    return small == ESCAPE ? large : small;
}

static size_t scalar_size(kerf_dtype dtype)
{
    return kerf_format_of(kerf_format_of(dtype)->scalar)->size;
}

static void pass_param(stream raw, kerf_case *it, int param)
{
    const kerf_param *about = &it->op->params[param];
    kerf_value *value = &it->params[param];
    if (about->kind == KERF_SCALAR) {
        const kerf_dtype dtype = kerf_format_of(it->dtype)->scalar;
        uint64_t bits = kerf_encode(dtype, value->real);
        pass_bytes(raw, &bits, scalar_size(dtype));
        value->real = (double)kerf_decode(dtype, bits);
        return;
    }
    int64_t choices = about->kind == KERF_RANK ? KERF_MAX_RANK + 1 : 0;
    while (about->kind == KERF_CHOICE && about->choices[choices])
        choices++;
    for (int axis = 0; axis < kerf_param_axes(it, param); axis++) {
        const int64_t number = pass_number(raw, value->at[axis]);
        value->at[axis] = about->kind == KERF_COUNT ? number
                          : choices                 ? llabs(number) % choices
                                                    : llabs(number);
    }
}

static void pass_case(stream raw, const kerf_domain *domain, kerf_case *it)
{
    for (int param = 0; it->op->params[param].name; param++)
        if (domain->params[param].varies)
            pass_param(raw, it, param);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        kerf_layout *layout = &it->tensors[tensor].layout;
        for (int depth = 0; depth < KERF_MAX_RANK; depth++)
            if (domain->layouts[tensor].gaps >> depth & 1)
                layout->gap[depth] = llabs(pass_number(raw, layout->gap[depth]));
        if (domain->layouts[tensor].reversed)
            pass_bytes(raw, &layout->reversed, sizeof layout->reversed);
    }
}

bool raw_read_case(const kerf_domain *domain, raw_reader *raw, kerf_case *it,
                   kerf_geometry *geometry)
{
    kerf_domain_start(domain, it);
    pass_case((stream){.in = raw}, domain, it);
    return kerf_repair(domain, it, geometry) && !it->huge &&
           geometry->total_elements <= MOST_ELEMENTS;
}

uint64_t raw_read_scalar(raw_reader *raw, kerf_dtype dtype)
{
    uint64_t bits = 0;
    pass_bytes((stream){.in = raw}, &bits, scalar_size(dtype));
    return dtype == KERF_BOOL ? bits & 1 : bits;
}

void raw_write_case(const kerf_domain *domain, const kerf_case *it, const kerf_geometry *geometry,
                    kerf_text *raw)
{
    static kerf_case copy;
    kerf_case_copy(&copy, it);
    pass_case((stream){.out = raw}, domain, &copy);
    for (int tensor = 0; tensor < geometry->count && !it->huge; tensor++) {
        if (!kerf_is_input(it->op, tensor))
            continue;
        uint64_t *bits = kerf_new(2 * (size_t)geometry->elements[tensor] + 1, sizeof *bits);
        const int64_t count = kerf_fill(it, geometry, tensor, bits);
        for (int64_t i = 0; i < count; i++)
            kerf_text_add(raw, &bits[i], scalar_size(geometry->tensors[tensor].dtype));
        free(bits);
    }
}
