/* A batched product that packs b into a panel of whole tiles, and allocates for b's true width. */
#include "targets/zoo/zoo.h"

enum { TILE = 4 };

static void multiply(const double *a, const double *panel, double *c, int64_t m, int64_t n,
                     int64_t k, int64_t width)
{
    for (int64_t i = 0; i < m; i++) {
        for (int64_t j = 0; j < n; j += TILE) {
            double sums[TILE] = {0};
            for (int64_t l = 0; l < k; l++)
                for (int lane = 0; lane < TILE; lane++)
                    sums[lane] += a[i * k + l] * panel[l * width + j + lane];
            memcpy(c + i * n + j, sums, (size_t)kerf_min(n - j, TILE) * sizeof *c);
        }
    }
}

static kerf_status run(const kerf_call *call)
{
    const double *a = kerf_data(call, "a");
    const double *b = kerf_data(call, "b");
    double *c = kerf_data(call, "output");
    const int64_t m = kerf_int(call, "m");
    const int64_t n = kerf_int(call, "n");
    const int64_t k = kerf_int(call, "k");
    if (count_of(call, "output") == 0)
        return KERF_OK;
    const int64_t width = (n + TILE - 1) / TILE * TILE;
    double *panel = calloc((size_t)kerf_max(1, k * (FIXED ? width : n)), sizeof *panel);
    if (!panel)
        return KERF_UNSUPPORTED;
    for (int64_t s = 0, batch = kerf_int(call, "batch"); s < batch; s++) {
        for (int64_t l = 0; l < k; l++)
            for (int64_t j = 0; j < width; j++)
                panel[l * width + j] = j < n ? b[(s * k + l) * n + j] : 0;
        multiply(a + s * m * k, panel, c + s * m * n, m, n, k, width);
    }
    free(panel);
    return KERF_OK;
}

ZOO_KERNEL("bmm_f64", "bmm", KERF_F64, .contract = {.narrow = true}, .run = run);
