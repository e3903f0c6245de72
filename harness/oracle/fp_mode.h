/* The floating-point state that a kernel must leave as it found it. */
#ifndef KERF_ORACLE_FP_MODE_H
#define KERF_ORACLE_FP_MODE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t vector_control; /* rounding, flushing and traps, without the sticky flags */
    uint16_t x87_control;
    bool x87_in_use; /* its register stack, which MMX shares, is not empty */
} kerf_fp_mode;

kerf_fp_mode kerf_fp_mode_now(void);

/* The name of a part that differs, or NULL. */
const char *kerf_fp_mode_change(kerf_fp_mode before, kerf_fp_mode after);

/* The exceptions raised since the last call, as fetestexcept gives them. */
int kerf_fp_take_flags(void);

#endif
