/* The scale of an output is what the op gives when each input holds its largest size throughout:
 * for a matrix product, k max|a| max|b|. */
#include "harness/oracle/normwise.h"

#include "harness/case/case.h"
#include "reference/memo.h"
#include "reference/slice.h"

#include <stdlib.h>

enum { TRIED_ELEMENTS = 16 };

/* Returns that size, or NaN if there is none. The caller frees both arrays. */
static double flatten(const kerf_reference *reference, int tensor, double **values, uint64_t **bits)
{
    const kerf_tensor *view = &reference->args.tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    const int64_t count = view->period ? 0 : kerf_elements(view) * format->parts;
    double largest = view->period ? NAN : 0;
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(reference->values[tensor][i]);
        largest = size > largest || isnan(size) ? size : largest;
    }
    const uint64_t encoded = kerf_encode(format->scalar, largest);
    *values = kerf_new((size_t)count + 1, sizeof **values);
    *bits = kerf_new((size_t)count + 1, sizeof **bits);
    for (int64_t i = 0; i < count; i++) {
        (*values)[i] = largest;
        (*bits)[i] = encoded;
    }
    return largest;
}

static long double size_at(const kerf_reference *flat, int64_t position)
{
    const kerf_tensor *view = &flat->args.tensors[flat->output];
    int64_t index[KERF_MAX_RANK];
    kerf_index_at(view, position, index);
    if (kerf_format_of(view->dtype)->parts == 1)
        return fabsl(kerf_real_at(flat, index).value);
    const kerf_complex pair = flat->args.op->complex_pair(flat, index);
    return fabsl(pair.real.value) + fabsl(pair.imaginary.value);
}

/* Elements near a border have fewer terms, so it tries the middle one and some others. */
static long double scale_of(const kerf_reference *flat)
{
    const kerf_tensor *view = &flat->args.tensors[flat->output];
    int64_t middle[KERF_MAX_RANK];
    for (int axis = 0; axis < view->rank; axis++)
        middle[axis] = view->shape[axis] / 2;
    long double scale = size_at(flat, kerf_position(flat, flat->output, middle));
    for (int64_t i = 0; i < TRIED_ELEMENTS; i++)
        scale = fmaxl(scale, size_at(flat, kerf_elements(view) * i / TRIED_ELEMENTS));
    return scale;
}

long double kerf_normwise_error(const kerf_reference *reference)
{
    const kerf_op *op = reference->args.op;
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (op->accepts || op->copy || kerf_elements(&reference->args.tensors[reference->output]) == 0)
        return 0;
    kerf_value params[KERF_MAX_PARAMS];
    double *values[KERF_MAX_TENSORS] = {0};
    uint64_t *bits[KERF_MAX_TENSORS] = {0};
    const double *flat_values[KERF_MAX_TENSORS];
    const uint64_t *flat_bits[KERF_MAX_TENSORS];
    long double reach = 1; /* the product of all sizes above 1 */
    for (int param = 0; op->params[param].name; param++) {
        const double plain = op->params[param].plain;
        params[param] = reference->args.params[param];
        if (op->params[param].kind != KERF_SCALAR)
            continue;
        /* One that is infinite by default is a limit on the result. */
        params[param].real = isinf(plain) ? plain : fabs(params[param].real);
        reach *= isinf(plain) || params[param].real < 1 ? 1 : params[param].real;
    }
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        if (kerf_is_input(op, tensor) &&
            kerf_format_of(reference->args.tensors[tensor].dtype)->floating) {
            const double largest = flatten(reference, tensor, &values[tensor], &bits[tensor]);
            reach *= largest < 1 ? 1 : largest;
        }
        flat_values[tensor] = values[tensor] ? values[tensor] : reference->values[tensor];
        flat_bits[tensor] = bits[tensor] ? bits[tensor] : reference->bits[tensor];
    }
    kerf_shape shapes[KERF_MAX_TENSORS];
    const long double terms = (long double)kerf_max(op->shape(&reference->args, shapes), 1);
    const long double steps = arithmetic->contract.normwise + terms;
    long double error = INFINITY;
    if (steps * terms * reach < arithmetic->highest) {
        kerf_reference flat = *reference;
        flat.args.params = params;
        flat.values = flat_values;
        flat.bits = flat_bits;
        kerf_memo_forget(reference->memo);
        error = steps * (arithmetic->unit * scale_of(&flat) + terms * arithmetic->tiny * reach);
        kerf_memo_forget(reference->memo);
    }
    for (int tensor = 0; tensor < KERF_MAX_TENSORS; tensor++) {
        free(values[tensor]);
        free(bits[tensor]);
    }
    return isnan(error) ? INFINITY : error;
}
