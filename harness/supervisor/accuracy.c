#include "harness/supervisor/accuracy.h"

#include "harness/case/describe.h"
#include "harness/protocol/accuracy.h"

#include <stdlib.h>

/* A smaller error would not show in a plot. */
static const double least_stored_error = 0.001;

enum { MOST_NAMED = 5 };

/* As far as is known: an instruction set may lack some of the target's kernels. */
static bool runs(const kerf_unit *unit, const kerf_kernel_info *kernel)
{
    return !unit->problem.text[0] &&
           kerf_list_holds(kerf_text_string(&unit->kernels), kernel->name) &&
           (unit->present.size == 0 || kerf_list_holds(unit->present.data, kernel->name));
}

#define EACH_KERNEL(kernel, unit)                                        \
    for (const kerf_kernel_info *(kernel) = (unit)->entry->info.kernels; \
         (kernel) < (unit)->entry->info.kernels + (unit)->entry->info.kernel_count; (kernel)++)

int64_t kerf_cases_of_every_input(const kerf_settings *settings)
{
    size_t count;
    kerf_unit *units = kerf_units_make(settings, &count);
    int64_t cases = 0;
    for (const kerf_unit *unit = units; unit < units + count; unit++)
        EACH_KERNEL (kernel, unit)
            cases += runs(unit, kernel) ? kernel->input_cases : 0;
    kerf_units_free(units, count);
    return cases;
}

static void store(kerf_db *db, const char *setup, const kerf_kernel_info *kernel,
                  const kerf_accuracy *accuracy)
{
    kerf_text input = {0};
    int64_t wrong = 0;
    for (int i = 0; i < KERF_ERROR_BINS; i++) {
        const kerf_error_bin *bin = &accuracy->bins[i];
        wrong += bin->wrong;
        if (bin->wrong == 0 && bin->error < least_stored_error)
            continue;
        kerf_describe_scalar(accuracy->dtype, bin->input, &input);
        kerf_db_add_error_bin(db, &(kerf_error_bin_record){setup, kernel->name, i, bin->wrong,
                                                           bin->error, input.data});
        kerf_text_clear(&input);
    }
    if (accuracy->worst > 0)
        kerf_describe_scalar(accuracy->dtype, accuracy->input, &input);
    kerf_db_add_accuracy(
        db, &(kerf_accuracy_record){setup, kernel->name, kernel->op, accuracy->params,
                                    accuracy->exhaustive, accuracy->inputs, accuracy->tried, wrong,
                                    accuracy->faults, accuracy->declined, accuracy->worst,
                                    accuracy->in_ulps, kerf_text_string(&input), accuracy->got,
                                    accuracy->expected});
    kerf_text_free(&input);
}

void kerf_journal_accuracy(kerf_journal *journal, const kerf_unit *unit, kerf_wire *payload)
{
    static kerf_accuracy accuracy;
    kerf_wire_accuracy(payload, &accuracy);
    kerf_db_begin(journal->db);
    EACH_KERNEL (kernel, unit)
        if (!payload->broken && kerf_same(kernel->name, accuracy.kernel))
            store(journal->db, kerf_journal_setup(journal, unit).text, kernel, &accuracy);
    kerf_journal_commit(journal);
}

/* A kernel of which no worker has reported gets its row too. */
static void store_unreported(kerf_journal *journal)
{
    const kerf_plan *plan = journal->plan;
    kerf_db_begin(journal->db);
    for (const kerf_unit *unit = plan->units; unit < plan->units + plan->unit_count; unit++)
        EACH_KERNEL (kernel, unit)
            if (runs(unit, kernel))
                store(journal->db, kerf_journal_setup(journal, unit).text, kernel,
                      &(kerf_accuracy){.exhaustive = kernel->dtype != KERF_F64,
                                       .inputs = kernel->inputs});
    kerf_journal_commit(journal);
}

void kerf_find_untried_inputs(kerf_journal *journal, kerf_run_outcome *outcome)
{
    kerf_table kernels;
    kerf_text message = {0};
    int64_t count = 0;
    store_unreported(journal);
    kerf_journal_read(journal, KERF_ACCURACY_OF_RUN, KERF_WITH(journal->run), &kernels);
    kerf_db_begin(journal->db);
    KERF_EACH_ROW (row, kernels) {
        if (kerf_row_int(row, "tried") >= kerf_row_int(row, "inputs"))
            continue;
        const char *target = kerf_row_text(row, "target");
        const char *kernel = kerf_row_text(row, "kernel");
        char *what = kerf_format_string("%s was tried on only %s of its inputs, on %s", kernel,
                                        kerf_row_text(row, "share"), kerf_row_text(row, "isa"));
        kerf_db_put_loss(journal->db,
                         &(kerf_loss_record){journal->part, target, kernel, "untried", what});
        if (count++ < MOST_NAMED)
            kerf_text_item(&message, "\nkerf: ", "not done: %s: %s", target, what);
        free(what);
    }
    kerf_journal_commit(journal);
    if (count > MOST_NAMED)
        kerf_text_printf(&message, "\nkerf: the report lists the others");
    outcome->only_inputs_left = count > 0 && !outcome->undone.text[0] && !journal->failure.text[0];
    if (outcome->only_inputs_left)
        KERF_SET_STRING(outcome->undone.text, message.data);
    kerf_text_free(&message);
    kerf_table_free(&kernels);
}
