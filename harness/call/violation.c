#include "harness/call/violation.h"

void kerf_fail_convention(kerf_verdict *verdict, kerf_abi_function function, const char *subject)
{
    kerf_verdict_fail(verdict, KERF_ABI, subject);
    verdict->site = (uintptr_t)function;
}

void kerf_fail_unpreserved(kerf_verdict *verdict, const kerf_convention *convention)
{
    char subject[KERF_NAME_SIZE];
    kerf_convention_first(convention->broken, subject, sizeof subject);
    kerf_fail_convention(verdict, convention->broken_by, subject);
    kerf_convention_others(convention->broken, verdict->note, sizeof verdict->note);
}
