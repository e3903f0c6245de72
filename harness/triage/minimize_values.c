/* The passes on what tensors hold: first a plainer rule, and failing that as few explicit values as
 * will do, among ones. */
#include "harness/triage/minimize.h"

#include "harness/case/fill.h"
#include "harness/triage/classes.h"

#include <stdlib.h>

enum { SAMPLED_CONSTANTS = 48, MOST_SIMPLIFIED = 8 };

static kerf_case candidate;

typedef struct {
    kerf_probe *probe;
    kerf_case *best;
    int tensor;
    kerf_dtype dtype;
    int patch; /* or -1 for the tensor's constant */
} search;

bool kerf_simplify_number(kerf_dtype dtype, long double value,
                          bool (*adopt)(void *context, long double plainer), void *context)
{
    const int rank = kerf_plain_rank(dtype, value);
    for (int plainer = 0; plainer < rank; plainer++)
        if (adopt(context, kerf_plain_value(dtype, plainer)))
            return true;
    if (rank < KERF_PLAIN_VALUES || !isfinite(value) || value == 0)
        return false;
    if (value < 0 && adopt(context, -value))
        return true;
    /* A fault of rounding needs the digits, and not the magnitude. Those of a subnormal keep their
     * places only behind a leading one. */
    const kerf_format *format = kerf_format_of(dtype);
    if (format->floating && ilogbl(value) != 0 && adopt(context, ldexpl(value, -ilogbl(value))))
        return true;
    if (format->floating && ilogbl(value) < format->min_exponent &&
        adopt(context, 1 + ldexpl(fabsl(value), -format->min_exponent)))
        return true;
    for (int digits = 1; digits < format->precision; digits++) {
        const int shift = digits - 1 - ilogbl(value);
        const long double shorter = ldexpl(roundl(ldexpl(value, shift)), -shift);
        if (shorter == value)
            break;
        if (adopt(context, shorter))
            return true;
    }
    return false;
}

static bool try_fill(const search *s, kerf_fill_rule fill, uint64_t seed)
{
    kerf_case_copy(&candidate, s->best);
    kerf_case_refill(&candidate, s->tensor, fill, seed);
    return kerf_probe_adopt(s->probe, s->best, &candidate);
}

static bool adopt_value(void *context, long double value)
{
    const search *s = context;
    const uint64_t bits = kerf_encode(s->dtype, value);
    if (s->patch < 0)
        return try_fill(s, KERF_FILL_CONSTANT, bits);
    kerf_case_copy(&candidate, s->best);
    candidate.patches[s->patch].bits = bits;
    return kerf_probe_adopt(s->probe, s->best, &candidate);
}

static int count_patches(const search *s)
{
    int count = 0;
    for (int i = 0; i < s->best->patch_count; i++)
        count += s->best->patches[i].tensor == (uint32_t)s->tensor;
    return count;
}

/* What a seeded fill has and a ramp has not: signs, and in integers large values. A smaller tensor
 * would have them only by luck. */
static bool try_constants_for_seed(const search *s)
{
    const kerf_format *format = kerf_format_of(s->dtype);
    const long double values[] = {-1, format->highest, format->lowest};
    for (size_t i = 0; i < (format->floating ? 1 : KERF_COUNT_OF(values)); i++)
        if (try_fill(s, KERF_FILL_CONSTANT, kerf_encode(s->dtype, values[i])))
            return true;
    return false;
}

static bool minimize_fill(search *s)
{
    static const kerf_tensor_spec ladder[] = {{.fill = KERF_FILL_ONES},
                                              {.fill = KERF_FILL_RAMP},
                                              {.fill = KERF_FILL_EXACT, .seed = 1},
                                              {.fill = KERF_FILL_EXACT, .seed = 2},
                                              {.fill = KERF_FILL_UNIFORM, .seed = 1},
                                              {.fill = KERF_FILL_UNIFORM, .seed = 2}};
    const kerf_tensor_spec *spec = &s->best->tensors[s->tensor];
    const bool ordinary = kerf_has_ordinary_values(s->best, s->tensor);
    for (size_t i = 0; i < KERF_COUNT_OF(ladder); i++) {
        if (ordinary && spec->fill == ladder[i].fill)
            return spec->fill > KERF_FILL_CONSTANT && try_constants_for_seed(s);
        if (try_fill(s, ladder[i].fill, ladder[i].seed))
            return true;
    }
    if (spec->fill == KERF_FILL_CONSTANT && count_patches(s) == 0)
        return kerf_simplify_number(s->dtype, kerf_decode(s->dtype, spec->seed), adopt_value, s);
    for (int rank = 1; rank < KERF_PLAIN_VALUES; rank++)
        if (adopt_value(s, kerf_plain_value(s->dtype, rank)))
            return true;
    return false;
}

static bool for_each_input(kerf_probe *probe, kerf_case *it, bool (*pass)(search *s))
{
    bool changed = false;
    kerf_geometry geometry;
    for (int tensor = 0; it->op->tensors[tensor].name && kerf_case_geometry(it, &geometry);
         tensor++) {
        search s = {probe, it, tensor, geometry.tensors[tensor].dtype, -1};
        changed |= kerf_is_input(it->op, tensor) && pass(&s);
    }
    return changed;
}

static bool is_exotic_scalar(const kerf_case *it, int param)
{
    return it->op->params[param].kind == KERF_SCALAR && kerf_scalar_class(it, param) >= KERF_NAN &&
           it->params[param].real != it->op->params[param].plain;
}

