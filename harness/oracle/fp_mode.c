#include "harness/oracle/fp_mode.h"

#include <fenv.h>
#include <stddef.h>

kerf_fp_mode kerf_fp_mode_now(void)
{
#if defined(__x86_64__) || defined(__i386__)
    /* fegetenv would take as long as a small kernel. fxam gives the class of the stack's top. */
    enum { CLASS = 0x4500, EMPTY = 0x4100 };
    uint16_t control;
    uint16_t status;
    __asm__ volatile("fnstcw %0; fxam; fnstsw %1" : "=m"(control), "=a"(status));
    return (kerf_fp_mode){__builtin_ia32_stmxcsr() & ~0x3fU, control, (status & CLASS) != EMPTY};
#elif defined(__aarch64__)
    fenv_t state;
    fegetenv(&state);
    return (kerf_fp_mode){.vector_control = state.__fpcr};
#else
    return (kerf_fp_mode){.vector_control = (uint32_t)fegetround()};
#endif
}

const char *kerf_fp_mode_change(kerf_fp_mode before, kerf_fp_mode after)
{
    if (before.vector_control != after.vector_control || before.x87_control != after.x87_control)
        return "floating-point mode";
    return before.x87_in_use != after.x87_in_use ? "x87 register stack" : NULL;
}

int kerf_fp_take_flags(void)
{
#if defined(__x86_64__) || defined(__i386__)
    /* feclearexcept would take as long as a small kernel. */
    const uint32_t vector = __builtin_ia32_stmxcsr();
    uint16_t x87;
    __asm__ volatile("fnstsw %0" : "=a"(x87));
    if (x87 & FE_ALL_EXCEPT)
        __asm__ volatile("fnclex");
    if (vector & FE_ALL_EXCEPT)
        __builtin_ia32_ldmxcsr(vector & ~(uint32_t)FE_ALL_EXCEPT);
    return (int)((vector | x87) & FE_ALL_EXCEPT);
#else
    const int flags = fetestexcept(FE_ALL_EXCEPT);
    feclearexcept(FE_ALL_EXCEPT);
    return flags;
#endif
}
