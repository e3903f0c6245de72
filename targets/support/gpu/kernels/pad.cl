/* kerf pad
   op = pad
   dtype = f32 f64 f16
   takes = mode
   layouts = input=permuted|gapped|reversed output=permuted|gapped
   group = 32 128
   launch = pad<<<div_up(output.elements, group), group>>>(
       input, input.offset, input.shape, input.strides, value, value.offset, output, output.offset,
       output.shape, output.strides, before, (int)rank, (int)mode, output.elements) */
enum { CONSTANT, REFLECT, REPLICATE, CIRCULAR };

#if defined(DTYPE_F64)
typedef unsigned long bits;
#elif defined(DTYPE_F32)
typedef unsigned bits;
#else
typedef unsigned short bits;
#endif

__kernel void pad(__global const bits *input, long from, axes input_shape, axes input_strides,
                  __global const bits *value, long value_offset, __global bits *output, long to,
                  axes output_shape, axes output_strides, axes before, int rank, int mode,
                  long count)
{
    long position = get_global_id(0);
    bool inside = true;
    if (position >= count)
        return;
    for (int axis = rank - 1; axis >= 0; axis--) {
        const long length = input_shape.at[axis];
        long i = position % output_shape.at[axis];
        position /= output_shape.at[axis];
        to += i * output_strides.at[axis];
        i -= before.at[axis];
        if (i < 0)
            i = mode == REFLECT ? -i : mode == REPLICATE ? 0 : mode == CIRCULAR ? i + length : -1;
        else if (i >= length)
            i = mode == REFLECT     ? 2 * (length - 1) - i
                : mode == REPLICATE ? length - 1
                : mode == CIRCULAR  ? i - length
                                    : -1;
        inside = inside && i >= 0;
        from += i * input_strides.at[axis];
    }
    output[to] = inside ? input[from] : value[value_offset];
}
