/* A unit is one target on one instruction set in one lane. Units borrow their settings, and
 * kerf_units_free releases the rest. */
#ifndef KERF_SUPERVISOR_UNITS_H
#define KERF_SUPERVISOR_UNITS_H

#include "harness/supervisor/settings.h"

typedef struct {
    char text[128];
} kerf_label;

typedef struct {
    const kerf_group *group;
    const kerf_entry *entry;
    const char *isa;
    kerf_text kernels, favoured; /* as a request has them */
    int64_t kernel_count;
    kerf_text present;  /* likewise, all that it has on this instruction set, once that is known */
    kerf_text answered; /* likewise, the ids of the findings that its workers have run */
    kerf_text unproved; /* and those of them that passed, but not under their sanitizers */
    kerf_text declined; /* and those whose case the kernel did not take */
    kerf_label build;
    kerf_error problem;           /* why it does not run, or no longer; empty if it does */
    double weight;                /* its share of the time; 0 if it cannot run */
    int64_t cases;                /* judged so far */
    char version[KERF_LINE_SIZE]; /* as its worker gave it, which for a device is its own; or empty
                                   */
} kerf_unit;

/* The units of this shard. Those of one entry are next to each other. */
kerf_unit *kerf_units_make(const kerf_settings *settings, size_t *count);
/* False if it has no such kernel, or no longer. */
bool kerf_unit_drop_kernel(kerf_unit *unit, const char *kernel);

void kerf_units_free(kerf_unit *units, size_t count);

/* For a list of names, each between spaces. */
bool kerf_list_holds(const char *list, const char *name);

#endif
