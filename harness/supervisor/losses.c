#include "harness/supervisor/losses.h"

#include "base/cpu.h"
#include "base/globs.h"
#include "harness/supervisor/provenance.h"
#include "harness/supervisor/results.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* A run that is short by design is held to account only for kernels that it has tried this often.
 */
enum { FAIR_TRIES = 100, MOST_NAMED = 5 };

typedef enum { STOPPED, UNCHECKED, GONE, DECLINES, UNPROVED } loss_kind;
static const char *const kind_names[] = {"stopped", "unchecked", "gone", "declines", "unproved"};

typedef struct {
    kerf_journal *journal;
    const kerf_settings *settings;
    const kerf_unit *units, *end; /* of one entry */
    kerf_table earlier;           /* its losses */
    kerf_text named;              /* its kernels that have a loss, each between spaces */
    kerf_text message;
    int64_t count;
    bool about_kernels;
    bool needs_all; /* a KernelBench pair without a finding passes only if each kernel does */
} search;

static bool happened_before(const search *s, const char *kernel, loss_kind kind, const char *excuse)
{
    KERF_EACH_ROW (row, s->earlier)
        if (kerf_row_is(row, "kernel", kernel) && kerf_row_is(row, "kind", kind_names[kind]) &&
            kerf_row_is(row, "excuse", excuse))
            return true;
    return false;
}

/* A kernel may come to decline yet more, so a reason for declining serves once. */
static const char *excuse_for(const search *s, const char *kernel, loss_kind kind)
{
    const kerf_accepted *accepted = &s->settings->accepted;
    char *whole = kerf_format_string("%s:%s", s->units->entry->info.name, kernel);
    const char *found = NULL;
    for (size_t i = 0; !found && i < accepted->excuse_count; i++) {
        const kerf_excuse *excuse = &accepted->excuses[i];
        if ((kerf_matches_any(excuse->glob, kernel) || kerf_matches_any(excuse->glob, whole)) &&
            !(kind == DECLINES && happened_before(s, kernel, kind, excuse->reason)))
            found = excuse->reason;
    }
    free(whole);
    return found;
}

static void add_loss(search *s, loss_kind kind, const char *kernel, const char *format, ...)
    KERF_PRINTF(4);
static void add_loss(search *s, loss_kind kind, const char *kernel, const char *format, ...)
{
    const char *target = kind == STOPPED ? "" : s->units->entry->info.name;
    /* A pull request does not answer for what the last night lost. */
    if (kerf_list_holds(kerf_text_string(&s->named), kernel) ||
        (s->settings->mode == KERF_MODE_PULL_REQUEST && happened_before(s, kernel, kind, "")))
        return;
    kerf_error what;
    va_list values;
    va_start(values, format);
    vsnprintf(what.text, sizeof what.text, format, values);
    va_end(values);
    const char *excuse = kind >= GONE ? excuse_for(s, kernel, kind) : NULL;
    kerf_db_begin(s->journal->db);
    kerf_db_put_loss(s->journal->db, &(kerf_loss_record){s->journal->part, target, kernel,
                                                         kind_names[kind], what.text, excuse});
    kerf_journal_commit(s->journal);
    kerf_text_printf(&s->named, " %s ", kernel);
    s->about_kernels |= kind >= GONE && !excuse;
    if (!excuse && s->count++ < MOST_NAMED)
        kerf_text_item(&s->message, "\nkerf: ", "not done: %s%s%s", target, *target ? ": " : "",
                       what.text);
}

/* Whether a share has grown by far more than chance allows. `strict` is for the sweep's own draws;
 * a guided engine's mix of cases changes from run to run. */
static bool declines_far_more(double declined, double tried, double declined_now, double tried_now,
                              bool strict)
{
    const double pooled = (declined + declined_now) / (tried + tried_now);
    const double chance = 4 * sqrt(pooled * (1 - pooled) * (1 / tried + 1 / tried_now));
    const double before = declined / tried;
    const double now = declined_now / tried_now - chance;
    return strict ? now > 3 * before + 0.05 || 1 - now < 0.75 * (1 - before)
                  : now > 10 * before + 0.25 || 1 - now < 0.25 * (1 - before);
}

