#include "harness/case/contract_file.h"

#include "base/ini.h"
#include "base/suggest.h"
#include "harness/case/describe.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool read_bytes(const char *value, bool power_of_two, uint32_t *bytes, kerf_error *error)
{
    int64_t number;
    if (!kerf_parse_int(value, &number) || number < 0 || number > KERF_MAX_CONTRACT_BYTES ||
        (power_of_two && (number & (number - 1)) != 0))
        return kerf_fail(error, "must be %s in 0..%d",
                         power_of_two ? "a power of two" : "an integer", KERF_MAX_CONTRACT_BYTES);
    *bytes = (uint32_t)number;
    return true;
}

/* How a library was built. These keys are only checked here: the target reads them as it opens. */
static bool check_build(bool is_width, const char *value, bool in_section, kerf_error *error)
{
    if (in_section)
        return kerf_fail(error, "holds for the whole library; put it before the first section");
    if (is_width)
        return kerf_same(value, "32") || kerf_same(value, "64") ||
               kerf_fail(error, "must be 32 or 64");
    for (const char *at = value; *at; at++)
        if (at - value >= 32 ||
            !(islower((unsigned char)*at) || isdigit((unsigned char)*at) || *at == '_'))
            return kerf_fail(error, "must be at most 32 letters, digits and _");
    return true;
}

static bool read_setting(const char *key, const char *value, bool in_section,
                         kerf_contract *contract, kerf_error *error)
{
    enum { INTEGER_BITS, PREFIX, SUFFIX, OVERREAD_BYTES, ALIGNMENT, ULPS, ACCUMULATOR, FIRST_FLAG };
    static const char *const keys[] = {"integer_bits",     "symbol_prefix",
                                       "symbol_suffix",    "overread_bytes",
                                       "alignment",        "ulps",
                                       "accumulator",      "reads_gaps",
                                       "flush_to_zero",    "nan_unspecified",
                                       "skips_zeros",      "unscaled_norm",
                                       "concurrent",       "thread_pool",
                                       "nondeterministic", "aborts_on_invalid",
                                       "narrow",           "wide_arguments",
                                       "own_heap",         NULL};
    bool *const flags[] = {
        &contract->reads_gaps,  &contract->flush_to_zero,    &contract->nan_unspecified,
        &contract->skips_zeros, &contract->unscaled_norm,    &contract->concurrent,
        &contract->thread_pool, &contract->nondeterministic, &contract->aborts_on_invalid,
        &contract->narrow,      &contract->wide_arguments,   &contract->own_heap};
    int which;
    int truth;
    char *end;
    bool good;
    if (!kerf_choose("key", keys, key, &which, error))
        return false;
    switch (which) {
    case INTEGER_BITS:
    case PREFIX:
    case SUFFIX:
        good = check_build(which == INTEGER_BITS, value, in_section, error);
        break;
    case OVERREAD_BYTES:
        good = read_bytes(value, false, &contract->overread_bytes, error);
        break;
    case ALIGNMENT:
        good = read_bytes(value, true, &contract->alignment, error);
        break;
    case ULPS:
        contract->ulps = strtod(value, &end);
        good = (!*end && contract->ulps >= 0.5 && isfinite(contract->ulps)) ||
               kerf_fail(error, "must be a number of 0.5 or more, such as 3.5");
        break;
    case ACCUMULATOR:
        good = kerf_find_dtype(value, &contract->accumulator, error) &&
               (KERF_FLOATS & KERF_DTYPE_BIT(contract->accumulator) ||
                kerf_fail(error, "must be f64, f32, f16 or bf16"));
        break;
    default:
        good = kerf_choose("value", kerf_flag, value, &truth, error);
        *flags[which - FIRST_FLAG] = truth == 1;
    }
    return good || kerf_fail_in(error, "%s", key);
}

const char *kerf_contract_set(kerf_contract *contract, const char *key, const char *value)
{
    static kerf_error error;
    return read_setting(key, value, true, contract, &error) ? NULL : error.text;
}

typedef enum { NO_SECTION, THIS_KERNEL, OTHER_KERNELS } section;

/* No key or value of a contract holds a '#', so one starts a comment anywhere. */
static kerf_ini_line next_line(char **rest)
{
    return kerf_ini_split(strsep(&(char *){kerf_next_line(rest)}, "#"));
}

static bool read_line(kerf_ini_line line, const char *kernel, section *within,
                      kerf_contract *contract, kerf_error *error)
{
    if (line.section)
        *within = fnmatch(line.section, kernel, 0) == 0 ? THIS_KERNEL : OTHER_KERNELS;
    if (!line.key)
        return true;
    if (!line.value)
        return kerf_fail(error, "write 'key = value', or '[KERNEL]' to start a section");
    kerf_contract unused = {0};
    return read_setting(line.key, kerf_lower(line.value), *within != NO_SECTION,
                        *within == OTHER_KERNELS ? &unused : contract, error);
}

bool kerf_contract_value(const char *text, const char *key, char *value, size_t size)
{
    char *copy = kerf_strdup(text);
    bool found = false;
    for (char *rest = copy; rest;) {
        const kerf_ini_line line = next_line(&rest);
        if (line.value && kerf_same(line.key, key)) {
            kerf_copy_string(value, size, line.value);
            found = true;
        }
    }
    free(copy);
    return found;
}

bool kerf_contract_apply(const char *text, const char *kernel, kerf_contract *contract,
                         kerf_error *error)
{
    char *copy = kerf_strdup(text);
    char *rest = copy;
    section within = NO_SECTION;
    bool good = true;
    for (int number = 1; good && rest; number++)
        good = read_line(next_line(&rest), kernel, &within, contract, error) ||
               kerf_fail_in(error, "line %d", number);
    free(copy);
    return good;
}

bool kerf_contract_check_sections(const char *text, kerf_section_check *check, const void *context,
                                  kerf_error *error)
{
    char *copy = kerf_strdup(text);
    char *rest = copy;
    bool good = true;
    for (int number = 1; good && rest; number++) {
        const char *glob = next_line(&rest).section;
        good = !glob || check(context, glob, error) || kerf_fail_in(error, "line %d", number);
    }
    free(copy);
    return good;
}
