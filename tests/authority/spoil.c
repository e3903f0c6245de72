/* Whether the oracle refuses spoiled answers at a large size. Cases come from the ladder, with one
 * size set. A kernel gives the right answer, and then that with one output zeroed or scaled by 1.1.
 * judge.py is the only user. */
#include "tests/authority/authority.h"

#include "harness/call/step.h"
#include "harness/case/contract_file.h"
#include "harness/case/json.h"
#include "harness/scenarios/scenario.h"
#include "reference/memo.h"
#include "reference/slice.h"

#include <stdlib.h>
#include <string.h>

enum { DRAWS = 96, LEAST_TRIES = 12, MOST_TRIES = 24, MOST_WORK = 1 << 22 };
typedef enum { ZEROS, SCALED, SPOILINGS } spoiling;

/* A sort of case is a size, whether sums are that long, an output, and a spoiling. */
typedef struct {
    int64_t refused; /* sorts */
    int64_t passed;  /* sorts that passed LEAST_TRIES times, and were never refused */
    kerf_error failure;
    char json[1 << 16];
} tally;

static struct {
    kerf_case it;
    kerf_text json;
    authority *compute; /* or NULL for the reference */
    uint64_t *right[KERF_MAX_TENSORS];
    int spoiled; /* tensor, or -1 to find the right answer */
    spoiling how;
    bool differs;
} now;

static void *scalar_in(const kerf_tensor *view, int64_t scalar)
{
    const kerf_format *format = kerf_format_of(view->dtype);
    int64_t index[KERF_MAX_RANK];
    kerf_index_at(view, scalar / format->parts, index);
    return (char *)view->data +
           (kerf_offset(view, index) * format->parts + scalar % format->parts) *
               (int64_t)kerf_format_of(format->scalar)->size;
}

static uint64_t expected_bits(const kerf_reference *reference, int64_t scalar)
{
    const kerf_op *op = reference->args.op;
    const kerf_tensor *view = &reference->args.tensors[reference->output];
    const kerf_format *format = kerf_format_of(view->dtype);
    int64_t index[KERF_MAX_RANK];
    kerf_index_at(view, scalar / format->parts, index);
    if (op->copy) {
        const kerf_source source = op->copy(reference, index);
        return reference
            ->bits[source.tensor][source.position * format->parts + scalar % format->parts];
    }
    if (!format->floating)
        return kerf_wrap(view->dtype, op->integer(reference, index).value);
    if (format->parts == 1)
        return kerf_encode(view->dtype, kerf_real_at(reference, index).value);
    const kerf_complex pair = op->complex_pair(reference, index);
    return kerf_encode(format->scalar, scalar % 2 ? pair.imaginary.value : pair.real.value);
}

static uint64_t spoil(kerf_dtype dtype, uint64_t bits)
{
    const long double value = kerf_decode(dtype, bits);
    const uint64_t spoiled = kerf_encode(dtype, now.how == ZEROS ? 0 : value * 1.1L);
    const bool same = kerf_decode(dtype, spoiled) == value || !isfinite(value);
    now.differs |= !same;
    return same ? bits : spoiled;
}

static kerf_status answer(const kerf_call *call)
{
    static kerf_memo memo;
    const kerf_stage *stage = &kerf_steps[0].stage;
    kerf_reference reference = {kerf_case_args(&now.it),
                                kerf_steps[0].runnable->arithmetic,
                                0,
                                stage->values,
                                stage->bits,
                                &memo};
    reference.args.tensors = call->tensors;
    kerf_memo_forget(&memo);
    if (now.spoiled < 0 && now.compute && !now.compute(now.json.data, call->tensors))
        return KERF_UNSUPPORTED;
    for (int tensor = 0; now.it.op->tensors[tensor].name; tensor++) {
        const kerf_tensor *view = &call->tensors[tensor];
        const kerf_format *format = kerf_format_of(view->dtype);
        const size_t size = kerf_format_of(format->scalar)->size;
        const int64_t count =
            kerf_is_output(now.it.op, tensor) ? kerf_elements(view) * format->parts : 0;
        reference.output = tensor;
        for (int64_t i = 0; i < count; i++) {
            uint64_t *right = &now.right[tensor][i];
            if (now.spoiled < 0)
                *right = now.compute ? 0 : expected_bits(&reference, i);
            if (now.spoiled < 0 && now.compute)
                memcpy(right, scalar_in(view, i), size);
            memcpy(scalar_in(view, i),
                   &(uint64_t){tensor == now.spoiled ? spoil(format->scalar, *right) : *right},
                   size);
        }
    }
    return KERF_OK;
}

