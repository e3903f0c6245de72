/* The threads of a block, as fibres that take turns from one barrier to the next. */
#include "tests/gpu/stand_in/stand_in.h"

#include <stdbool.h>

enum { STACK_WORDS = 1 << 12, SAVED_REGISTERS = 6 };

static struct fibre {
    void **top; /* of its stack, or NULL once it has ended */
    _Alignas(16) void *stack[STACK_WORDS];
} fibres[STAND_IN_THREADS], *running;

static void **scheduler;
static const stand_in_launch *current;

/* swapcontext makes a system call each time, and ASan clears a stack's shadow for it. */
void stand_in_switch(void ***from, void **to);
__asm__(".text\nstand_in_switch:\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

void stand_in_wait(void)
{
    stand_in_switch(&running->top, scheduler);
}

static void be_thread(void)
{
    void **unused;
    current->kernel->run(current->arguments);
    running->top = 0;
    stand_in_switch(&unused, scheduler);
}

static void run_block(unsigned threads)
{
    for (unsigned i = 0; i < threads; i++) {
        fibres[i].stack[STACK_WORDS - 2] = (void *)be_thread;
        fibres[i].top = &fibres[i].stack[STACK_WORDS - 2 - SAVED_REGISTERS];
    }
    for (bool alive = true; alive;) {
        alive = false;
        for (unsigned i = 0; i < threads; i++) {
            running = &fibres[i];
            threadIdx = (stand_in_extent){i % blockDim.x, i / blockDim.x % blockDim.y,
                                          i / blockDim.x / blockDim.y};
            if (running->top)
                stand_in_switch(&scheduler, running->top);
            alive |= running->top != 0;
        }
    }
}

void stand_in_run_grid(const void *launch)
{
    current = launch;
    for (blockIdx.z = 0; blockIdx.z < gridDim.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
                run_block(blockDim.x * blockDim.y * blockDim.z);
}
