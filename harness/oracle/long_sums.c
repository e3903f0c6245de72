#include "harness/oracle/long_sums.h"

#include "reference/memo.h"
#include "reference/precision.h"
#include "reference/slice.h"

/* Under an f64 accumulator the bound is tight at any length, and so shows whether terms cancel. */
double kerf_long_sum_error(const kerf_reference *reference, const kerf_stage *stage)
{
    enum { MOST_CANCELLING = 8 };
    const kerf_op *op = reference->args.op;
    const kerf_dtype dtype = reference->args.tensors[reference->output].dtype;
    const kerf_format *format = kerf_format_of(dtype);
    if (op->accepts || op->copy || !format->floating || format->parts != 1 ||
        stage->samples[reference->output].runs[0].first != 0)
        return 0;
    const long double got = kerf_decode(dtype, stage->results[reference->output][0]);
    /* A whole number is most likely an exact sum, which is not worth a second reference. */
    if (!isnormal(got) || (got == truncl(got) && fabsl(got) * reference->arithmetic.unit < 0.25))
        return 0;
    kerf_reference wide = *reference;
    wide.arithmetic = kerf_arithmetic_for(KERF_F64, &(kerf_contract){0});
    kerf_memo_forget(reference->memo);
    const kerf_real real = kerf_real_at(&wide, (int64_t[KERF_MAX_RANK]){0});
    kerf_memo_forget(reference->memo);
    const long double size = fabsl(real.value);
    const long double roundings = MOST_CANCELLING * (long double)stage->plan.geometry.terms;
    /* Underflow and overflow are other faults. */
    const bool is_ordinary = size > 0x1p-14 && size < 0x1p30 && fabsl(got) < 0x1p30;
    if (real.alternatives || !is_ordinary || real.error > roundings * wide.arithmetic.unit * size)
        return 0;
    return (double)fmaxl((fabsl(got - real.value) - kerf_ulp(dtype, size)) / size, 0);
}
