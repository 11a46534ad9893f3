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

// One matrix, in bytes.
typedef struct {
    size_t start, lines, length, pitch;
} rectangle;

static rectangle rectangle_of(const extent *shape, const operand *array, size_t matrix)
{
    size_t size = gpurun_type_size(array->type);
    return (rectangle){array->start + matrix * shape->batch_stride * size, shape->lines,
                       shape->length * size,
                       (shape->lines > 1 ? shape->leading : shape->length) * size};
}

static bool may_meet(rectangle a, rectangle b)
{
    rectangle first = a.start <= b.start ? a : b, second = a.start <= b.start ? b : a;
    size_t distance = second.start - first.start;
    if (distance >= (first.lines - 1) * first.pitch + first.length)
        return false;
    if (second.lines > 1 && second.pitch != first.pitch)
        return true;
    // The second starts in one of the first's lines, or in a gap that it may run out of.
    size_t column = distance % first.pitch;
    return column < first.length || column + second.length > first.pitch;
}

static bool batches_may_meet(const extent *from, const operand *input, const extent *to,
                             const operand *output)
{
    if (from->batch_stride && to->batch_stride &&
        from->batch_stride * gpurun_type_size(input->type) !=
            to->batch_stride * gpurun_type_size(output->type))
        return true;
    // At one stride, any two matrices lie as the first of one batch does to some of the other.
    for (size_t i = 0; i <= from->repeats; i++)
        if (may_meet(rectangle_of(from, input, i), rectangle_of(to, output, 0)))
            return true;
    for (size_t i = 1; i <= to->repeats; i++)
        if (may_meet(rectangle_of(from, input, 0), rectangle_of(to, output, i)))
            return true;
    return false;
}

gpurun_status gpurun_extents_check_apart(const extent *from, const operand *input, const extent *to,
                                         const operand *output)
{
    if (gpurun_operands_overlap(input, output) && !batches_may_meet(from, input, to, output))
        return GPURUN_OK;
    return gpurun_operands_check_apart(input, output);
}

gpurun_status gpurun_groups_check(double groups)
{
    return groups <= INT32_MAX ? GPURUN_OK
                               : INVALID("the work takes %.0f tiles, and 2^31 is the most", groups);
}