/* Returns the parameter that has the size, or -1. */
static int draw(const kerf_domain *domain, int64_t size, kerf_random *random,
                kerf_geometry *geometry)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    if (!kerf_generate_scenario(domain, KERF_LADDER, random, &now.it))
        return -1;
    const int count = kerf_list_slots(domain, &now.it, KERF_SIZES, slots);
    const kerf_slot chosen = slots[kerf_below(random, count)];
    for (int i = 0; i < count; i++)
        *kerf_slot_in(&now.it, slots[i]) =
            kerf_min(*kerf_slot_in(&now.it, slots[i]), 1 + kerf_one_in(random, count));
    *kerf_slot_in(&now.it, chosen) = size;
    return kerf_repair(domain, &now.it, geometry) && *kerf_slot_in(&now.it, chosen) == size &&
                   geometry->work <= MOST_WORK
               ? chosen.param
               : -1;
}

static kerf_outcome run(const kerf_runnable *runnable, int spoiled, spoiling how)
{
    static kerf_progress progress;
    now.spoiled = spoiled;
    now.how = how;
    now.differs = false;
    kerf_run_case(runnable, &now.it, &progress);
    return progress.verdict.outcome;
}

typedef struct {
    int tries, passes;
    bool refused;
    char *json; /* of the last case that passed */
} sort;

static bool is_open(const sort sorts[KERF_MAX_TENSORS][SPOILINGS], const kerf_geometry *geometry)
{
    for (int tensor = 0; tensor < geometry->count; tensor++)
        if (kerf_is_output(now.it.op, tensor) && geometry->elements[tensor] > 0 &&
            !(sorts[tensor][ZEROS].refused && sorts[tensor][SCALED].refused) &&
            sorts[tensor][ZEROS].tries < MOST_TRIES)
            return true;
    return false;
}

static void try_spoilings(const kerf_runnable *runnable, sort sorts[KERF_MAX_TENSORS][SPOILINGS])
{
    for (int tensor = 0; now.it.op->tensors[tensor].name; tensor++) {
        for (spoiling how = ZEROS; kerf_is_output(now.it.op, tensor) && how < SPOILINGS; how++) {
            sort *s = &sorts[tensor][how];
            s->tries++;
            s->refused = s->refused || run(runnable, tensor, how) == KERF_FAILED;
            if (!s->refused && now.differs) {
                s->passes++;
                free(s->json);
                s->json = kerf_strdup(now.json.data);
            }
        }
    }
}

static void count_sorts(sort sorts[KERF_MAX_TENSORS][SPOILINGS], int param, tally *result)
{
    for (int tensor = 0; now.it.op->tensors[tensor].name; tensor++) {
        for (spoiling how = ZEROS; how < SPOILINGS; how++) {
            const sort *s = &sorts[tensor][how];
            result->refused += s->refused;
            if (!s->refused && s->passes >= LEAST_TRIES) {
                result->passed++;
                kerf_error_set(&result->failure, "with a large %s, %s passed %s in all %d cases",
                               now.it.op->params[param].name, now.it.op->tensors[tensor].name,
                               how == ZEROS ? "as zeros" : "scaled by 1.1", s->passes);
                KERF_SET_STRING(result->json, s->json);
            }
            free(s->json);
        }
    }
}

/* `compute` is asked only for an op whose reference checks answers and gives none. */
void judge_spoiled(const char *op, const char *dtype, const char *out_dtype, const char *limits,
                   const char *contract, int64_t size, authority *compute, tally *result)
{
    sort sorts[KERF_MAX_PARAMS][2][KERF_MAX_TENSORS][SPOILINGS] = {0};
    kerf_kernel kernel = {"spoiler",
                          op,
                          kerf_dtype_named(dtype),
                          .out_dtype = kerf_dtype_named(out_dtype),
                          .takes = kerf_op_named(op)->accepts ? limits : "",
                          .run = answer};
    kerf_runnable runnable;
    kerf_geometry geometry;
    if (!kerf_steps_init(&result->failure) ||
        !kerf_contract_apply(contract, "", &kernel.contract, &result->failure) ||
        !kerf_runnable_init(&runnable, &kernel, &kernel.contract, &result->failure))
        return;
    for (int param = 0; param < KERF_MAX_PARAMS; param++)
        runnable.domain.params[param].varies = true;
    for (int tensor = 0; tensor < KERF_MAX_TENSORS && !now.right[KERF_MAX_TENSORS - 1]; tensor++)
        now.right[tensor] = kerf_new(2 * (size_t)KERF_MAX_ELEMENTS, sizeof(uint64_t));
    runnable.domain.max_dim = 64;
    now.compute = runnable.domain.op->accepts ? compute : NULL;
    kerf_domain_start(&runnable.domain, &now.it);
    kerf_random random = {kerf_hash_string((uint64_t)size, op)};
    for (int i = 0; i < DRAWS; i++) {
        const int param = draw(&runnable.domain, size, &random, &geometry);
        if (param < 0 || !is_open(sorts[param][geometry.terms >= size], &geometry))
            continue;
        kerf_text_clear(&now.json);
        kerf_case_to_json(&now.it, &now.json);
        if (run(&runnable, -1, ZEROS) == KERF_PASSED)
            try_spoilings(&runnable, sorts[param][geometry.terms >= size]);
    }
    for (int param = 0; now.it.op->params[param].name; param++) {
        count_sorts(sorts[param][0], param, result);
        count_sorts(sorts[param][1], param, result);
    }
}
