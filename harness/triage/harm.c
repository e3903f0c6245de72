#include "harness/triage/harm.h"

#include "base/random.h"
#include "harness/case/bytes.h"
#include "harness/exec/replay.h"
#include "harness/scenarios/scenario.h"
#include "harness/triage/classes.h"

#include <stdlib.h>

/* Another order of operations moves an error that is far outside its bound by less than this. */
static const double error_slack = 1.5;

uint32_t kerf_symptom_of(const kerf_signature *signature)
{
    const uint64_t kind = kerf_hash_string(0, kerf_kind_names[signature->kind]);
    const uint64_t side = kerf_hash_string(kind, kerf_side_names[signature->side]);
    return (uint32_t)kerf_hash_string(side, signature->subject) | 1;
}

static uint64_t key_of(const kerf_case *it)
{
    static kerf_case unnamed;
    static kerf_text bytes;
    kerf_case_copy(&unnamed, it);
    unnamed.target[0] = unnamed.kernel[0] = '\0';
    kerf_case_to_bytes(&unnamed, &bytes);
    return kerf_hash_bytes(0, bytes.data, bytes.size);
}

static bool has_only_ordinary_values(const kerf_case *it)
{
    bool ordinary = kerf_scenario_of(it) == KERF_ORDINARY;
    for (int tensor = 0; it->op->tensors[tensor].name; tensor++)
        ordinary &= !kerf_is_input(it->op, tensor) || kerf_has_ordinary_values(it, tensor);
    for (int param = 0; it->op->params[param].name; param++)
        ordinary &= it->op->params[param].kind != KERF_SCALAR ||
                    it->params[param].real == it->op->params[param].plain ||
                    kerf_scalar_class(it, param) < KERF_NAN;
    return ordinary;
}

kerf_harm kerf_harm_of(const kerf_case *it, const kerf_verdict *verdict)
{
    const kerf_side side = verdict->signature.side;
    if (verdict->outcome != KERF_FAILED)
        return (kerf_harm){.key = key_of(it)};
    const bool ordinary = has_only_ordinary_values(it);
    return (kerf_harm){
        key_of(it),
        kerf_symptom_of(&verdict->signature),
        {0},
        verdict->wrong,
        verdict->far_wrong,
        verdict->error,
        ordinary ? verdict->relative : 0,
        (side == KERF_BEFORE || side == KERF_AFTER) && !verdict->at_least ? verdict->distance : 0,
        verdict->at_least,
        !ordinary,
        verdict->site};
}

kerf_harm kerf_measure_harm(kerf_executor *executor, const kerf_runnable *kernel,
                            const kerf_case *it, const kerf_verdict *verdict)
{
    kerf_verdict measured = *verdict;
    kerf_measure_reach(executor, kernel, it, &measured);
    /* One that goes further than can be measured has gone at least that far. */
    measured.at_least &= measured.distance < KERF_FARTHEST_MEASURED;
    measured.distance = kerf_min(measured.distance, KERF_FARTHEST_MEASURED);
    kerf_harm harm = kerf_harm_of(it, &measured);
    harm.is_stopped_access = false;
    return harm;
}

bool kerf_harm_exceeds(const kerf_harm *now, const kerf_harm *before)
{
    if (now->symptom == 0 || (now->wrong > 0 && now->far_wrong == 0))
        return false;
    return before->symptom == 0 || now->far_wrong > before->wrong ||
           now->error > error_slack * before->error ||
           (before->reach > 0 && now->reach > before->reach);
}

void kerf_runs_add(kerf_runs *list, const kerf_case *it, const kerf_harm *harm)
{
    kerf_case_run *run = KERF_APPEND(list->runs, list->count);
    kerf_geometry geometry;
    run->harm = *harm;
    run->elements = kerf_case_geometry(it, &geometry) ? geometry.total_elements : 0;
    kerf_case_to_bytes(it, &run->bytes);
}

void kerf_runs_move(kerf_runs *to, kerf_runs *from)
{
    for (size_t i = 0; i < from->count; i++)
        *KERF_APPEND(to->runs, to->count) = from->runs[i];
    free(from->runs);
    *from = (kerf_runs){0};
}

void kerf_case_of_run(const kerf_case_run *run, kerf_case *it)
{
    kerf_error unused;
    kerf_case_from_bytes(run->bytes.data, run->bytes.size, it, &unused);
}

void kerf_runs_free(kerf_runs *list)
{
    for (size_t i = 0; i < list->count; i++)
        kerf_text_free(&list->runs[i].bytes);
    free(list->runs);
    *list = (kerf_runs){0};
}
