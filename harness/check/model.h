/* What kerf knows of a check: what its body may draw, and what it drew in one run. Models and their
 * kernels last as long as the process. */
#ifndef KERF_CHECK_MODEL_H
#define KERF_CHECK_MODEL_H

#include "harness/case/values.h"
#include "kerf/check.h"

enum { KERF_MOST_DRAWS = KERF_MAX_PARAMS + KERF_MAX_TENSORS };

typedef struct {
    const char *file;
    int line;
} kerf_source_place;

/* What is the same about a draw in each run. */
typedef struct {
    const char *name;
    kerf_draw_kind kind;
    kerf_dtype dtype;
    bool has_rows, reversed;
    uint32_t alignment;
    const char *const *choices;
    double plain;
    int index; /* of its parameter or tensor */
    kerf_source_place place;
} kerf_draw;

static inline bool kerf_draws_buffer(kerf_draw_kind kind)
{
    return kind >= KERF_DRAWS_IN;
}

/* The parts of a tolerance that were stated. */
typedef struct {
    bool any;
    double absolute, relative, ulps;
} kerf_stated;

/* One draw in one run. */
typedef struct {
    bool made;
    kerf_values values; /* also the range of a parameter */
    double value;       /* of a parameter */
    int64_t count, rows;
    bool special;
    double min, max; /* of an input, as they were stated, or NaN */
    kerf_stated stated;
} kerf_drawn;

/* A comparison in a body. */
typedef struct {
    kerf_comparison about;
    int earlier; /* on the same line, in one run */
} kerf_site;

typedef struct {
    const char *name;
    void (*body)(kerf_check *t);
    const kerf_contract *contract;
    kerf_source_place place;
    const char *body_text; /* names the body, in a message */

    kerf_draw draws[KERF_MOST_DRAWS]; /* in the order in which they are made */
    int draw_count, param_count, tensor_count;
    kerf_site *sites;
    size_t site_count;
    kerf_dtype dtype;
    bool changes_inputs;
    bool has_wide_size; /* one that may reach 2^31 */

    /* The latest trace: a run of the body that calls neither function. */
    kerf_drawn traced[KERF_MOST_DRAWS];
    bool has_trace;
    char *mistake; /* that it met, or NULL */
} kerf_check_model;

typedef struct {
    kerf_op op; /* first, so that a pointer to it leads here */
    kerf_check_model *model;
    const kerf_site *site;
    const char *reference_text; /* names the reference, in a message */
    int returned;               /* the tensor that holds the returned value, or -1 */
    int draw_of_param[KERF_MAX_PARAMS], draw_of_tensor[KERF_MAX_TENSORS]; /* -1 for that one */
} kerf_check_kernel;

static inline const kerf_check_kernel *kerf_check_kernel_of(const kerf_op *op)
{
    return (const kerf_check_kernel *)op;
}

/* The kernel for one site of a complete model. `name` must last. */
kerf_kernel kerf_kernel_of_site(kerf_check_model *model, const kerf_site *site, const char *name,
                                const char *op_name, const kerf_op **op);

#endif
