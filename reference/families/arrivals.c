#include "reference/families/arrivals.h"

#include "reference/families/line.h"
#include "reference/families/product.h"

enum { INPUT, FIRST_INDEX };

const char *const kerf_combiners[] = {"sum", "prod", "mean", "amax", "amin", NULL};

const kerf_operand kerf_scatter_tensors[] = {{.name = "input"},
                                             {"index", KERF_INPUT, KERF_I64},
                                             {.name = "src"},
                                             {.name = "output", .role = KERF_OUTPUT},
                                             {0}};

kerf_arrivals kerf_arrivals_by_vectors(const kerf_reference *reference, int source, int indices,
                                       const int64_t *index)
{
    const kerf_tensor *output = &reference->args.tensors[reference->output];
    const int along = (int)reference->args.params[KERF_MOVE_AXIS].value;
    const int64_t count = reference->args.tensors[FIRST_INDEX].shape[0];
    kerf_arrivals search = {count, {source, 0}, 1, 0, 1, indices};
    for (int axis = 0; axis < output->rank; axis++) {
        int64_t *position = &search.source.position;
        if (axis >= along && axis < along + indices) {
            search.wanted[axis - along] = index[axis];
            search.length[axis - along] = output->shape[axis];
            *position *= axis == along ? count : 1;
        } else {
            *position = *position * output->shape[axis] + index[axis];
            search.source_step *= axis > along ? output->shape[axis] : 1;
        }
    }
    return search;
}

bool kerf_next_arrival(const kerf_reference *reference, kerf_arrivals *search, kerf_source *source)
{
    while (search->left-- > 0) {
        bool arrives = true;
        for (int i = 0; i < search->indices && arrives; i++) {
            const int64_t named = (int64_t)reference->bits[FIRST_INDEX + i][search->index];
            arrives = named == search->wanted[i] || named == search->wanted[i] - search->length[i];
        }
        *source = search->source;
        search->source.position += search->source_step;
        search->index += search->index_step;
        if (arrives)
            return true;
    }
    return false;
}

bool kerf_holds_an_arrival(const kerf_reference *reference, kerf_arrivals search,
                           const uint64_t *const *results, const int64_t *index)
{
    bool replaced = false;
    for (kerf_source source; kerf_next_arrival(reference, &search, &source); replaced = true)
        if (kerf_is_copy_of(reference, results, index, source))
            return true;
    return !replaced &&
           kerf_is_copy_of(reference, results, index, kerf_moved_from(reference, INPUT, index));
}

/* The first of the elements that are combined. The others are what the search has left. */
static kerf_source first_of(const kerf_reference *reference, kerf_combination *how,
                            const int64_t *index)
{
    kerf_source source;
    return how->exclude_input && kerf_next_arrival(reference, &how->search, &source)
               ? source
               : kerf_moved_from(reference, INPUT, index);
}

static bool beats(kerf_combiner by, long double x, long double best)
{
    return isnan(x) || (by == KERF_BY_AMAX ? x > best : x < best);
}

kerf_real kerf_combined_real(const kerf_reference *reference, kerf_combination how,
                             const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    kerf_source source = first_of(reference, &how, index);
    double best = kerf_scalar_at(reference, source.tensor, source.position);
    kerf_sum sum = {0};
    kerf_product product = {0};
    int64_t count = 0;
    do {
        const double x = kerf_scalar_at(reference, source.tensor, source.position);
        count++;
        if (how.by == KERF_BY_SUM || how.by == KERF_BY_MEAN)
            kerf_sum_product(&sum, x, 1);
        else if (how.by == KERF_BY_PROD)
            kerf_product_times(arithmetic, &product, kerf_exact(x));
        else if (beats(how.by, x, best))
            best = x;
    } while (kerf_next_arrival(reference, &how.search, &source));
    switch (how.by) {
    case KERF_BY_SUM:
        return kerf_sum_total(arithmetic, sum);
    case KERF_BY_MEAN:
        return kerf_sum_mean(arithmetic, sum, count);
    case KERF_BY_PROD:
        return kerf_product_total(arithmetic, product);
    default:
        return kerf_stored(arithmetic, kerf_exact(best));
    }
}

kerf_integer kerf_combined_integer(const kerf_reference *reference, kerf_combination how,
                                   const int64_t *index)
{
    kerf_source source = first_of(reference, &how, index);
    uint64_t result = kerf_integer_at(reference, source.tensor, source.position);
    int64_t count = 1;
    for (; kerf_next_arrival(reference, &how.search, &source); count++) {
        const uint64_t x = kerf_integer_at(reference, source.tensor, source.position);
        if (how.by == KERF_BY_SUM || how.by == KERF_BY_MEAN)
            result += x;
        else if (how.by == KERF_BY_PROD)
            result *= x;
        else if (beats(how.by, (int64_t)x, (int64_t)result))
            result = x;
    }
    if (how.by != KERF_BY_MEAN)
        return (kerf_integer){.value = result};
    /* A kernel may count in the dtype. */
    const kerf_dtype dtype = reference->args.dtype;
    const int64_t sum = (int64_t)kerf_decode(dtype, kerf_wrap(dtype, result));
    return (kerf_integer){(uint64_t)(sum / count - (sum % count < 0)),
                          count > kerf_format_of(dtype)->highest};
}
