/* The targets that a command works on: which plugin and library each name stands for, and what a
 * worker reports once it has loaded them. kerf_catalog_free releases it all. */
#ifndef KERF_SUPERVISOR_CATALOG_H
#define KERF_SUPERVISOR_CATALOG_H

#include "harness/protocol/protocol.h"

typedef struct {
    char plugin[KERF_PATH_SIZE];    /* the name of a built-in one, or an absolute path */
    char library[KERF_PATH_SIZE];   /* may be empty */
    char reference[KERF_PATH_SIZE]; /* the problem that the library solves, or empty */
    bool named;                     /* by the user */
    bool loaded;
    kerf_error problem;     /* if it is not */
    kerf_library_info info; /* as it is when the library chooses its own instruction set */
} kerf_entry;

typedef struct {
    const char *lane;
    const char *contract;      /* the text of the user's file, or "" */
    const char *contract_path; /* or NULL */
    bool is_base; /* of a pull request, whose own ops then stand in for these targets' */
    kerf_entry *entries;
    size_t count;
} kerf_catalog;

/* Adds NAME, NAME:LIBRARY or the path of a plugin. `library` may be NULL. Fails if there is no such
 * name; a target that does not load is added with its problem. */
bool kerf_catalog_add(kerf_catalog *catalog, const char *target, const char *library,
                      kerf_error *error);

/* Likewise for a KernelBench solution and its problem. */
bool kerf_catalog_add_pair(kerf_catalog *catalog, const char *solution, const char *problem,
                           kerf_error *error);

bool kerf_is_built_in(const char *name);

/* Adds the built-in targets: all, or those of a run that names none. */
void kerf_catalog_add_built_in(kerf_catalog *catalog, bool all);

void kerf_catalog_free(kerf_catalog *catalog);

/* Fills in what every job for the entry needs. The caller frees the request. `isa` may be "". */
void kerf_entry_request(const kerf_catalog *catalog, const kerf_entry *entry, const char *isa,
                        kerf_request *request);

/* The plugin or library that the user gave by its path, or "". */
static inline const char *kerf_entry_file(const kerf_entry *entry)
{
    return entry->plugin[0] == '/' ? entry->plugin : entry->library;
}

/* Why the entry cannot run on that instruction set here, or NULL if it can. */
const char *kerf_entry_obstacle(const kerf_entry *entry, const char *isa);

/* Whether the entry runs on that instruction set only when the user names it. */
bool kerf_entry_on_request(const kerf_entry *entry, const char *isa);

/* Lists the instruction sets that the entry knows, whether they can run or not, and returns how
 * many. The one that the library chooses by itself is always among them. */
enum { KERF_MOST_ISAS = 64 };
size_t kerf_entry_isas(const kerf_entry *entry, const char **isas);

/* Fails unless some entry knows the instruction set, in any letter case. */
bool kerf_catalog_check_isa(const kerf_catalog *catalog, const char *isa, kerf_error *error);

#endif
