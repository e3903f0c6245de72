#include "targets/sleef/apply.h"

typedef float vector __attribute__((vector_size(32)));

SLEEF_DEFINE_APPLY(sleef_apply_256, vector)
