// Arrays and meshes.
#include "formats/array_format.h"
#include "formats/element.h"
#include "formats/number.h"
#include "fuzz.h"
#include "raytrace/mesh.h"
#include "raytrace/obj.h"

// The first byte of an input is its --type, or none.
static gpurun_type take_type(span *input)
{
    static const gpurun_type types[] = {0,           GPURUN_BOOL, GPURUN_I8,  GPURUN_U16,
                                        GPURUN_I32,  GPURUN_I64,  GPURUN_U64, GPURUN_F16,
                                        GPURUN_BF16, GPURUN_F32,  GPURUN_F64};
    return span_is_empty(*input) ? 0 : types[(uint8_t)*input->begin++ % COUNT_OF(types)];
}

// Reads the element, and holds that its text stands for the same value.
static void check_element(gpurun_type type, const char *element)
{
    char text[ELEMENT_TEXT_SIZE];
    element_format(type, element, text);
    number parsed;
    _Alignas(8) char again[8];
    require(number_parse((span){text, text + strlen(text)}, &parsed));
    require(number_store(&parsed, type, again));
    require(parsed.form == NUMBER_NAN || memcmp(again, element, gpurun_type_size(type)) == 0);
}

static bool load_array(const char *path, gpurun_type type)
{
    host_array array;
    if (!array_load(path, type, &array))
        return false;
    size_t count, size = gpurun_type_size(array.type);
    require(!type || array.type == type);
    require(array_shape_count(&array.shape, array.type, &count) && count == array.count);
    require((uintptr_t)array.data % size == 0);
    if (count > 0) {
        check_element(array.type, array.data);
        check_element(array.type, (const char *)array.data + (count - 1) * size);
    }
    array_free(&array);
    return true;
}

bool fuzz_npy(span input)
{
    gpurun_type type = take_type(&input);
    return load_array(put_file("input.npy", input), type);
}

bool fuzz_text(span input)
{
    gpurun_type type = take_type(&input);
    return load_array(put_file("input.csv", input), type);
}

bool fuzz_pfm(span input)
{
    return load_array(put_file("input.pfm", input), 0);
}

bool fuzz_ply(span input)
{
    host_array mesh = {0};
    bool done = mesh_load(put_file("input.ply", input), &mesh);
    if (done) {
        box bounds = mesh_bounds(&mesh);
        require(mesh.count % 9 == 0 && bounds.low[0] <= bounds.high[0]);
    }
    array_free(&mesh);
    return done;
}

// Only our rewriting, and not assimp. What it has rewritten must need no more of it.
bool fuzz_obj(span input)
{
    spool once = {.name = "input.obj"}, twice = once;
    size_t triangles, again;
    bool done = obj_rewrite(input, &once, &triangles);
    if (done) {
        require(obj_rewrite((span){once.bytes, once.bytes + once.size}, &twice, &again));
        require(again == triangles && once.size == twice.size);
        require(memcmp(once.bytes, twice.bytes, once.size) == 0);
    }
    spool_free(&once);
    spool_free(&twice);
    return done;
}
