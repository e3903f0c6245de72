#ifndef KERF_TESTS_AUTHORITY_H
#define KERF_TESTS_AUTHORITY_H

#include "kerf/tensor.h"

/* Gets the case as JSON, and its tensors. Returns whether it wrote the outputs. */
typedef bool authority(const char *json, const kerf_tensor *tensors);

#endif
