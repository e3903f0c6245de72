/* kerf sum
   op = sum
   dtype = f32 f64 f16 bf16
   takes = keep
   layouts = input=permuted|gapped|reversed|broadcast
   group = 32 64 256
   requires = output.elements <= 2147483647
   launch = sum<<<output.elements, group>>>(
       input, input.offset, input.shape, input.strides, output, output.offset, output.shape,
       (int)rank, input.elements / output.elements) */

/* A group for each output element. */
__kernel void sum(__global const DTYPE *input, long from, axes input_shape, axes strides,
                  __global DTYPE *output, long to, axes output_shape, int rank, long count)
{
    LOCAL_ARRAY real room[LARGEST_GROUP];
    axes reduced = input_shape;
    for (int axis = 0; axis < rank; axis++)
        reduced.at[axis] /= output_shape.at[axis];
    from += locate(get_group_id(0), &output_shape, &strides, rank);
    real total = 0;
    for (long i = get_local_id(0); i < count; i += get_local_size(0))
        total += load(input, from + locate(i, &reduced, &strides, rank));
    total = reduce_group(total, false, room);
    if (get_local_id(0) == 0)
        store(output, to + get_group_id(0), total);
}