/* One exotic value may be needed only because of another, so they all go at once. */
static bool try_all_ordinary(kerf_probe *probe, kerf_case *it, kerf_fill_rule fill)
{
    bool exotic = false;
    kerf_case_copy(&candidate, it);
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        exotic |= !kerf_has_ordinary_values(it, tensor);
        kerf_case_refill(&candidate, tensor, fill, fill == KERF_FILL_EXACT);
    }
    for (int param = 0; it->op->params[param].name; param++) {
        const double plain = it->op->params[param].plain;
        if (is_exotic_scalar(it, param)) {
            candidate.params[param].real = plain == 0 ? 1 : plain;
            exotic = true;
        }
    }
    return exotic && kerf_probe_adopt(probe, it, &candidate);
}

/* Where all operands of one wrong element matter, no input can become plainer by itself. */
static bool try_wrong_element_throughout(kerf_probe *probe, kerf_case *it)
{
    kerf_geometry geometry;
    if (!it->op->elementwise || probe->signature.kind != KERF_MISMATCH ||
        !kerf_case_geometry(it, &geometry))
        return false;
    const int64_t elements = geometry.elements[kerf_first_output(it->op)];
    uint64_t *bits = kerf_new(2 * (size_t)elements, sizeof *bits);
    bool seeded = false;
    kerf_case_copy(&candidate, it);
    for (int tensor = 0; probe->verdict.position < elements && tensor < geometry.count; tensor++) {
        if (kerf_is_input(it->op, tensor) && it->tensors[tensor].fill > KERF_FILL_CONSTANT &&
            geometry.elements[tensor] == elements &&
            kerf_fill(it, &geometry, tensor, bits) == elements) {
            kerf_case_refill(&candidate, tensor, KERF_FILL_CONSTANT, bits[probe->verdict.position]);
            seeded = true;
        }
    }
    free(bits);
    return seeded && kerf_probe_adopt(probe, it, &candidate);
}

bool kerf_minimize_fills(kerf_probe *probe, kerf_case *it)
{
    bool changed = try_all_ordinary(probe, it, KERF_FILL_ONES) ||
                   try_all_ordinary(probe, it, KERF_FILL_RAMP) ||
                   try_all_ordinary(probe, it, KERF_FILL_EXACT);
    changed |= try_wrong_element_throughout(probe, it);
    return for_each_input(probe, it, minimize_fill) || changed;
}

/* One of the tensor's own values throughout, or else all of them spelled out. */
static bool make_explicit(const search *s)
{
    kerf_geometry geometry;
    kerf_case_geometry(s->best, &geometry);
    uint64_t *bits = kerf_new(2 * (size_t)geometry.elements[s->tensor], sizeof *bits);
    const int64_t count = kerf_fill(s->best, &geometry, s->tensor, bits);
    bool changed = false;
    const int64_t step = count / kerf_affordable(s->best->op, SAMPLED_CONSTANTS) + 1;
    for (int64_t i = 0; !changed && i < count; i += step)
        changed = try_fill(s, KERF_FILL_CONSTANT, bits[i]);
    if (!changed && s->best->tensors[s->tensor].fill != KERF_FILL_ONES &&
        count <= KERF_MAX_PATCHES / 2 - s->best->patch_count) {
        kerf_case_copy(&candidate, s->best);
        kerf_case_refill(&candidate, s->tensor, KERF_FILL_ONES, 0);
        for (int64_t i = 0; i < count; i++)
            kerf_case_patch(&candidate, s->tensor, i, bits[i]);
        changed = kerf_probe_adopt(s->probe, s->best, &candidate);
    }
    free(bits);
    return changed;
}

/* Drops the tensor's explicit values number `first` to `first + count - 1`. */
static bool try_dropping(const search *s, int first, int count)
{
    kerf_case_copy(&candidate, s->best);
    candidate.patch_count = 0;
    for (int i = 0, own = 0; i < s->best->patch_count; i++) {
        const bool ours = s->best->patches[i].tensor == (uint32_t)s->tensor;
        if (!ours || own < first || own >= first + count)
            candidate.patches[candidate.patch_count++] = s->best->patches[i];
        own += ours;
    }
    return kerf_probe_adopt(s->probe, s->best, &candidate);
}

static bool minimize_tensor_values(search *s)
{
    const kerf_fill_rule fill = s->best->tensors[s->tensor].fill;
    if (kerf_has_ordinary_values(s->best, s->tensor) ||
        (fill == KERF_FILL_CONSTANT && count_patches(s) == 0))
        return false;
    bool changed = make_explicit(s);
    for (int chunk = (count_patches(s) + 1) / 2; chunk > 0; chunk /= 2) {
        for (int first = 0; first < count_patches(s);) {
            const bool dropped = try_dropping(s, first, chunk);
            first += dropped ? 0 : chunk;
            changed |= dropped;
        }
    }
    for (s->patch = 0; count_patches(s) <= MOST_SIMPLIFIED && s->patch < s->best->patch_count;
         s->patch++) {
        const kerf_patch patch = s->best->patches[s->patch];
        changed |=
            patch.tensor == (uint32_t)s->tensor &&
            kerf_simplify_number(s->dtype, kerf_decode(s->dtype, patch.bits), adopt_value, s);
    }
    return changed;
}

bool kerf_minimize_values(kerf_probe *probe, kerf_case *it)
{
    return for_each_input(probe, it, minimize_tensor_values);
}
