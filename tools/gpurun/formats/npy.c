#include "formats/npy.h"

#include "failure.h"
#include "formats/array_format.h"
#include "formats/element.h"
#include "formats/npy_header.h"
#include "formats/reorder.h"

static bool check_size(const char *name, span data, size_t size)
{
    if (span_length(data) < size)
        return fail_input("%s is cut short: its shape needs %zu bytes of data, and it has %zu",
                          name, size, span_length(data));
    // NumPy ignores whatever follows. So do we, unless it is plainly more data.
    if (span_starts_with((span){data.begin + size, data.end}, NPY_MAGIC))
        return fail_input("%s holds more than one array; save each to a file of its own", name);
    return true;
}

// With fewer than two long axes, the two orders are the same.
static bool needs_transposing(const npy_header *header)
{
    int long_axes = 0;
    for (int axis = 0; axis < header->shape.rank; axis++)
        long_axes += header->shape.extent[axis] > 1;
    return header->fortran_order && long_axes > 1;
}

static bool take_elements(spool *file, const npy_header *header, host_array *array)
{
    size_t size = gpurun_type_size(array->type);
    bool transpose = array->count > 0 && needs_transposing(header);
    bool swap = header->swapped && size > 1;
    if (!transpose && !swap && header->size % size == 0) {
        array_adopt(array, file, header->size);
        return true;
    }

    spool copy = {.name = file->name};
    if (!spool_reserve(&copy, array->count * size)) {
        spool_free(&copy);
        return false;
    }
    if (transpose)
        reorder_from_fortran(copy.bytes, file->bytes + header->size, &array->shape, size);
    else
        memcpy(copy.bytes, file->bytes + header->size, array->count * size);
    if (swap)
        reorder_bytes(copy.bytes, array->count, size);
    array_adopt(array, &copy, 0);
    return true;
}

static bool copy_as_bf16(const host_array *wide, spool *narrow)
{
    if (!spool_reserve(narrow, wide->count * sizeof(uint16_t)))
        return false;
    const uint32_t *from = wide->data;
    uint16_t *to = (uint16_t *)narrow->bytes;
    for (size_t i = 0; i < wide->count; i++) {
        if (from[i] & 0xffff)
            return fail_input("%s holds f32, and element %zu (%.9g) is not exactly a bf16; leave "
                              "out --type=bf16",
                              narrow->name, i, float_from_bits(from[i]));
        to[i] = (uint16_t)(from[i] >> 16);
    }
    return true;
}

// Undoes the widening with which bf16 is written.
static bool narrow_to_bf16(const char *name, host_array *array)
{
    spool narrow = {.name = name};
    bool exact = copy_as_bf16(array, &narrow);
    if (exact) {
        host_array wide = *array;
        array->type = GPURUN_BF16;
        array_adopt(array, &narrow, 0);
        array_free(&wide);
    }
    spool_free(&narrow);
    return exact;
}

bool npy_read(spool *file, gpurun_type type, host_array *array)
{
    const char *name = file->name, *end = file->bytes + file->size;
    npy_header header;
    if (!npy_header_parse(name, (span){file->bytes, end}, &header))
        return false;
    bool widened = type == GPURUN_BF16 && header.type == GPURUN_F32;
    if (type && type != header.type && !widened)
        return fail_input("%s holds %s, not %s; a .npy file is not converted", name,
                          gpurun_type_name(header.type), gpurun_type_name(type));

    array->type = header.type;
    array->shape = header.shape;
    if (!array_shape_count(&array->shape, array->type, &array->count))
        return fail_input("%s: impossible shape: the array is too large for any memory", name);
    span data = {file->bytes + header.size, end};
    return check_size(name, data, array->count * gpurun_type_size(array->type)) &&
           take_elements(file, &header, array) && (!widened || narrow_to_bf16(name, array));
}
