/* For the stand-in's NVRTC. */
typedef __fp16 __half;
#define __half2float(x) ((float)(x))
#define __float2half_rn(x) ((float)(x))
