/* kerf softmax
   op = softmax
   dtype = f32 f64 f16 bf16
   takes = axis
   layouts = input=permuted|gapped output=permuted|gapped
   ulps = 3
   group = 32 128
   requires = input.elements / input.shape[axis] <= 2147483647
   launch = softmax<<<input.elements / input.shape[axis], group>>>(
       input, input.offset, input.strides, output, output.offset, output.strides, input.shape,
       (int)rank, (int)rank + axis) */

/* A group for each line. */
__kernel void softmax(__global const DTYPE *input, long from, axes input_strides,
                      __global DTYPE *output, long to, axes output_strides, axes shape, int rank,
                      int axis)
{
    LOCAL_ARRAY real room[LARGEST_GROUP];
    const long length = shape.at[axis];
    const long input_step = input_strides.at[axis];
    axes lines = shape;
    lines.at[axis] = 1;
    from += locate(get_group_id(0), &lines, &input_strides, rank);
    to += locate(get_group_id(0), &lines, &output_strides, rank);
    real largest = -INFINITY;
    for (long i = get_local_id(0); i < length; i += get_local_size(0))
        largest = fmax(largest, load(input, from + i * input_step));
    largest = reduce_group(largest, true, room);
    real total = 0;
    for (long i = get_local_id(0); i < length; i += get_local_size(0))
        total += exp(load(input, from + i * input_step) - largest);
    total = reduce_group(total, false, room);
    for (long i = get_local_id(0); i < length; i += get_local_size(0))
        store(output, to + i * output_strides.at[axis],
              exp(load(input, from + i * input_step) - largest) / total);
}
