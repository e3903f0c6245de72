#include "harness/generate/generate.h"

#include "base/wire.h"
#include "harness/case/bytes.h"

/* Bytes in no format: each in turn sets one field, so that a small change stays small. */
static void from_raw_bytes(const kerf_domain *domain, kerf_wire *wire, kerf_case *it)
{
    kerf_domain_start(domain, it);
    for (int param = 0; it->op->params[param].name; param++) {
        const kerf_param *about = &it->op->params[param];
        for (int axis = 0; axis < kerf_param_axes(it, param) && wire->at < wire->end; axis++) {
            const int64_t byte = (int64_t)kerf_wire_get(wire, 1);
            if (about->kind == KERF_SCALAR)
                it->params[param].real = (double)(byte - 128) / 4;
            else
                it->params[param].at[axis] = byte % (about->kind == KERF_SIZE ? 32 : 4);
        }
    }
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++) {
        kerf_tensor_spec *spec = &it->tensors[tensor];
        spec->fill = (kerf_fill_rule)kerf_wire_get_below(wire, 1, KERF_FILL_BITS + 1);
        spec->seed = kerf_wire_get(wire, 1);
        spec->anchor = (kerf_anchor)kerf_wire_get_below(wire, 1, KERF_ACROSS_4G + 1);
        spec->offset = (int32_t)kerf_wire_get(wire, 1);
        spec->layout.gap[0] = spec->layout.gap[1] = (int64_t)kerf_wire_get_below(wire, 1, 8);
    }
}

/* The domain of the case's own kernel, or else the first of its op and dtypes, or else -1. */
static int domain_for(const kerf_domain *domains, int count, const kerf_case *it)
{
    int found = -1;
    for (int i = 0; i < count; i++)
        if (kerf_domain_fits_op(&domains[i], it) &&
            (found < 0 || kerf_same(domains[i].kernel, it->kernel)))
            found = i;
    return found;
}

int kerf_case_from_any_bytes(const kerf_domain *domains, int count, const void *bytes, size_t size,
                             kerf_case *it)
{
    kerf_case_salvage(bytes, size, it);
    int index = it->op ? domain_for(domains, count, it) : -1;
    if (index < 0) {
        kerf_wire wire = kerf_wire_reader(bytes, size);
        index = (int)kerf_wire_get_below(&wire, 1, (uint64_t)count);
        from_raw_bytes(&domains[index], &wire, it);
    }
    KERF_SET_STRING(it->kernel, domains[index].kernel);
    it->target[0] = '\0';
    it->all_values = false;
    kerf_case_make_ordinary(it);
    kerf_random random = {0};
    const bool valid = kerf_fit(&domains[index], it, KERF_LARGE, NULL, 0, &random) ||
                       kerf_generate(&domains[index], &random, it);
    return valid ? index : -1;
}
