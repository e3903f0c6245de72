/* Storing what cases have reached in the source. */
#include "db/connection.h"

#include "base/random.h"

void kerf_db_add_coverage(kerf_db *db, const kerf_source_record *file, const kerf_place *places,
                          size_t count)
{
    const uint64_t module = kerf_hash_string((uint64_t)file->module_hash, file->module);
    const int64_t id = (int64_t)kerf_hash_string(kerf_hash_string(module, file->build), file->path);
    if (file->text)
        kerf_db_execute(db, KERF_PUT_SOURCE, "ip", file->hash, file->text);
    sqlite3_stmt *put =
        kerf_db_statement(db, KERF_PUT_COVERED_FILE, "ississs", id, file->build, file->module,
                          file->module_hash, file->path, file->name, NULL);
    if (put && file->text)
        sqlite3_bind_int64(put, sqlite3_bind_parameter_count(put), file->hash);
    kerf_db_finish(db, put);
    for (size_t i = 0; i < count; i++)
        kerf_db_execute(db, KERF_PUT_PLACE, "iiiiii", id, places[i].line, places[i].column,
                        (int64_t)places[i].kind, places[i].end, (int64_t)places[i].reached);
}

void kerf_db_prune_coverage(kerf_db *db)
{
    const int files = kerf_db_execute(
        db,
        "DELETE FROM covered_files WHERE build NOT IN (SELECT build FROM setups "
        "WHERE (target, lane, file, run) IN (SELECT target, lane, file, max(run) FROM setups "
        "WHERE cases > 0 GROUP BY 1, 2, 3))",
        "");
    if (files > 0)
        kerf_db_execute(db,
                        "DELETE FROM sources WHERE hash NOT IN "
                        "(SELECT source FROM covered_files WHERE source NOT NULL)",
                        "");
}
