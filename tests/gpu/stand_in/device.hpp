// What CUDA C++ has built in, for the stand-in's NVRTC. It includes nothing slow to compile.
#include "stand_in.h"

#define __global__
#define __device__
#define __shared__ static
#define __syncthreads stand_in_wait
#define INFINITY __builtin_inff()

#define FUNCTION(name, parameters, ...)                                                            \
    template <typename T> T name parameters                                                        \
    {                                                                                              \
        return sizeof(T) == 4 ? __builtin_##name##f(__VA_ARGS__) : __builtin_##name(__VA_ARGS__); \
    }
FUNCTION(fabs, (T x), x)
FUNCTION(sqrt, (T x), x)
FUNCTION(exp, (T x), x)
FUNCTION(pow, (T x, T y), x, y)
FUNCTION(fmax, (T x, T y), x, y)

typedef float float4 __attribute__((vector_size(16)));

// Every thread of the block must take part, which is more than a device asks.
template <typename T> T __shfl_down_sync(unsigned, T value, unsigned distance)
{
    static T lanes[STAND_IN_THREADS];
    const unsigned thread = threadIdx.x;
    lanes[thread] = value;
    stand_in_wait();
    value = thread % 32 + distance < 32 ? lanes[thread + distance] : value;
    stand_in_wait();
    return value;
}

template <typename T, T... index> struct stand_in_indices {
    template <typename... Parameters> static void call(void (*kernel)(Parameters...), void **arguments)
    {
        kernel(*static_cast<Parameters *>(arguments[index])...);
    }
};

template <auto kernel, typename... Parameters>
constexpr stand_in_kernel stand_in_describe(void (*)(Parameters...))
{
    using indices = __make_integer_seq<stand_in_indices, size_t, sizeof...(Parameters)>;
    return {[](void **arguments) { indices::call(kernel, arguments); },
            sizeof...(Parameters),
            {sizeof(Parameters)...}};
}
