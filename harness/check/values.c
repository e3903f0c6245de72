#include "harness/check/values.h"

#include "base/random.h"

static uint64_t bits_of(double value)
{
    return kerf_encode_quickly(KERF_F64, value);
}

bool kerf_values_of(kerf_dtype dtype, const kerf_buffer_options *options, kerf_values *values)
{
    enum { REMEMBERED = 2 * KERF_MAX_TENSORS };
    static _Thread_local struct answered {
        uint64_t min, max;
        int kind;
        kerf_values values;
    } memory[REMEMBERED];
    static _Thread_local unsigned answers;
    const kerf_dtype scalar = kerf_format_of(dtype)->scalar;
    struct answered asked = {bits_of(options->min), bits_of(options->max),
                             2 * (int)scalar + options->special};
    for (const struct answered *each = memory; each < memory + REMEMBERED; each++) {
        if (each->min == asked.min && each->max == asked.max && each->kind == asked.kind) {
            *values = each->values;
            return true;
        }
    }
    if (!kerf_values_between(scalar, options->min, options->max, options->special, values))
        return false;
    asked.values = *values;
    memory[answers++ % REMEMBERED] = asked;
    return true;
}

uint64_t kerf_hash_values(const kerf_values *values)
{
    return kerf_hash_number(
        kerf_hash_number(bits_of(values->smallest) + values->nan, bits_of(values->min)),
        bits_of(values->max));
}

kerf_values kerf_all_values(const kerf_check_model *model, int draw, const kerf_drawn *drawn)
{
    const kerf_buffer_options options = {drawn[draw].min, drawn[draw].max, .special = true};
    const bool stated = !isnan(options.min) || !isnan(options.max) ||
                        model->contract->input_min != 0 || model->contract->input_max != 0;
    kerf_values values;
    kerf_values_of(model->draws[draw].dtype, &options, &values);
    values.nan &= drawn[draw].special || !stated;
    return values;
}
