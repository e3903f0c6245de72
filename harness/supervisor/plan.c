#include "harness/supervisor/plan.h"

#include "harness/base/clock.h"

#include <stdlib.h>
#include <strings.h>

/* A long run visits every unit in rounds of growing length, so that stopping it early leaves none
 * out. */
static const double first_round = 60;
static const double longest_round = 900;

/* With --cases, a unit is cut into tasks by their number alone, so --jobs changes no case. */
enum { CASES_PER_TASK = 100000, MOST_TASKS_PER_UNIT = 256 };

typedef struct kerf_share {
    kerf_unit *unit;
    int64_t job; /* -1 for whichever is free */
    double weight;
    int64_t cases;
    uint64_t serial;
} share;

typedef struct kerf_track {
    size_t next;
    uint64_t round;
    double round_end;
} track;

static void add_units(kerf_plan *plan, const kerf_entry *entry)
{
    const kerf_settings *settings = plan->settings;
    const char *isas[KERF_MOST_ISAS] = {""};
    const size_t isa_count = entry->loaded ? kerf_entry_isas(entry, isas) : 1;
    const size_t first = plan->unit_count;
    double runnable = 0;
    for (size_t i = 0; i < isa_count; i++) {
        if (entry->loaded && (settings->isa ? strcasecmp(settings->isa, isas[i]) != 0
                                            : kerf_entry_on_request(entry, isas[i])))
            continue;
        kerf_unit unit = {entry, isas[i]};
        for (size_t k = 0; k < entry->info.kernel_count; k++) {
            if (kerf_selects(&settings->selection, &entry->info.kernels[k])) {
                kerf_text_printf(&unit.kernels, " %s ", entry->info.kernels[k].name);
                unit.kernel_count++;
            }
        }
        KERF_SET_STRING(unit.problem.text, kerf_entry_obstacle(entry, isas[i]));
        if (entry->loaded && unit.kernel_count == 0)
            break;
        runnable += !unit.problem.text[0];
        *KERF_APPEND(plan->units, plan->unit_count) = unit;
    }
    if (plan->unit_count == first && entry->named)
        *KERF_APPEND(plan->units, plan->unit_count) =
            (kerf_unit){entry, "", .problem = {"it has no kernel that matches the selection"}};
    /* Targets weigh the same, however many instruction sets they have. */
    for (size_t i = first; i < plan->unit_count; i++)
        plan->units[i].weight = plan->units[i].problem.text[0] ? 0 : 1 / runnable;
}

/* Lays the units end to end, and cuts that line into one equal length for each job. */
static void share_time(kerf_plan *plan)
{
    double total = 0;
    for (size_t i = 0; i < plan->unit_count; i++)
        total += plan->units[i].weight;
    const double length = total / (double)plan->settings->jobs;
    double start = 0;
    for (kerf_unit *unit = plan->units; unit < plan->units + plan->unit_count; unit++) {
        uint64_t serial = 0;
        for (int64_t job = 0; job < plan->settings->jobs && unit->weight > 0; job++) {
            const double overlap = fmin(start + unit->weight, (double)(job + 1) * length) -
                                   fmax(start, (double)job * length);
            if (overlap > fmin(unit->weight, length) / 20)
                *KERF_APPEND(plan->shares, plan->share_count) =
                    (share){unit, job, overlap, 0, serial++};
        }
        start += unit->weight;
    }
}

/* Cuts `whole` into `count` near-equal parts, and adds up those numbered `from` to `to` - 1. */
static int64_t part_of(int64_t whole, int64_t from, int64_t to, int64_t count)
{
    return whole / count * (to - from) + kerf_clamp(whole % count, from, to) - from;
}

static void share_cases(kerf_plan *plan)
{
    int64_t kernels = 0;
    for (size_t i = 0; i < plan->unit_count; i++)
        kernels += plan->units[i].weight > 0 ? plan->units[i].kernel_count : 0;
    int64_t before = 0;
    for (kerf_unit *unit = plan->units; kernels > 0 && unit < plan->units + plan->unit_count;
         unit++) {
        if (unit->weight == 0)
            continue;
        const int64_t cases =
            part_of(plan->settings->cases, before, before + unit->kernel_count, kernels);
        const int64_t tasks =
            kerf_min(cases / CASES_PER_TASK + (cases % CASES_PER_TASK > 0), MOST_TASKS_PER_UNIT);
        for (int64_t i = 0; i < tasks; i++)
            *KERF_APPEND(plan->shares, plan->share_count) =
                (share){unit, -1, 1, part_of(cases, i, i + 1, tasks), (uint64_t)i};
        before += unit->kernel_count;
    }
}

void kerf_plan_make(kerf_plan *plan, const kerf_catalog *catalog, const kerf_settings *settings)
{
    *plan = (kerf_plan){.settings = settings,
                        .tracks = kerf_new((size_t)settings->jobs, sizeof(track)),
                        .end = settings->seconds > 0 ? kerf_now() + settings->seconds : 0};
    for (size_t i = 0; i < catalog->count; i++)
        add_units(plan, &catalog->entries[i]);
    if (settings->cases > 0)
        share_cases(plan);
    else
        share_time(plan);
}

static bool is_open(const share *s, int64_t job)
{
    return (s->job < 0 || s->job == job) && !s->unit->problem.text[0];
}

static double weight_left(const kerf_plan *plan, size_t from, int64_t job)
{
    double weight = 0;
    for (size_t i = from; i < plan->share_count; i++)
        weight += is_open(&plan->shares[i], job) ? plan->shares[i].weight : 0;
    return weight;
}

static bool start_round(const kerf_plan *plan, track *t, int64_t job, double now)
{
    const double length =
        fmin(ldexp(first_round, (int)kerf_min((int64_t)t->round, 8)), longest_round);
    if (weight_left(plan, 0, job) == 0 || (t->round > 0 && plan->end - now < 1))
        return false;
    *t = (track){0, t->round + 1, plan->end - now < 1.5 * length ? plan->end : now + length};
    return true;
}

bool kerf_plan_next(kerf_plan *plan, int64_t job, kerf_task *task)
{
    const bool by_cases = plan->settings->cases > 0;
    const double now = kerf_now();
    track *t = &plan->tracks[by_cases ? 0 : job];
    const bool round_is_over = weight_left(plan, t->next, job) == 0;
    if (by_cases ? round_is_over
                 : (t->round == 0 || round_is_over) && !start_round(plan, t, job, now))
        return false;
    while (!is_open(&plan->shares[t->next], job))
        t->next++;
    /* What is left is divided anew each time, so a task that overran shortens the later ones. */
    const double fraction = plan->shares[t->next].weight / weight_left(plan, t->next, job);
    const share *s = &plan->shares[t->next++];
    *task = (kerf_task){s->unit, t->round << 32 | s->serial, 0, s->cases};
    if (!by_cases)
        task->deadline = now + (t->round_end - now) * fraction;
    else if (plan->end > 0)
        task->deadline = now + (plan->end - now) * fmin(1, fraction * (double)plan->settings->jobs);
    return true;
}

void kerf_plan_free(kerf_plan *plan)
{
    for (size_t i = 0; i < plan->unit_count; i++)
        kerf_text_free(&plan->units[i].kernels);
    free(plan->units);
    free(plan->shares);
    free(plan->tracks);
}
