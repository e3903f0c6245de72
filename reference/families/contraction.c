/* One element of a contraction, with its whole bound. */
#include "reference/families/contraction.h"

#include "reference/families/pooling.h"

/* Where the operands of one element start. */
typedef struct {
    int64_t a, b, bias;
} origins;

/* `position` counts through batches, rows and columns. */
static origins origins_of(const kerf_contraction *sum, int64_t position)
{
    const kerf_loop *const loops[] = {&sum->columns, &sum->rows, &sum->batches};
    origins at = {0};
    for (int i = 0; i < 3 && position > 0; position /= loops[i++]->count) {
        const int64_t step = position % loops[i]->count;
        at = (origins){at.a + step * loops[i]->a, at.b + step * loops[i]->b,
                       at.bias + step * loops[i]->bias};
    }
    return at;
}

KERF_FORMULA kerf_number factor(const kerf_reference *reference, int parts, int tensor,
                                bool conjugate, int64_t position)
{
    return tensor == KERF_NO_TENSOR
               ? KERF_ONE
               : kerf_conjugate_if(conjugate, kerf_number_at(reference, parts, tensor, position));
}

KERF_FORMULA void add_terms(const kerf_reference *reference, const kerf_contraction *sum, int parts,
                            int64_t a, int64_t b, kerf_products *total)
{
    for (int64_t l = 0; l < sum->terms.count; l++, a += sum->terms.a, b += sum->terms.b)
        kerf_products_add(total, parts, factor(reference, parts, sum->a, sum->conjugate_a, a),
                          factor(reference, parts, sum->b, sum->conjugate_b, b));
}

static void add_window(const kerf_reference *reference, const kerf_contraction *sum, origins at,
                       const int64_t *window, kerf_products *total)
{
    const kerf_windows windows = kerf_windows_of(&reference->args, sum->a, reference->output);
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    for (int64_t t = 0; t < windows.taps; t++, kerf_next_tap(&windows, tap)) {
        const int64_t under = kerf_under_tap(&windows, window, tap);
        if (under >= 0)
            add_terms(reference, sum, 1, at.a + under, at.b + t, total);
        for (int64_t l = 0; under < 0 && l < sum->terms.count; l++)
            kerf_sum_padding(&total->real,
                             factor(reference, 1, sum->b, false, at.b + t + l * sum->terms.b).real);
    }
}

KERF_FORMULA kerf_complex updated(const kerf_reference *reference, const kerf_contraction *sum,
                                  int parts, const kerf_products *total, const int64_t *index)
{
    const kerf_number old = kerf_number_is(sum->beta, 0)
                                ? KERF_ZERO
                                : kerf_old_at(reference, parts, reference->output, index);
    return kerf_blas_update(&reference->arithmetic, parts, sum->alpha, total, sum->beta, old);
}

static kerf_real mean(const kerf_reference *reference, const kerf_contraction *sum, kerf_sum total,
                      const int64_t *window)
{
    const int axes = reference->args.tensors[reference->output].rank - 2;
    const int64_t count = sum->given_divisor ? sum->given_divisor
                          : sum->divisor == KERF_MEAN_OF_TAPS
                              ? kerf_padded_taps(reference->args.params, axes, window)
                              : total.terms;
    return count == 0 ? kerf_anything() : kerf_sum_mean(&reference->arithmetic, total, count);
}

kerf_real kerf_contraction_real(const kerf_reference *reference, const kerf_contraction *sum,
                                const int64_t *index)
{
    const kerf_tensor *output = &reference->args.tensors[reference->output];
    const origins at =
        origins_of(sum, sum->has_windows ? kerf_plane(output, index)
                                         : kerf_position(reference, reference->output, index));
    kerf_products total = {0};
    if (sum->has_windows)
        add_window(reference, sum, at, index + 2, &total);
    else
        add_terms(reference, sum, 1, at.a, at.b, &total);
    if (sum->bias != KERF_NO_TENSOR)
        kerf_sum_product(&total.real, kerf_scalar_at(reference, sum->bias, at.bias), 1);
    const kerf_real result = sum->divisor ? mean(reference, sum, total.real, index + 2)
                                          : updated(reference, sum, 1, &total, index).real;
    return sum->limits ? kerf_limit(&reference->arithmetic, result, sum->limits[0].real,
                                    sum->limits[1].real)
                       : result;
}

kerf_complex kerf_contraction_complex(const kerf_reference *reference, const kerf_contraction *sum,
                                      const int64_t *index)
{
    const origins at = origins_of(sum, kerf_position(reference, reference->output, index));
    kerf_products total = {0};
    add_terms(reference, sum, 2, at.a, at.b, &total);
    return updated(reference, sum, 2, &total, index);
}
