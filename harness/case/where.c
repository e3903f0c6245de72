#include "harness/case/where.h"

#include "base/text.h"
#include "kerf/target.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at;
    const kerf_op *op;
    uint32_t *named;
    kerf_error *error;
} reader;

static bool take(reader *r, const char *word)
{
    r->at += strspn(r->at, " \t\n");
    const bool found = strncmp(r->at, word, strlen(word)) == 0;
    r->at += found ? strlen(word) : 0;
    return found;
}

static bool expected(const reader *r, const char *what)
{
    return kerf_fail(r->error, "expected %s at '%.20s'; write as in 'where n %% 8 == 0, k <= m'",
                     what, r->at);
}

static bool read_number(reader *r, int64_t *number)
{
    char *end;
    *number = strtoll(r->at, &end, 10);
    if (end == r->at || *number < -KERF_MAX_HUGE || *number > KERF_MAX_HUGE)
        return expected(r, "a parameter or a whole number");
    r->at = end;
    return true;
}

static bool read_term(reader *r, kerf_term *term)
{
    take(r, "");
    *term = (kerf_term){KERF_NUMBER};
    if (!isalpha((unsigned char)*r->at))
        return read_number(r, &term->value);
    char name[KERF_NAME_SIZE] = "";
    for (size_t i = 0; i + 1 < sizeof name && (isalnum((unsigned char)*r->at) || *r->at == '_');
         i++)
        name[i] = *r->at++;
    if (!kerf_find_param(r->op, name, &term->param, r->error))
        return false;
    const kerf_param *about = &r->op->params[term->param];
    if (about->kind == KERF_SCALAR || about->kind == KERF_CHOICE)
        return kerf_fail(r->error, "%s is no size, count or rank", name);
    *r->named |= UINT32_C(1) << term->param;
    term->each_axis = about->axes != 0 && !take(r, "[");
    if (about->axes == 0 || term->each_axis)
        return true;
    const int axes = about->axes > 0 ? about->axes : KERF_MAX_RANK;
    return read_number(r, &term->value) && (take(r, "]") || expected(r, "']'")) &&
           ((term->value >= -axes && term->value < axes) ||
            kerf_fail(r->error, "%s has at most %d values", name, axes));
}

static bool read_clause(reader *r, kerf_clause *clause)
{
    static const char *const relations[] = {"==", "!=", "<=", ">=", "<", ">", "="};
    *clause = (kerf_clause){.modulus = {KERF_NUMBER}};
    if (!read_term(r, &clause->left))
        return false;
    if (take(r, "%")) {
        if (!read_term(r, &clause->modulus))
            return false;
        if (clause->modulus.param == KERF_NUMBER &&
            (clause->modulus.value < 1 || clause->modulus.value > KERF_LARGEST_MODULUS))
            return kerf_fail(r->error, "a number after %% must be in 1..%d", KERF_LARGEST_MODULUS);
    }
    for (size_t i = 0; i < KERF_COUNT_OF(relations); i++) {
        const char *relation = relations[i];
        if (!take(r, relation))
            continue;
        clause->less = strpbrk(relation, "<!") != NULL;
        clause->greater = strpbrk(relation, ">!") != NULL;
        clause->equal = strchr(relation, '=') && relation[0] != '!';
        return read_term(r, &clause->right);
    }
    return expected(r, "one of == != < <= > >=");
}

bool kerf_where_read(const char *text, const kerf_op *op, kerf_where *where, uint32_t *named,
                     kerf_error *error)
{
    reader r = {text, op, .error = error};
    r.named = named;
    do {
        if (where->count == KERF_MOST_CLAUSES)
            return kerf_fail(error, "there may be at most %d clauses", KERF_MOST_CLAUSES);
        if (!read_clause(&r, &where->clauses[where->count++]))
            return false;
    } while (take(&r, ",") || take(&r, "&&") || take(&r, "and "));
    return !*r.at || expected(&r, "a comma");
}

/* A clause with the values of one case. A place orders all of a case's values. */
enum { LEFT, MODULUS, RIGHT, TERMS, NOWHERE = -1 };
typedef struct {
    const kerf_clause *clause;
    int64_t values[TERMS];
    int places[TERMS];
} instance;

enum { MOST_INSTANCES = KERF_MOST_CLAUSES * KERF_MAX_RANK };