static void compare_declines(search *s, const kerf_row *row)
{
    enum { LEAST_DRAWS = 20 };
    const bool drawn =
        kerf_row_int(row, "drawn") >= LEAST_DRAWS && kerf_row_int(row, "drawn_now") >= LEAST_DRAWS;
    const double tried = kerf_row_real(row, drawn ? "drawn" : "tried");
    const double tried_now = kerf_row_real(row, drawn ? "drawn_now" : "tried_now");
    const double declined = kerf_row_real(row, drawn ? "declined" : "rejected");
    const double declined_now = kerf_row_real(row, drawn ? "declined_now" : "rejected_now");
    if (tried >= LEAST_DRAWS && tried_now >= LEAST_DRAWS &&
        declines_far_more(declined, tried, declined_now, tried_now, drawn))
        add_loss(s, DECLINES, kerf_row_text(row, "kernel"),
                 "%s declines %.0f%% of its cases on %s, and declined %.0f%% before",
                 kerf_row_text(row, "kernel"), 100 * declined_now / tried_now,
                 kerf_row_text(row, "isa"), 100 * declined / tried);
}

static bool has_kernel(const kerf_unit *unit, const char *kernel)
{
    const kerf_library_info *info = &unit->entry->info;
    if (unit->present.size > 0)
        return kerf_list_holds(unit->present.data, kernel);
    bool has = !kerf_same(unit->isa, info->isa);
    for (size_t i = 0; i < info->kernel_count; i++)
        has |= kerf_same(info->kernels[i].name, kernel);
    return has && !unit->problem.text[0];
}

/* What the user has left out is not lost, and neither is what another CPU cannot run. */
static void compare_kernel(search *s, const kerf_row *row)
{
    const kerf_group *group = s->units->group;
    const char *isa = kerf_row_text(row, "isa");
    kerf_kernel_info kernel = {0};
    kerf_error unknown;
    KERF_SET_STRING(kernel.name, kerf_row_text(row, "kernel"));
    KERF_SET_STRING(kernel.op, kerf_row_text(row, "op"));
    kerf_find_dtype(kerf_row_text(row, "dtype"), &kernel.dtype, &unknown);
    kernel.out_dtype = kernel.dtype;
    if (!kerf_selects(&group->selection, &kernel) ||
        (group->isa ? strcasecmp(group->isa, isa) != 0
                    : kerf_entry_on_request(s->units->entry, isa)))
        return;
    const kerf_unit *unit = s->units;
    while (unit < s->end && !kerf_row_is(row, "place", kerf_place_of(unit).text))
        unit++;
    const bool ran = unit < s->end && unit->present.size > 0;
    if (unit < s->end && has_kernel(unit, kernel.name))
        compare_declines(s, row);
    else if (kerf_row_is(row, "cpu", kerf_cpu_name()) || !s->units->entry->loaded ||
             (ran && kerf_same(isa, "default")))
        add_loss(s, GONE, kernel.name, "%s is gone; it was judged on %s in run %s", kernel.name,
                 isa, kerf_row_text(row, "last_run"));
}

static const kerf_row *row_of(const kerf_table *table, const char *kernel)
{
    KERF_EACH_ROW (row, *table)
        if (kerf_row_is(row, "kernel", kernel))
            return row;
    return NULL;
}

/* A kernel that has always declined everything is one that this machine cannot run. */
static void check_proof(search *s, const char *kernel, const kerf_row *work, bool judged_before)
{
    const int64_t cases = work ? kerf_row_int(work, "cases") : 0;
    const int64_t rejected = work ? kerf_row_int(work, "rejected") : 0;
    const int64_t tried =
        cases + rejected > 0 || !work ? cases + rejected : kerf_row_int(work, "skipped");
    if ((work && (kerf_row_int(work, "proving") > 0 || kerf_row_int(work, "fails"))) ||
        (!s->needs_all && ((cases == 0 && rejected > 0 && !judged_before) ||
                           (s->settings->mode != KERF_MODE_NIGHTLY && tried < FAIR_TRIES))))
        return;
    if (cases > 0)
        add_loss(s, UNPROVED, kernel,
                 "%s passed only cases that prove nothing, such as empty ones (%" PRId64
                 ", and %" PRId64 " declined)",
                 kernel, cases, rejected);
    else
        add_loss(s, UNPROVED, kernel,
                 rejected > 0 ? "%s declined every case"
                 : tried > 0  ? "%s postponed every case"
                              : "%s got no case; give the run more time",
                 kernel);
}

