/* A plan is what follows from a case's shapes and layouts alone: its geometry, and where each
 * scalar lies. Cases that differ only in their values or placement share one. A plan's memory is
 * mapped once, and lasts as long as the process. */
#ifndef KERF_MEMORY_PLAN_H
#define KERF_MEMORY_PLAN_H

#include "harness/case/case.h"

/* A tensor's scalars in row-major order, as runs in which they lie side by side. A short run would
 * cost more in loops than it saves, so those are listed scalar by scalar. */
typedef struct {
    int64_t *offsets; /* of the runs, in bytes from the tensor's lowest */
    int64_t runs, length;
    int64_t row; /* the scalars that lie side by side: a multiple of `length` */
    kerf_dtype scalar;
    size_t width, size; /* the bytes of a scalar, and of the tensor with its gaps */
    size_t origin;      /* the offset of the element at index 0 */
    bool solid;         /* each byte belongs to one element */
} kerf_walk;

typedef struct {
    kerf_geometry geometry;
    kerf_walk walks[KERF_MAX_TENSORS]; /* a tiled tensor has no runs */
    /* What it was made from. `op` is NULL if no other case may use it. */
    const kerf_op *op;
    kerf_dtype dtype, out_dtype;
    kerf_layout layouts[KERF_MAX_TENSORS];
} kerf_plan;

/* For a valid case, or for the `geometry` given. It keeps a plan that suits the case already. False
 * if the case is past a limit. */
bool kerf_plan_compile(kerf_plan *plan, const kerf_case *it, const kerf_geometry *geometry);

static inline int64_t kerf_walk_scalars(const kerf_walk *walk)
{
    return walk->runs * walk->length;
}

/* The offset of a scalar, given its row-major position. */
static inline int64_t kerf_walk_offset(const kerf_walk *walk, int64_t scalar)
{
    return walk->offsets[scalar / walk->length] + scalar % walk->length * (int64_t)walk->width;
}

/* These move scalars between a dense list of their bits and `memory`, a tensor's lowest byte. */
void kerf_scatter(const kerf_walk *walk, const uint64_t *bits, uint8_t *memory);
void kerf_gather(const kerf_walk *walk, const uint8_t *memory, uint64_t *bits);
bool kerf_holds(const kerf_walk *walk, const uint8_t *memory, const uint64_t *bits);
void kerf_scatter_one(const kerf_walk *walk, uint64_t bits,
                      uint8_t *memory); /* into every scalar */

/* The walk of `count` scalars that lie side by side. */
kerf_walk kerf_dense_walk(int64_t count, size_t width);

#endif
