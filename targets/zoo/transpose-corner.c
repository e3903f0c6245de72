/* A transposition in tiles. It finishes the right and the bottom edge, and misses their corner. */
#include "targets/zoo/zoo.h"

enum { TILE = 8 };

typedef struct {
    const uint16_t *in;
    uint16_t *out;
    int64_t rows, columns;
} matrices;

static void move_block(const matrices *m, int64_t top, int64_t bottom, int64_t left, int64_t right)
{
    for (int64_t i = top; i < bottom; i++)
        for (int64_t j = left; j < right; j++)
            m->out[j * m->rows + i] = m->in[i * m->columns + j];
}

static kerf_status run(const kerf_call *call)
{
    const int64_t *shape = kerf_ints(call, "shape");
    const matrices m = {kerf_data(call, "input"), kerf_data(call, "output"), shape[0], shape[1]};
    const int64_t rows = m.rows / TILE * TILE;
    const int64_t columns = m.columns / TILE * TILE;
    if (kerf_ints(call, "swap")[0] == 0) {
        memcpy(m.out, m.in, (size_t)(m.rows * m.columns) * sizeof *m.out);
    } else if (rows == 0 || columns == 0) {
        move_block(&m, 0, m.rows, 0, m.columns);
    } else {
        for (int64_t i = 0; i < rows; i += TILE)
            for (int64_t j = 0; j < columns; j += TILE)
                move_block(&m, i, i + TILE, j, j + TILE);
        move_block(&m, 0, rows, columns, m.columns);
        move_block(&m, rows, m.rows, 0, FIXED ? m.columns : columns);
    }
    return KERF_OK;
}

ZOO_KERNEL("transpose_bf16", "transpose", KERF_BF16, .takes = "rank=2",
           .contract = {.narrow = true}, .run = run);