/* False if the case lacks one of the axes. */
static bool instantiate(const kerf_clause *clause, const kerf_case *it, int each, instance *made)
{
    const kerf_term *const terms[TERMS] = {&clause->left, &clause->modulus, &clause->right};
    bool varies_by_axis = false;
    made->clause = clause;
    for (int i = 0; i < TERMS; i++) {
        const kerf_term *term = terms[i];
        made->values[i] = term->value;
        made->places[i] = NOWHERE;
        if (term->param == KERF_NUMBER)
            continue;
        const int axes = (int)kerf_clamp(kerf_param_axes(it, term->param), 0, KERF_MAX_RANK);
        const int axis = term->each_axis ? each : (int)term->value + (term->value < 0 ? axes : 0);
        if (axis < 0 || axis >= axes)
            return false;
        varies_by_axis |= term->each_axis;
        made->values[i] = it->params[term->param].at[axis];
        made->places[i] = term->param * KERF_MAX_RANK + axis;
    }
    return varies_by_axis || each == 0;
}

/* Those whose last value is the one at `place`. */
static int list_instances(const kerf_where *where, const kerf_case *it, int place, instance *list)
{
    int count = 0;
    for (int i = 0; i < where->count; i++) {
        for (int each = 0; each < KERF_MAX_RANK; each++) {
            const int *places = list[count].places;
            count += instantiate(&where->clauses[i], it, each, &list[count]) &&
                     kerf_max(places[LEFT], kerf_max(places[MODULUS], places[RIGHT])) == place;
        }
    }
    return count;
}

static bool has_modulus(const instance *one)
{
    return one->places[MODULUS] != NOWHERE || one->values[MODULUS] != 0;
}

static bool all_hold(const instance *list, int count, int place, int64_t value)
{
    for (const instance *one = list; one < list + count; one++) {
        int64_t values[TERMS];
        for (int i = 0; i < TERMS; i++)
            values[i] = one->places[i] == place ? value : one->values[i];
        if (has_modulus(one) && values[MODULUS] < 1)
            return false;
        const int64_t left = has_modulus(one) ? values[LEFT] % values[MODULUS] : values[LEFT];
        if (!(left < values[RIGHT]   ? one->clause->less
              : left > values[RIGHT] ? one->clause->greater
                                     : one->clause->equal))
            return false;
    }
    return true;
}

/* To what the plain comparisons allow, so that the search starts near an answer. */
static kerf_bounds narrow(const instance *list, int count, int place, kerf_bounds bounds)
{
    for (const instance *one = list; one < list + count; one++) {
        const bool is_left = one->places[LEFT] == place;
        const int64_t other = one->values[is_left ? RIGHT : LEFT];
        if (has_modulus(one) || one->places[LEFT] == one->places[RIGHT])
            continue;
        if (!(is_left ? one->clause->less : one->clause->greater))
            bounds.min = kerf_max(bounds.min, other);
        if (!(is_left ? one->clause->greater : one->clause->less))
            bounds.max = kerf_min(bounds.max, other);
    }
    return bounds;
}

bool kerf_where_repair(const kerf_where *where, kerf_case *it, int param, int axis,
                       kerf_bounds bounds)
{
    instance list[MOST_INSTANCES];
    const int place = param * KERF_MAX_RANK + axis;
    const int count = list_instances(where, it, place, list);
    int64_t *value = &it->params[param].at[axis];
    if (all_hold(list, count, place, *value))
        return true;
    bounds = narrow(list, count, place, bounds);
    if (bounds.min > bounds.max)
        return false;
    /* Downwards first, so that shrinking gets somewhere, but to an empty case only at last. */
    const int64_t start = kerf_clamp(*value, bounds.min, bounds.max);
    const int64_t lowest = kerf_max(bounds.min, start - KERF_LARGEST_MODULUS);
    const int64_t highest = kerf_min(bounds.max, start + KERF_LARGEST_MODULUS);
    for (*value = start; *value >= kerf_max(lowest, 1); --*value)
        if (all_hold(list, count, place, *value))
            return true;
    for (*value = start; *value <= highest; ++*value)
        if (all_hold(list, count, place, *value))
            return true;
    for (*value = kerf_min(start, 0); *value >= lowest; --*value)
        if (all_hold(list, count, place, *value))
            return true;
    *value = start;
    return false;
}

int64_t kerf_where_step(const kerf_where *where, const kerf_case *it, int param, int axis)
{
    instance list[MOST_INSTANCES];
    const int place = param * KERF_MAX_RANK + axis;
    int64_t step = 1;
    for (int i = list_instances(where, it, place, list) - 1; i >= 0; i--)
        if (list[i].places[MODULUS] == NOWHERE && list[i].places[LEFT] == place &&
            !list[i].clause->less && !list[i].clause->greater)
            step = kerf_max(step, list[i].values[MODULUS]);
    return step;
}
