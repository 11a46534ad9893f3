// Lesson 5: images and constant memory. An image is read through a sampler, which converts pixels
// to floats and decides what lies past the edge, so the kernel tests no bounds. Constant memory
// suits the weights, because all items read the same one at the same time.
//
//   gpurun run 5_filter.json
constant sampler_t repeat_edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Launched in two dimensions, with one item for each pixel.
kernel void filter(read_only image2d_t input, constant float *weights, write_only image2d_t output)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float4 colour = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            colour += weights[3 * row + column] *
                      read_imagef(input, repeat_edge, pixel + (int2)(column - 1, row - 1));
    write_imagef(output, pixel, colour);
}
