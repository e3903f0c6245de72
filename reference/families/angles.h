/* The angles of position embeddings, which a kernel computes itself. */
#ifndef KERF_REFERENCE_ANGLES_H
#define KERF_REFERENCE_ANGLES_H

#include "reference/families/elementwise.h"

/* base^(-j / count), for a base of at least 1: by pow, by exp and log, or as j products. */
kerf_real kerf_frequency(const kerf_arithmetic *arithmetic, double base, int64_t j, int64_t count);

/* sinl or cosl of an angle. Neither has a slope above 1. */
kerf_real kerf_wave(const kerf_arithmetic *arithmetic, kerf_scalar_function *function,
                    kerf_real angle);

#endif
