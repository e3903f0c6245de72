/* Making, setting up and running an operator. */
#include "targets/xnnpack/adapter/operator.h"

#include <stdio.h>
#include <string.h>

term xnn_size(script *s, int64_t value)
{
    script_needs(s, value >= 0);
    return number(value);
}

term xnn_u32(script *s, int64_t value)
{
    script_needs(s, value <= UINT32_MAX);
    return xnn_size(s, value);
}

term xnn_filled(script *s, int64_t value)
{
    script_needs(s, value > 0);
    return number(value);
}

bool xnn_named(const kerf_call *call, const char *part)
{
    return strstr(((const xnn_about *)kerf_context(call))->name, part);
}

xnn_function xnn_function_of(const xnn_about *about, const char *step)
{
    xnn_function function;
    snprintf(function.name, sizeof function.name, "xnn_%s_%.*s", step,
             (int)strcspn(about->name, "/"), about->name);
    return function;
}

void xnn_create(script *s, void *state)
{
    const xnn_about *about = kerf_context(script_call(s));
    xnn_instance *instance = state;
    about->family->create(s, script_call(s), &instance->made_from);
    terms list = instance->made_from;
    const term address = VARIABLE(s, xnn_operator_t);
    ADD(&list, address);
    script_check(s, xnn_function_of(about, "create").name, list.at);
    instance->handle = script_owned(s, "xnn_delete_operator", script_load(s, address));
}

/* Strides and channels are fixed by `create`, but belong to tensors that may vary. */
static bool still_fits(script *s, const xnn_family *family, const xnn_instance *instance)
{
    terms now = {0};
    family->create(s, script_call(s), &now);
    for (int i = 0; now.at[i].kind; i++)
        if (now.at[i].kind == TERM_WORD && now.at[i].word != instance->made_from.at[i].word)
            return false;
    return true;
}

void xnn_run(script *s, const void *state)
{
    const xnn_about *about = kerf_context(script_call(s));
    const xnn_instance *instance = state;
    script_needs(s, still_fits(s, about->family, instance));
    terms list = {{instance->handle}};
    about->family->setup(s, script_call(s), &list);
    const int threads = kerf_pool_threads(script_call(s));
    term pool = NOTHING;
    if (threads > 1)
        pool = script_owned(s, "pthreadpool_destroy",
                            GET(s, pthreadpool_t, "pthreadpool_create", number(threads)));
    ADD(&list, pool);
    script_check(s, xnn_function_of(about, "setup").name, list.at);
    CHECK(s, "xnn_run_operator", instance->handle, pool);
}
