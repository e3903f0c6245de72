#include "reference/families/angles.h"

kerf_real kerf_frequency(const kerf_arithmetic *arithmetic, double base, int64_t j, int64_t count)
{
    if (j == 0)
        return kerf_exact(1);
    const long double exponent = logl(base) * (long double)j / (long double)count;
    /* A ULP is at most two units. The exponent has a logarithm's error and three roundings, and
     * each of the j factors has a power's error and one rounding. */
    const long double function = 2 * arithmetic->contract.ulps;
    const long double units = exponent * (function + 3) + (long double)j * (function + 1);
    const long double frequency = expl(-exponent);
    return (kerf_real){frequency, frequency * kerf_gamma(arithmetic, (int64_t)ceill(units)), 0};
}

kerf_real kerf_wave(const kerf_arithmetic *arithmetic, kerf_scalar_function *function,
                    kerf_real angle)
{
    angle = kerf_stored(arithmetic, angle);
    if (angle.alternatives || !(angle.error < 1))
        return kerf_anything();
    const long double value = function(angle.value);
    return (kerf_real){
        value, angle.error + kerf_function(arithmetic, fabsl(value) + angle.error).error, 0};
}
