#include "matrix/extent.h"

gpurun_status gpurun_extent_check(extent *shape, operand *array)
{
    shape->leading = shape->leading ? shape->leading : shape->length;
    if (shape->leading < shape->length)
        return INVALID("the leading dimension of %s is %zu, less than the %zu elements that lie "
                       "side by side",
                       array->name, shape->leading, shape->length);
    size_t to_last_line, to_last_matrix;
    array->count = 0;
    if (shape->lines && shape->length &&
        (__builtin_mul_overflow(shape->lines - 1, shape->leading, &to_last_line) ||
         __builtin_mul_overflow(shape->repeats, shape->batch_stride, &to_last_matrix) ||
         __builtin_add_overflow(to_last_line, to_last_matrix, &array->count) ||
         __builtin_add_overflow(array->count, shape->length, &array->count)))
        return INVALID("the sizes and strides of %s span more than any buffer", array->name);
    return gpurun_operand_check(array);
}

gpurun_status gpurun_operands_check_apart(const operand *input, const operand *output)
{
    if (gpurun_operands_overlap(input, output))
        return INVALID("the %s buffer overlaps the %s buffer", output->name, input->name);
    return GPURUN_OK;
}

gpurun_status gpurun_groups_check(double groups)
{
    return groups <= INT32_MAX ? GPURUN_OK
                               : INVALID("the work takes %.0f tiles, and 2^31 is the most", groups);
}
