#include "harness/case/size_expression.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int64_t size_of_param(const kerf_args *args, int param)
{
    const kerf_param *about = &args->op->params[param];
    const int64_t value = args->params[param].value;
    return about->kind == KERF_CHOICE ? strtoll(about->choices[value], NULL, 10) : value;
}

int64_t kerf_evaluate_size(const kerf_size_expression *size, const kerf_args *args)
{
    int64_t stack[KERF_MOST_STEPS] = {0};
    int depth = 0;
    for (const struct kerf_size_step *step = size->steps; step < size->steps + size->count;
         step++) {
        if (step->what == KERF_PUSH_NUMBER || step->what == KERF_PUSH_PARAMETER) {
            stack[depth++] =
                step->what == KERF_PUSH_NUMBER ? step->value : size_of_param(args, step->value);
            continue;
        }
        const int64_t right = stack[--depth];
        int64_t *left = &stack[depth - 1];
        if (step->what == KERF_ADD        ? __builtin_add_overflow(*left, right, left)
            : step->what == KERF_SUBTRACT ? __builtin_sub_overflow(*left, right, left)
            : step->what == KERF_MULTIPLY ? __builtin_mul_overflow(*left, right, left)
                                          : right <= 0 || *left < 0)
            return -1;
        if (step->what == KERF_DIVIDE)
            *left /= right;
    }
    return stack[0];
}

bool kerf_take_word(kerf_signature_reader *r, const char *word)
{
    r->at += strspn(r->at, " \t\r\n");
    const bool found = strncmp(r->at, word, strlen(word)) == 0;
    r->at += found ? strlen(word) : 0;
    return found;
}

bool kerf_expected_word(const kerf_signature_reader *r, const char *what)
{
    return kerf_fail(r->error, "expected %s at '%.20s'; write as in 'x[b, d] w[d] -> y[b, d]'",
                     what, r->at);
}

const char *kerf_read_name(kerf_signature_reader *r)
{
    kerf_take_word(r, "");
    const char *start = r->at;
    while (isalpha((unsigned char)*r->at) || *r->at == '_' ||
           (r->at > start && isdigit((unsigned char)*r->at)))
        r->at++;
    return r->at > start ? kerf_format_string("%.*s", (int)(r->at - start), start) : NULL;
}

static bool add_step(const kerf_signature_reader *r, kerf_size_expression *size,
                     struct kerf_size_step step)
{
    if (size->count == KERF_MOST_STEPS)
        return kerf_fail(r->error, "a size may have at most %d numbers, names and signs",
                         KERF_MOST_STEPS);
    size->steps[size->count++] = step;
    return true;
}

int kerf_declare_param(kerf_signature_reader *r, const char *name)
{
    int param = 0;
    while (r->params[param].name && !kerf_same(r->params[param].name, name))
        param++;
    if (param == KERF_MAX_PARAMS) {
        kerf_error_set(r->error, "an op may have at most %d parameters", KERF_MAX_PARAMS);
        return -1;
    }
    if (!r->params[param].name)
        r->params[param] = (kerf_param){name, KERF_SIZE, .plain = 1};
    return param;
}

/* A choice among whole numbers is one too. */
static bool is_single_size(const kerf_param *param)
{
    int64_t number;
    bool numbers = param->kind == KERF_CHOICE && param->choices;
    for (const char *const *choice = param->choices; numbers && *choice; choice++)
        numbers = kerf_parse_int(*choice, &number);
    return (param->kind == KERF_SIZE || param->kind == KERF_COUNT || numbers) && !param->axes;
}

static bool read_parameter(kerf_signature_reader *r, const char *name, kerf_size_expression *size)
{
    const int param = kerf_declare_param(r, name);
    if (param < 0)
        return false;
    if (!is_single_size(&r->params[param]))
        return kerf_fail(r->error, "%s is no single size or count", name);
    *r->named |= UINT32_C(1) << param;
    return add_step(r, size, (struct kerf_size_step){KERF_PUSH_PARAMETER, param});
}

/* NOLINTBEGIN(misc-no-recursion): parentheses nest at most KERF_MOST_STEPS deep */
static bool read_operations(kerf_signature_reader *r, const char *signs,
                            kerf_size_expression *size);

static bool read_factor(kerf_signature_reader *r, kerf_size_expression *size)
{
    if (r->depth < KERF_MOST_STEPS && kerf_take_word(r, "(")) {
        r->depth++;
        const bool good = read_operations(r, "+-", size) &&
                          (kerf_take_word(r, ")") || kerf_expected_word(r, "')'"));
        r->depth--;
        return good;
    }
    const char *name = kerf_read_name(r);
    if (name)
        return read_parameter(r, name, size);
    char *end;
    const int64_t number = strtoll(r->at, &end, 10);
    if (!isdigit((unsigned char)*r->at) || number > KERF_MAX_SIZE)
        return kerf_expected_word(r, "a name, or a number of up to 2^20");
    r->at = end;
    return add_step(r, size, (struct kerf_size_step){KERF_PUSH_NUMBER, (int32_t)number});
}

/* A sum of products, or with the signs of those, a product. */
static bool read_operations(kerf_signature_reader *r, const char *signs, kerf_size_expression *size)
{
    for (unsigned char sign = 0;; sign = (unsigned char)*r->at++) {
        if (!(signs[0] == '+' ? read_operations(r, "*/", size) : read_factor(r, size)) ||
            (sign && !add_step(r, size, (struct kerf_size_step){sign})))
            return false;
        kerf_take_word(r, "");
        if (!*r->at || !strchr(signs, *r->at))
            return true;
    }
}
/* NOLINTEND(misc-no-recursion) */

bool kerf_read_size(kerf_signature_reader *r, kerf_size_expression *size)
{
    return read_operations(r, "+-", size);
}
