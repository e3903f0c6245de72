// build: gcc -O2 -I NUMKONG/include numkong.c -o faults -lm
// Shows each fault of NumKong 7.8.7 without kerf, against a value that is known or computed here.
// Needs AVX2. Exits 0 if all is right.
#define NK_TARGET_HASWELL 1
#include <math.h>
#include <numkong/numkong.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int faults;

static void expect(const char *what, double got, double expected, double allowed)
{
    const int right =
        isnan(expected) ? isnan(got) : got == expected || fabs(got - expected) <= allowed;
    printf("%s  %s: %.10g, expected %.10g\n", right ? "right" : "WRONG", what, got, expected);
    faults += !right;
}

/* The signal that ends a distance of 8 bytes before an unmapped page. */
static int signal_of(void (*distance)(const nk_u8_t *, const nk_u8_t *, nk_size_t, nk_f32_t *))
{
    if (fork() == 0) {
        nk_u8_t *page = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(page + 4096, 4096, PROT_NONE);
        static const nk_u8_t other[16];
        nk_f32_t result;
        distance(page + 4096 - 8, other, 8, &result);
        _exit(result == 2);
    }
    int status;
    wait(&status);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void six_bit_distances_read_past_the_end(void)
{
    expect("signal in sqeuclidean_e2m3_serial", signal_of(nk_sqeuclidean_e2m3_serial), 0, 0);
    expect("signal in sqeuclidean_e2m3_haswell", signal_of(nk_sqeuclidean_e2m3_haswell), 0, 0);
    expect("signal in angular_e3m2_haswell", signal_of(nk_angular_e3m2_haswell), 0, 0);
}

static void i4_squares_are_unsigned(void)
{
    const nk_i4x2_t minus_ones = 0xFF;
    nk_i64_t sum;
    nk_u64_t squares;
    nk_reduce_moments_i4_haswell(&minus_ones, 2, 1, &sum, &squares);
    expect("reduce_moments_i4_haswell, squares of [-1, -1]", (double)squares, 2, 0);
}

static void serial_extreme_has_no_index(void)
{
    const nk_u8_t zero = 0;
    nk_u8_t min, max;
    nk_size_t min_at, max_at;
    nk_reduce_minmax_u8_serial(&zero, 1, 1, &min, &min_at, &max, &max_at);
    expect("reduce_minmax_u8_serial, index of the largest of [0]", (double)max_at, 0, 0);
}

static void u32_results_are_truncated(void)
{
    const nk_u32_t ones[4] = {1, 1, 1, 1};
    const nk_f64_t alpha = 1.9, beta = 0;
    nk_u32_t y[4];
    nk_each_scale_u32_haswell(ones, 4, &alpha, &beta, y);
    expect("each_scale_u32_haswell, 1.9 * 1", y[0], 2, 0);
}

/* The way back to f64 is serial, and exact. */
static double cast(nk_f32_t value, nk_dtype_t type)
{
    nk_u32_t narrow = 0;
    nk_f64_t wide;
    nk_cast_haswell(&value, nk_f32_k, 1, &narrow, type);
    nk_cast_serial(&narrow, type, 1, &wide, nk_f64_k);
    return wide;
}

static void casts_break_their_promises(void)
{
    expect("cast_haswell, 1e5 to e5m2", cast(1e5f, nk_e5m2_k), INFINITY, 0);
    expect("cast_haswell, 3e9 to i32", cast(3e9f, nk_i32_k), 2147483647, 0);
    expect("cast_haswell, Inf to u32", cast(INFINITY, nk_u32_k), 4294967295, 0);
    expect("cast_haswell, NaN to i8", cast(NAN, nk_i8_k), 0, 0);
    expect("cast_haswell, NaN to i16", cast(NAN, nk_i16_k), 0, 0);
    expect("cast_haswell, NaN to i32", cast(NAN, nk_i32_k), 0, 0);
    expect("cast_haswell, NaN to e4m3", cast(NAN, nk_e4m3_k), NAN, 0);
    expect("cast_haswell, NaN to e5m2", cast(NAN, nk_e5m2_k), NAN, 0);
    const nk_fui32_t low_payload = {.u = 0x7F800002};
    expect("cast_haswell, NaN to bf16", cast(low_payload.f, nk_bf16_k), NAN, 0);
}

static void jsd_of_close_values_loses_its_digits(void)
{
    const nk_f32_t values[2] = {1621 / 2048.0f, 1617 / 2048.0f};
    nk_f16_t halves[2];
    nk_f32_t distance;
    nk_cast_serial(values, nk_f32_k, 2, halves, nk_f16_k);
    const double a = values[0], b = values[1], mean = (a + b) / 2;
    const double exact = sqrt((a * log(a / mean) + b * log(b / mean)) / 2);
    nk_jsd_f16_serial(halves, halves + 1, 1, &distance);
    expect("jsd_f16_serial", distance, exact, exact / 10);
    nk_jsd_f16_haswell(halves, halves + 1, 1, &distance);
    expect("jsd_f16_haswell", distance, exact, exact / 10);
}

static void rmsd_cancels(void)
{
    const nk_f64_t points[6] = {4, -1, -1, 3, 4, 1};
    nk_f64_t rmsd;
    nk_kabsch_f64_serial(points, points, 2, NULL, NULL, NULL, NULL, &rmsd);
    expect("kabsch_f64_serial of equal points", rmsd, 0, 1e-12);
    nk_kabsch_f64_haswell(points, points, 2, NULL, NULL, NULL, NULL, &rmsd);
    expect("kabsch_f64_haswell of equal points", rmsd, 0, 1e-12);
}

static void scale_of_equal_points_is_nan(void)
{
    nk_f32_t values[42], rmsd;
    nk_f16_t points[42];
    for (int i = 0; i < 42; i++)
        values[i] = i < 21 ? 3 : (nk_f32_t)(i - 20);
    nk_cast_serial(values, nk_f32_k, 42, points, nk_f16_k);
    nk_umeyama_f16_haswell(points, points + 21, 7, NULL, NULL, NULL, NULL, &rmsd);
    expect("umeyama_f16_haswell from seven equal points", rmsd, sqrt(108), 1e-3);
}

static void angle_of_zero_vectors_is_nan(void)
{
    const nk_f32_t zeros[2] = {0, 0};
    nk_f64_t angles[4];
    nk_angulars_symmetric_f32_haswell(zeros, 2, 1, sizeof *zeros, angles, 2 * sizeof *angles, 0, 2);
    expect("angulars_symmetric_f32_haswell of zeros", angles[1], 0, 0);
}

static void sine_misses_its_bound(void)
{
    const double ulp = 0x1p-24;
    expect("f32_sin(1.57)", nk_f32_sin(1.57f), sin(1.57f), 3 * ulp);
    expect("f32_cos(0)", nk_f32_cos(0), 1, 6 * ulp);
}

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    six_bit_distances_read_past_the_end();
    i4_squares_are_unsigned();
    serial_extreme_has_no_index();
    u32_results_are_truncated();
    casts_break_their_promises();
    jsd_of_close_values_loses_its_digits();
    rmsd_cancels();
    scale_of_equal_points_is_nan();
    angle_of_zero_vectors_is_nan();
    sine_misses_its_bound();
    return faults != 0;
}
