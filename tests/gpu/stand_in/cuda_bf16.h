/* For the stand-in's NVRTC. */
typedef unsigned short __nv_bfloat16;

static inline float __bfloat162float(__nv_bfloat16 x)
{
    const unsigned bits = (unsigned)x << 16;
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

static inline __nv_bfloat16 __float2bfloat16_rn(float value)
{
    unsigned bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return (__nv_bfloat16)(__builtin_isnan(value) ? 0x7fff
                                                  : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
