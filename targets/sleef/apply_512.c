#include "targets/sleef/apply.h"

typedef float vector __attribute__((vector_size(64)));

SLEEF_DEFINE_APPLY(sleef_apply_512, vector)
