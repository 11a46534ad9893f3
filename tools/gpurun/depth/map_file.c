#include "depth/map_file.h"

#include "depth/picture.h"
#include "formats/array_format.h"
#include "formats/output_file.h"
#include "workloads/input.h"

// Where each of a map's two files has its part of a pixel.
typedef struct {
    size_t first, channels;
} map_part;

static const map_part parts[] = {{3, 1}, {0, 3}}; // the depth, and the normals

bool map_allocate(const gpurun_camera *camera, host_array *map)
{
    return array_allocate(GPURUN_F32, &(array_shape){3, {camera->height, camera->width, 4}}, map);
}

static bool is_png(const char *path)
{
    return array_format_of(path).encoding == ARRAY_PNG;
}

static bool open_part(const char *path, map_part part, size_t height, size_t width,
                      array_writer **writer)
{
    array_shape shape = {part.channels > 1 ? 3 : 2, {height, width, part.channels}};
    return array_writer_open(path, is_png(path) && part.channels > 1 ? GPURUN_U8 : GPURUN_F32,
                             &shape, writer);
}

// In a picture, near is light, and a pixel with no depth is black.
static bool write_part(array_writer *writer, map_part part, bool picture, const host_array *map)
{
    enum { BATCH = 3 * 1024 };
    float values[BATCH];
    uint8_t colours[BATCH];
    const float *pixel = map->data, *end = pixel + map->count;
    while (pixel < end) {
        size_t count = 0;
        for (; pixel < end && count < BATCH; pixel += 4)
            for (size_t i = 0; i < part.channels; i++, count++) {
                float value = pixel[part.first + i];
                values[count] = picture ? 1 / pixel[3] : value;
                colours[count] =
                    part.channels > 1 && pixel[3] > 0 ? (uint8_t)(128 + 127 * value) : 0;
            }
        if (!array_writer_append(writer, picture && part.channels > 1 ? (void *)colours : values,
                                 count))
            return false;
    }
    return true;
}

// With no map, this only opens the files.
static bool save_parts(const host_array *map, const char *const paths[2])
{
    array_writer *writers[2] = {0};
    bool done = true;
    for (int i = 0; done && i < 2; i++)
        done = !paths[i] || (open_part(paths[i], parts[i], map ? picture_height(map) : 1,
                                       map ? picture_width(map) : 1, &writers[i]) &&
                             (!map || write_part(writers[i], parts[i], is_png(paths[i]), map)));
    done = done && (!map || array_writers_commit(writers, 2));
    for (int i = 0; i < 2; i++)
        array_writer_close(writers[i]);
    return done;
}

bool map_save(const host_array *map, const char *depth_path, const char *normals_path)
{
    return save_parts(map, (const char *[]){depth_path, normals_path});
}

bool map_can_save(const char *depth_path, const char *normals_path)
{
    if (depth_path && normals_path && output_file_replaces(depth_path, normals_path))
        return fail_input("--output and --normals-output are the same file, %s", depth_path);
    // Opening a pipe twice would end its reader.
    const char *paths[] = {depth_path, normals_path};
    for (int i = 0; i < 2; i++)
        paths[i] = paths[i] && !output_file_is_direct(paths[i]) ? paths[i] : NULL;
    return save_parts(NULL, paths);
}

static bool read_part(const char *path, map_part part, const char *view_name, host_array *map)
{
    host_array file = {0};
    size_t pixels = map->count / 4;
    bool done = array_load(path, GPURUN_F32, &file) &&
                (file.count == pixels * part.channels ||
                 fail_input("%s is not the map of %s; delete it", path, view_name));
    for (size_t i = 0; done && i < pixels; i++)
        for (size_t channel = 0; channel < part.channels; channel++)
            ((float *)map->mapping)[4 * i + part.first + channel] =
                ((const float *)file.data)[i * part.channels + channel];
    array_free(&file);
    return done;
}

bool map_load(host_array *map, const char *depth_path, const char *normals_path,
              const char *view_name)
{
    return read_part(depth_path, parts[0], view_name, map) &&
           read_part(normals_path, parts[1], view_name, map);
}
