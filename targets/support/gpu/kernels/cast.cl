/* kerf cast
   op = cast
   dtype = f32:f16 f16:f32 f32:bf16 bf16:f32 f32:i32 i32:f32 f64:f32 f32:f64
   launch = cast<<<div_up(input.elements, 256), 64>>>(input, input.offset, output, output.offset,
                                                      input.elements) */
__kernel void cast(__global const DTYPE *input, long input_offset, __global OUT_DTYPE *output,
                   long output_offset, long count)
{
    /* Four elements for each item, with neighbouring items on neighbouring elements. */
    const long first = (long)get_group_id(0) * 4 * get_local_size(0) + get_local_id(0);
    for (int part = 0; part < 4; part++) {
        const long i = first + part * get_local_size(0);
        if (i < count)
            store(output, output_offset + i, load(input, input_offset + i));
    }
}
