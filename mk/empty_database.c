/* Run by the build: writes a database with no rows, which each new workspace starts from. Copying
 * it takes a quarter of the time that creating the tables does. */
#include "db/db.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    kerf_error error = {"usage: empty FILE"};
    kerf_db *db = count == 2 ? kerf_db_open(arguments[1], true, &error) : NULL;
    if (!db)
        fprintf(stderr, "%s\n", error.text);
    kerf_db_close(db);
    return !db;
}
