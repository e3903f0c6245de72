#include "harness/oracle/fp_mode.h"

#include <fenv.h>
#include <stddef.h>

kerf_fp_mode kerf_fp_mode_now(void)
{
    fenv_t state;
    fegetenv(&state);
#if defined(__x86_64__)
    return (kerf_fp_mode){state.__mxcsr & ~0x3fU, state.__control_word, state.__tags};
#elif defined(__i386__)
    return (kerf_fp_mode){__builtin_ia32_stmxcsr() & ~0x3fU, state.__control_word, state.__tags};
#elif defined(__aarch64__)
    return (kerf_fp_mode){.vector_control = state.__fpcr};
#else
    return (kerf_fp_mode){.vector_control = (uint32_t)fegetround()};
#endif
}

const char *kerf_fp_mode_change(kerf_fp_mode before, kerf_fp_mode after)
{
    if (before.vector_control != after.vector_control || before.x87_control != after.x87_control)
        return "floating-point mode";
    return before.x87_tags != after.x87_tags ? "x87 register stack" : NULL;
}
