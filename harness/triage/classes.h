/* The classes of values and layouts in which triggers are stated. */
#ifndef KERF_TRIAGE_CLASSES_H
#define KERF_TRIAGE_CLASSES_H

#include "harness/case/case.h"

/* From the plainest to the most exotic. */
typedef enum {
    KERF_ONE,
    KERF_POSITIVE,
    KERF_NEGATIVE,
    KERF_ZERO,
    KERF_NAN,
    KERF_INFINITE,
    KERF_HUGE,   /* towards overflow */
    KERF_MINUTE, /* towards underflow */
    KERF_VALUE_CLASSES
} kerf_value_class;
extern const char *const kerf_value_class_names[];

enum { KERF_ALL_VALUES = (1 << KERF_VALUE_CLASSES) - 1 };

kerf_value_class kerf_class_of(kerf_dtype dtype, long double value);
kerf_value_class kerf_scalar_class(const kerf_case *it, int param);

/* The values that minimizing prefers, plainest first. Each class has at least one. */
enum { KERF_PLAIN_VALUES = 18 };
long double kerf_plain_value(kerf_dtype dtype, int rank);

/* The rank of a value among those, or KERF_PLAIN_VALUES. */
int kerf_plain_rank(kerf_dtype dtype, long double value);

/* The classes that occur in an input tensor, one bit each. */
unsigned kerf_classes_in(const kerf_case *it, const kerf_geometry *geometry, int tensor);

/* The tensor holds nothing but unremarkable numbers, by its fill rule. */
bool kerf_has_ordinary_values(const kerf_case *it, int tensor);

typedef enum {
    KERF_DENSE,
    KERF_GAPPED,
    KERF_REVERSED,
    KERF_BROADCAST,
    KERF_LAYOUT_CLASSES
} kerf_layout_class;
extern const char *const kerf_layout_class_names[];

enum { KERF_ALL_LAYOUTS = (1 << KERF_LAYOUT_CLASSES) - 1 };

kerf_layout_class kerf_layout_class_of(const kerf_layout *layout);

/* Makes a layout the plainest of its class. */
void kerf_layout_set_class(kerf_layout *layout, kerf_layout_class class);

#endif
