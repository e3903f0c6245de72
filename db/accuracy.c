/* Storing what `kerf accuracy` measures. Ties go by the input's text, so that the order in which
 * the workers end does not matter. */
#include "db/connection.h"

void kerf_db_add_accuracy(kerf_db *db, const kerf_accuracy_record *a)
{
    kerf_db_execute(db,
                    "INSERT INTO kernel_accuracy VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, '', "
                    "'', '') ON CONFLICT DO UPDATE SET tried = tried + ?7, wrong = wrong + ?8, "
                    "faults = faults + ?9, declined = declined + ?10",
                    "ssspiiiiii", a->setup, a->kernel, a->op, a->params, a->exhaustive, a->inputs,
                    a->tried, a->wrong, a->faults, a->declined);
    kerf_db_execute(db,
                    "UPDATE kernel_accuracy SET (worst, in_ulps, input, got, expected) = "
                    "(?3, ?4, ?5, ?6, ?7) WHERE (setup, kernel) = (?1, ?2) "
                    "AND (?3, input) > (worst, ?5)",
                    "ssrippp", a->setup, a->kernel, a->worst, a->in_ulps, a->input, a->got,
                    a->expected);
}

void kerf_db_add_error_bin(kerf_db *db, const kerf_error_bin_record *b)
{
#define IS_WORSE "(?4 > 0, ?5, input) > (wrong > 0, error, ?6)"
    kerf_db_execute(db,
                    "INSERT INTO error_bins VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                    "wrong = wrong + ?4, error = iif(" IS_WORSE ", ?5, error), "
                    "input = iif(" IS_WORSE ", ?6, input)",
                    "ssiirp", b->setup, b->kernel, b->bin, b->wrong, b->error, b->input);
}
