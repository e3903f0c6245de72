/* NumKong's kernels that work on each element, and those on points. */
#include "numkong.h"

#include <math.h>

enum { LONGEST = 300 };

#define SUM(type)                                     \
    KERF_CHECK(each_sum_##type, t)                    \
    {                                                 \
        const nk_size_t n = SIZE("n", 0, LONGEST, 1); \
        const void *a = IN("a", OF_##type(n));        \
        const void *b = IN("b", OF_##type(n));        \
        void *y = OUT("y", OF_##type(n));             \
        COMPARE(each_sum_##type, a, b, n, y)          \
    }

#define WEIGHTED(type, weight_type)                                            \
    const nk_size_t n = SIZE("n", 0, LONGEST, 1);                              \
    const void *alpha = IN("alpha", OF_##weight_type(1), .min = -4, .max = 4); \
    const void *beta = IN("beta", OF_##weight_type(1), .min = -4, .max = 4);   \
    const void *a = IN("a", OF_##type(n));                                     \
    void *y = OUT("y", OF_##type(n))

#define SCALE_AND_FMA(type, weight_type)                     \
    KERF_CHECK(each_scale_##type, t)                         \
    {                                                        \
        WEIGHTED(type, weight_type);                         \
        COMPARE(each_scale_##type, a, n, alpha, beta, y)     \
    }                                                        \
    KERF_CHECK(each_fma_##type, t)                           \
    {                                                        \
        WEIGHTED(type, weight_type);                         \
        const void *b = IN("b", OF_##type(n));               \
        const void *c = IN("c", OF_##type(n));               \
        COMPARE(each_fma_##type, a, b, c, n, alpha, beta, y) \
    }

#define BLEND(type, weight_type)                            \
    KERF_CHECK(each_blend_##type, t)                        \
    {                                                       \
        WEIGHTED(type, weight_type);                        \
        const void *b = IN("b", OF_##type(n));              \
        COMPARE(each_blend_##type, a, b, n, alpha, beta, y) \
    }

#define NO_BLEND(type, weight_type) SUM(type) SCALE_AND_FMA(type, weight_type)
#define NO_SUM(type, weight_type) BLEND(type, weight_type) SCALE_AND_FMA(type, weight_type)
#define ARITHMETIC(type, weight_type) SUM(type) NO_SUM(type, weight_type)

ARITHMETIC(f64, f64)
ARITHMETIC(f32, f32)
ARITHMETIC(f16, f32)
ARITHMETIC(bf16, f32)
ARITHMETIC(e4m3, f32)
ARITHMETIC(e5m2, f32)
ARITHMETIC(i8, f32)
ARITHMETIC(u8, f32)
NO_BLEND(i16, f32)
NO_BLEND(u16, f32)
NO_BLEND(i32, f64)
NO_BLEND(u32, f64)
NO_SUM(f32c, f32c)
NO_SUM(f64c, f64c)

#define FUNCTION(name, type)                          \
    KERF_CHECK(each_##name##_##type, t)               \
    {                                                 \
        const nk_size_t n = SIZE("n", 0, LONGEST, 1); \
        const void *x = IN("x", OF_##type(n));        \
        void *y = OUT("y", OF_##type(n));             \
        COMPARE(each_##name##_##type, x, n, y)        \
    }

FUNCTION(sin, f64)
FUNCTION(sin, f32)
FUNCTION(cos, f64)
FUNCTION(cos, f32)
FUNCTION(atan, f64)
FUNCTION(atan, f32)

/* Twins may share a fault. trigonometry/serial.h promises 3 ULPs from -2 pi to 2 pi. */
#define BOUND(name)                                                        \
    KERF_CHECK(name##_f32_against_libm, t)                                 \
    {                                                                      \
        const float *x = IN("x", OF_f32(1), .min = -6.28, .max = 6.28);    \
        kerf_returns(t, .ulps = 3);                                        \
        KERF_COMPARE_CALLS(t, (float)name((double)*x), nk_f32_##name(*x)); \
    }

BOUND(sin)
BOUND(cos)

/* cast.h promises rounding to nearest, ties to even, so both sides must agree exactly. */
#define CAST(from, to)                                          \
    KERF_CHECK(cast_##from##_to_##to, t)                        \
    {                                                           \
        const nk_size_t n = SIZE("n", 0, LONGEST, 1);           \
        const void *x = IN("x", OF_##from(n), .special = true); \
        void *y = OUT("y", OF_##to(n), .ulps = 0);              \
        COMPARE(cast, x, nk_##from##_k, n, y, nk_##to##_k)      \
    }
#define CASTS(type) CAST(f32, type) CAST(type, f32)

CASTS(f64)
CASTS(f16)
CASTS(bf16)
CASTS(e4m3)
CASTS(e5m2)

#define INTEGER_CASTS(type)                                  \
    KERF_CHECK(cast_f32_to_##type, t)                        \
    {                                                        \
        const nk_size_t n = SIZE("n", 0, LONGEST, 1);        \
        const void *x = IN("x", OF_f32(n), .special = true); \
        void *y = OUT("y", OF_##type(n));                    \
        COMPARE(cast, x, nk_f32_k, n, y, nk_##type##_k)      \
    }                                                        \
    KERF_CHECK(cast_##type##_to_f32, t)                      \
    {                                                        \
        const nk_size_t n = SIZE("n", 0, LONGEST, 1);        \
        const void *x = IN("x", OF_##type(n));               \
        void *y = OUT("y", OF_f32(n), .ulps = 0);            \
        COMPARE(cast, x, nk_##type##_k, n, y, nk_f32_k)      \
    }

INTEGER_CASTS(i32)
INTEGER_CASTS(u32)
INTEGER_CASTS(i16)
INTEGER_CASTS(u16)
INTEGER_CASTS(i8)
INTEGER_CASTS(u8)

#define LATITUDE .min = -1.57, .max = 1.57
#define LONGITUDE .min = -3.14, .max = 3.14
#define GEODESIC(family, type)                                          \
    KERF_CHECK(family##_##type, t)                                      \
    {                                                                   \
        const nk_size_t n = SIZE("n", 0, 40, 1);                        \
        const void *a_lat = IN("a_lat", OF_##type(n), LATITUDE);        \
        const void *a_lon = IN("a_lon", OF_##type(n), LONGITUDE);       \
        const void *b_lat = IN("b_lat", OF_##type(n), LATITUDE);        \
        const void *b_lon = IN("b_lon", OF_##type(n), LONGITUDE);       \
        void *metres = OUT("metres", OF_##type(n));                     \
        COMPARE(family##_##type, a_lat, a_lon, b_lat, b_lon, n, metres) \
    }

GEODESIC(haversine, f64)
GEODESIC(haversine, f32)
GEODESIC(vincenty, f64)
GEODESIC(vincenty, f32)

/* Points on a line have many best rotations, so that output is not compared. */
#define MESH(family, type, point_type, result_type)                                  \
    KERF_CHECK(family##_##type, t)                                                   \
    {                                                                                \
        const nk_size_t n = SIZE("n", 1, LONGEST, 1);                                \
        const void *a = IN("a", OF_##type(3 * n));                                   \
        const void *b = IN("b", OF_##type(3 * n));                                   \
        void *a_centre = OUT("a_centre", OF_##point_type(3));                        \
        void *b_centre = OUT("b_centre", OF_##point_type(3));                        \
        void *rotation = kerf_scratch(t, "rotation", nk_##point_type##_t, 9);        \
        void *scale = OUT("scale", OF_##point_type(1));                              \
        void *rmsd = OUT("rmsd", OF_##result_type(1));                               \
        COMPARE(family##_##type, a, b, n, a_centre, b_centre, rotation, scale, rmsd) \
    }
#define MESHES(...) MESH(rmsd, __VA_ARGS__) MESH(kabsch, __VA_ARGS__) MESH(umeyama, __VA_ARGS__)

MESHES(f64, f64, f64)
MESHES(f32, f32, f64)
MESHES(f16, f32, f32)
MESHES(bf16, f32, f32)
