/* kerf conv2d
   op = conv2d
   dtype = f32 f64 f16 bf16
   takes = stride dilation pad_begin pad_end groups has_bias
   layouts = input=permuted|gapped weight=permuted output=permuted|rows
   group = 32 128
   launch = conv2d<<<div_up(output.elements, group), group>>>(
       input, input.offset, input.shape, input.strides, weight, weight.offset, weight.shape,
       weight.strides, bias, has_bias ? bias.offset : -1, output, output.offset, output.shape,
       output.strides, stride, dilation, pad_begin, group_outputs, output.elements) */
__kernel void conv2d(__global const DTYPE *input, long input_offset, axes input_shape,
                     axes input_strides, __global const DTYPE *weight, long weight_offset,
                     axes weight_shape, axes weight_strides, __global const DTYPE *bias,
                     long bias_offset, __global DTYPE *output, long output_offset,
                     axes output_shape, axes output_strides, axes stride, axes dilation, axes pad,
                     long group_outputs, long count)
{
    const long element = get_global_id(0);
    if (element >= count)
        return;
    const long plane = element / (output_shape.at[2] * output_shape.at[3]);
    const long channel = plane % output_shape.at[1];
    const long top = element / output_shape.at[3] % output_shape.at[2] * stride.at[0] - pad.at[0];
    const long left = element % output_shape.at[3] * stride.at[1] - pad.at[1];
    input_offset += plane / output_shape.at[1] * input_strides.at[0] +
                    channel / group_outputs * weight_shape.at[1] * input_strides.at[1];
    weight_offset += channel * weight_strides.at[0];
    real sum = bias_offset < 0 ? 0 : load(bias, bias_offset + channel);
    for (long i = 0; i < weight_shape.at[2]; i++) {
        for (long j = 0; j < weight_shape.at[3]; j++) {
            const long y = top + i * dilation.at[0];
            const long x = left + j * dilation.at[1];
            if (y < 0 || y >= input_shape.at[2] || x < 0 || x >= input_shape.at[3])
                continue;
            const long pixel = input_offset + y * input_strides.at[2] + x * input_strides.at[3];
            const long tap = weight_offset + i * weight_strides.at[2] + j * weight_strides.at[3];
            for (long c = 0; c < weight_shape.at[1]; c++)
                sum += load(input, pixel + c * input_strides.at[1]) *
                       load(weight, tap + c * weight_strides.at[1]);
        }
    }
    store(output, output_offset + locate(element, &output_shape, &output_strides, 4), sum);
}