static void check_proofs(search *s, const char *setup, const kerf_table *before)
{
    const kerf_library_info *info = &s->units->entry->info;
    kerf_table now;
    kerf_journal_read(s->journal, KERF_KERNELS_NOW, KERF_WITH(setup), &now);
    s->needs_all = s->units->entry->reference[0];
    KERF_EACH_ROW (row, now)
        s->needs_all &= !kerf_row_int(row, "fails");
    for (size_t i = 0; i < info->kernel_count; i++) {
        const char *name = info->kernels[i].name;
        bool due = false;
        for (const kerf_unit *unit = s->units; unit < s->end; unit++)
            due |=
                kerf_list_holds(kerf_text_string(&unit->kernels), name) && has_kernel(unit, name);
        if (due)
            check_proof(s, name, row_of(&now, name), row_of(before, name) != NULL);
    }
    kerf_table_free(&now);
}

/* A finding that is not accepted must be seen to pass, or the night cannot. */
static void check_findings(search *s, const kerf_unit *unit, bool fails_anyway)
{
    kerf_table cases = kerf_journal_cases(s->journal, unit, true);
    KERF_EACH_ROW (row, cases) {
        const char *id = kerf_row_text(row, "id");
        const char *kernel = kerf_row_text(row, "kernel");
        if (!kerf_row_int(row, "gates"))
            continue;
        if (kerf_list_holds(kerf_text_string(&unit->unproved), id))
            add_loss(s, UNCHECKED, kernel,
                     "%s in %s was found under sanitizers that this build lacks; build it with "
                     "them to check it",
                     id, kernel);
        else if (kerf_list_holds(kerf_text_string(&unit->declined), id))
            add_loss(s, UNCHECKED, kernel,
                     "%s no longer takes the case of %s; if that is meant: "
                     "kerf accept %s --because TEXT",
                     kernel, id, id);
        else if (!fails_anyway && has_kernel(unit, kernel) &&
                 !kerf_list_holds(kerf_text_string(&unit->answered), id))
            add_loss(s, UNCHECKED, kernel, "%s in %s was not run on %s; give the run more time", id,
                     kernel, unit->isa);
    }
    kerf_table_free(&cases);
}

static void search_entry(search *s, const kerf_run_outcome *outcome)
{
    const kerf_mode mode = s->settings->mode;
    const kerf_setup_id setup = kerf_journal_setup(s->journal, s->units);
    kerf_table before = {0};
    kerf_text_clear(&s->named);
    kerf_journal_read(s->journal, KERF_EARLIER_LOSSES, KERF_WITH(setup.text), &s->earlier);
    if (mode != KERF_MODE_RUN)
        kerf_journal_read(s->journal, KERF_KERNELS_BEFORE, KERF_WITH(setup.text), &before);
    KERF_EACH_ROW (row, before)
        compare_kernel(s, row);
    check_proofs(s, setup.text, &before);
    for (const kerf_unit *unit = s->units; mode == KERF_MODE_NIGHTLY && unit < s->end; unit++)
        if (unit->kernel_count > 0)
            check_findings(s, unit, outcome->findings > 0);
    kerf_table_free(&before);
    kerf_table_free(&s->earlier);
}

void kerf_find_losses(kerf_journal *journal, kerf_run_outcome *outcome)
{
    const kerf_plan *plan = journal->plan;
    const kerf_unit *const end = plan->units + plan->unit_count;
    search s = {journal, plan->settings, .end = plan->units};
    const bool gates = s.settings->mode != KERF_MODE_RUN;
    if (gates && outcome->interrupted)
        add_loss(&s, STOPPED, "", "a signal stopped the run early; what it found is stored");
    else if (gates && outcome->used_up_findings && outcome->known > 0)
        add_loss(&s, STOPPED, "",
                 "max-findings stopped the run early, and %" PRId64 " of its %" PRId64
                 " went to known findings; fix or accept those, or raise it",
                 outcome->known, s.settings->max_findings);
    const bool whole = !outcome->interrupted && !outcome->used_up_findings;
    while (whole && s.settings->mode != KERF_MODE_BASE && s.end < end) {
        for (s.units = s.end; s.end < end && s.end->entry == s.units->entry;)
            s.end++;
        /* One that was asked for and does not load is reported as a whole. */
        if (s.units->entry->loaded || !s.units->entry->named)
            search_entry(&s, outcome);
    }
    if (s.count > MOST_NAMED)
        kerf_text_printf(&s.message, "\nkerf: the report lists %" PRId64 " more",
                         s.count - MOST_NAMED);
    if (s.about_kernels)
        kerf_text_printf(&s.message,
                         "\nkerf: if that is meant: kerf accept --kernel NAME --because TEXT");
    if (s.count > 0 && !outcome->undone.text[0])
        KERF_SET_STRING(outcome->undone.text, s.message.data);
    kerf_text_free(&s.named);
    kerf_text_free(&s.message);
}
