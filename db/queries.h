/* The SQL of each kerf_query. */
#ifndef KERF_DB_QUERIES_H
#define KERF_DB_QUERIES_H

#include "db/db.h"

extern const char *const kerf_query_texts[];

#endif
