/* Calls a function whose list of arguments is put together at run time. It knows the calling
 * conventions of kerf's lanes, since Debian has no libffi for the cross compilers. */
#ifndef KERF_TARGETS_CBLAS_INVOKE_H
#define KERF_TARGETS_CBLAS_INVOKE_H

#include <stdbool.h>
#include <stdint.h>

/* Enough for dgemm with 64-bit integers on a 32-bit machine. */
enum { CBLAS_MOST_SLOTS = 22 };

/* Start from all zeros. */
typedef struct {
    int slot_count, real_count;
    intptr_t slots[CBLAS_MOST_SLOTS];
    double reals[2];
} cblas_arguments;

typedef void cblas_address(void);

/* `wide` says whether a number has 64 bits or 32. */
void cblas_pass_integer(cblas_arguments *arguments, bool wide, int64_t value);
void cblas_pass_real(cblas_arguments *arguments, bool wide, double value);
void cblas_pass_pointer(cblas_arguments *arguments, const void *pointer);

void cblas_invoke(cblas_address *function, const cblas_arguments *arguments);
int64_t cblas_invoke_for_integer(cblas_address *function, const cblas_arguments *arguments,
                                 bool wide);
double cblas_invoke_for_real(cblas_address *function, const cblas_arguments *arguments, bool wide);

#endif
