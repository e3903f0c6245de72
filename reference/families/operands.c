#include "reference/families/operands.h"

#include "reference/families/polynomial.h"

kerf_real kerf_however_loaded(const kerf_reference *reference, kerf_operands_rule *rule,
                              const long double *x, int count)
{
    long double loaded[KERF_MOST_OPERANDS] = {0};
    unsigned changed = 0;
    for (int i = 0; i < count; i++) {
        loaded[i] = kerf_loaded(reference, x[i]);
        changed |= loaded[i] == x[i] || isnan(x[i]) ? 0 : 1U << i;
    }
    kerf_real result = rule(reference, x);
    for (unsigned subset = changed; subset != 0; subset = (subset - 1) & changed) {
        long double held[KERF_MOST_OPERANDS] = {0};
        for (int i = 0; i < count; i++)
            held[i] = subset >> i & 1 ? loaded[i] : x[i];
        result = kerf_either(result, rule(reference, held));
    }
    return result;
}

kerf_real kerf_operands_real(const kerf_reference *reference, const int64_t *index,
                             kerf_operands_rule *rule)
{
    long double x[KERF_MOST_OPERANDS] = {0};
    const int count = reference->output;
    for (int tensor = 0; tensor < count; tensor++)
        x[tensor] = kerf_broadcast_at(reference, tensor, index, 0);
    return kerf_however_loaded(reference, rule, x, count);
}

static bool changes_no_size(kerf_real factor)
{
    return fabsl(factor.value) == 1 && factor.error == 0 && factor.alternatives == 0;
}

kerf_real kerf_product_of(const kerf_arithmetic *arithmetic, const kerf_real *factors, size_t count)
{
    kerf_polynomial product = {.value = 1, .magnitude = 1, .reach = 1};
    for (size_t i = 0; i < count; i++) {
        if (changes_no_size(factors[i]))
            product.value *= factors[i].value;
        else
            product = kerf_poly_mul(product, kerf_poly_factor(arithmetic, factors[i]));
    }
    return kerf_poly_total(arithmetic, product);
}
