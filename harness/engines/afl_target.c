/* kerf-afl-target: the program that afl-fuzz runs. See afl_link.h. It is built with plain clang
 * and linked with AFL++'s runtime, whose interface afl-cc's macros would otherwise declare. */
#include "harness/engines/afl_link.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

extern uint8_t *__afl_area_ptr;
extern uint8_t *__afl_fuzz_ptr;
extern uint32_t *__afl_fuzz_len;
int __afl_sharedmem_fuzzing = 1;
void __afl_manual_init(void);
int __afl_persistent_loop(unsigned rounds);
void __sanitizer_cov_trace_pc_guard_init(uint32_t *begin, uint32_t *end);

/* afl-fuzz looks for these in the file. */
__attribute__((used)) static const char *const volatile signatures[] = {
    "##SIG_AFL_PERSISTENT##", "##SIG_AFL_DEFER_FORKSRV##"};

static uint32_t slots[KERF_MAP_SLOTS];

/* Tells the runtime how large the map is, before its own constructors set the map up. */
__attribute__((constructor(101))) static void reserve_slots(void)
{
    __sanitizer_cov_trace_pc_guard_init(slots, slots + KERF_MAP_SLOTS);
}

int main(void)
{
    kerf_afl_link *link = kerf_afl_link_map(KERF_AFL_MEMORY);
    if (!link) {
        fputs("kerf-afl-target is started by 'kerf run --engine afl'\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    __afl_manual_init();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (__afl_fuzz_ptr && __afl_persistent_loop(UINT_MAX)) {
        if (!kerf_afl_ask(link, KERF_AFL_RUN, __afl_fuzz_ptr, *__afl_fuzz_len))
            break;
        kerf_feedback_to_map(&link->feedback, __afl_area_ptr + slots[0]);
    }
    return 0;
}
