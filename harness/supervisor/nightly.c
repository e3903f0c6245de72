#include "harness/supervisor/nightly.h"

#include "base/clock.h"
#include "harness/supervisor/process.h"
#include "harness/supervisor/results.h"

#include <poll.h>

/* How many times the usual share a favoured kernel brings to its unit. */
static const double favour = 3;

static int64_t favour_unit(kerf_unit *unit, const kerf_text *settled)
{
    const kerf_library_info *info = &unit->entry->info;
    int64_t count = 0;
    for (size_t i = 0; unit->weight > 0 && i < info->kernel_count; i++) {
        const char *name = info->kernels[i].name;
        if (kerf_list_holds(unit->kernels.data, name) &&
            !kerf_list_holds(kerf_text_string(settled), name)) {
            kerf_text_printf(&unit->favoured, " %s ", name);
            count++;
        }
    }
    unit->weight *= 1 + (favour - 1) * (double)count / (double)kerf_max(unit->kernel_count, 1);
    return count;
}

int64_t kerf_favour_kernels(kerf_plan *plan, kerf_journal *journal)
{
    int64_t total = 0;
    for (size_t i = 0; i < plan->unit_count;) {
        const kerf_entry *entry = plan->units[i].entry;
        kerf_text settled = {0};
        kerf_table kernels;
        kerf_journal_read(journal, KERF_SETTLED_KERNELS,
                          KERF_WITH(entry->info.name, plan->units[i].build.text, journal->run),
                          &kernels);
        KERF_EACH_ROW (row, kernels)
            kerf_text_printf(&settled, " %s ", kerf_row_text(row, "kernel"));
        int64_t count = 0;
        for (; i < plan->unit_count && plan->units[i].entry == entry; i++)
            count = kerf_max(count, favour_unit(&plan->units[i], &settled));
        total += count;
        kerf_table_free(&kernels);
        kerf_text_free(&settled);
    }
    return total;
}

static void take_result(void *result, kerf_message_type type, kerf_wire *payload)
{
    if (type == KERF_SAYS_RESULT)
        kerf_wire_result(payload, result);
}

static bool has_time(const kerf_plan *plan)
{
    return plan->kill_time == 0 || kerf_now() < plan->kill_time;
}

/* One that cannot be made now is tried again in the next run. */
static void store_repro(kerf_journal *journal, const kerf_unit *unit, const kerf_row *finding)
{
    kerf_request request = {
        .job = KERF_REPRO, .timeout = journal->plan->settings->timeout, .scratch = "repro.c"};
    kerf_result result = {0};
    kerf_worker worker;
    kerf_error unused;
    kerf_entry_request(&unit->group->catalog, unit->entry, unit->isa, &request);
    /* Where the program runs, the library's own choice may be another. */
    for (size_t i = 0; i < unit->entry->info.isa_count; i++)
        if (kerf_same(unit->entry->info.isas[i].name, unit->isa) && !unit->entry->info.isa_preset)
            KERF_SET_STRING(request.isa, unit->isa);
    kerf_text_printf(&request.kernels, " %s ", kerf_row_text(finding, "kernel"));
    kerf_request_add_case(&request, finding);
    if (request.stored_count > 0 &&
        kerf_worker_start(&worker, unit->group->catalog.lane, &request, &unused)) {
        while (kerf_worker_receive(&worker, take_result, &result) && has_time(journal->plan))
            poll(&(struct pollfd){.fd = worker.reports, .events = POLLIN}, 1, 20);
        if (kerf_worker_end(&worker, &unused) && result.state == KERF_RESULT_FAILED)
            kerf_journal_repro(journal, kerf_row_text(finding, "id"),
                               kerf_text_string(&result.report));
    }
    kerf_result_free(&result);
    kerf_request_free(&request);
}

void kerf_store_repros(const kerf_plan *plan, kerf_journal *journal)
{
    kerf_table findings;
    kerf_journal_read(journal, KERF_MISSING_REPROS, KERF_WITH(journal->part), &findings);
    KERF_EACH_ROW (row, findings)
        for (size_t i = 0; i < plan->unit_count && has_time(plan); i++)
            if (kerf_row_is(row, "setup", kerf_journal_setup(journal, &plan->units[i]).text))
                store_repro(journal, &plan->units[i], row);
    kerf_table_free(&findings);
}
