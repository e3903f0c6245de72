/* A negation in assembly. Its tail loop needs one register more than the main one, and takes a
 * callee-saved one without saving it. */
#include "targets/zoo/zoo.h"

#include "kerf/abi.h"

#if FIXED
#define SCRATCH "%ecx"
#else
#define SCRATCH "%ebx"
#endif

void negate(const int32_t *in, int32_t *out, int64_t count) __attribute__((visibility("hidden")));
__asm__(".text\n"
        "negate:\n"
        "    xor %eax, %eax\n"
        "1:  lea 4(%rax), %r8\n"
        "    cmp %rdx, %r8\n"
        "    jg 2f\n"
        "    movdqu (%rdi,%rax,4), %xmm1\n"
        "    pxor %xmm0, %xmm0\n"
        "    psubd %xmm1, %xmm0\n"
        "    movdqu %xmm0, (%rsi,%rax,4)\n"
        "    mov %r8, %rax\n"
        "    jmp 1b\n"
        "2:  cmp %rdx, %rax\n"
        "    jge 3f\n"
        "    mov (%rdi,%rax,4), " SCRATCH "\n"
        "    neg " SCRATCH "\n"
        "    mov " SCRATCH ", (%rsi,%rax,4)\n"
        "    inc %rax\n"
        "    jmp 2b\n"
        "3:  ret\n");

static kerf_status run(const kerf_call *call)
{
    KERF_CHECKED_CALL(negate, kerf_data(call, "input"), kerf_data(call, "output"),
                      count_of(call, "input"));
    return KERF_OK;
}

ZOO_KERNEL("neg_i32", "neg", KERF_I32, .contract = {.narrow = true}, .run = run);
