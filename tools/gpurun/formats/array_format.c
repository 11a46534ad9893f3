#include "formats/array_format.h"

#include "formats/file_name.h"

#include <sys/mman.h>

array_format array_format_of(const char *path)
{
    static const struct {
        const char *extension;
        array_format format;
    } known[] = {
        {".npy", {.encoding = ARRAY_NPY}},
        {".bin", {.encoding = ARRAY_RAW}},
        {".raw", {.encoding = ARRAY_RAW}},
        {".txt", {.encoding = ARRAY_TEXT, .separator = ' '}},
        {".csv", {.encoding = ARRAY_TEXT, .separator = ','}},
        {".tsv", {.encoding = ARRAY_TEXT, .separator = '\t'}},
        {".png", {.encoding = ARRAY_PNG}},
        {".jpg", {.encoding = ARRAY_JPEG}},
        {".jpeg", {.encoding = ARRAY_JPEG}},
        {".pfm", {.encoding = ARRAY_PFM}},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (has_extension(path, known[i].extension))
            return known[i].format;
    return (array_format){.encoding = ARRAY_UNKNOWN};
}

bool array_shape_count(const array_shape *shape, gpurun_type type, size_t *count)
{
    // As in NumPy, an empty axis does not excuse impossible ones beside it.
    ptrdiff_t bytes = (ptrdiff_t)gpurun_type_size(type);
    *count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        size_t extent = shape->extent[axis];
        if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes))
            return false;
        *count *= extent;
    }
    return true;
}

void array_adopt(host_array *array, spool *elements, size_t offset)
{
    array->mapping = elements->bytes;
    array->mapping_size = elements->capacity;
    array->data = elements->bytes + offset;
    spool_detach(elements);
}

void array_free(host_array *array)
{
    if (array->mapping)
        munmap(array->mapping, array->mapping_size);
    *array = (host_array){0};
}
