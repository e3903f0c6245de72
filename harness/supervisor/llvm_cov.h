/* From raw profiles to places in the source, by llvm-profdata and llvm-cov. */
#ifndef KERF_SUPERVISOR_LLVM_COV_H
#define KERF_SUPERVISOR_LLVM_COV_H

#include "db/db.h"

/* `path` is as the compiler saw it. Both arguments last only for the call. */
typedef void kerf_place_visitor(void *context, const char *path, const kerf_place *place);

/* Visits each line, region and branch of `module`, once for each function that holds it. `folder`
 * is an absolute path, and holds nothing but profiles of that module; two files are added to it. */
bool kerf_visit_places(const char *module, const char *folder, kerf_place_visitor *visit,
                       void *context, kerf_error *error);

#endif
