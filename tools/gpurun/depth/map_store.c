#include "depth/map_store.h"

#include "depth/picture.h"
#include "formats/array_format.h"
#include "formats/output_file.h"
#include "workloads/input.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Where each of a map's two files has its part of a pixel.
typedef struct {
    const char *name;
    size_t first, channels;
} map_part;

static const map_part parts[] = {{"depth", 3, 1}, {"normals", 0, 3}};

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

static bool make_folder(const char *folder)
{
    char inside[PATH_MAX];
    return path_format(inside, "%s/.", folder) &&
           (((mkdir(folder, 0777) == 0 || errno == EEXIST) && access(inside, W_OK) == 0) ||
            fail_input("cannot keep the maps in %s: %s", folder, strerror(errno)));
}

bool map_store_open(map_store *self, const dataset *set, const char *folder, const char *extension)
{
    *self = (map_store){set, .extension = extension, .kept.name = "the depth maps"};
    if (folder && !path_format(self->folder, "%s", folder))
        return false;
    if (folder && !make_folder(folder))
        return false;
    if (folder && strcmp(extension, "png") != 0)
        return true;
    self->starts = calloc(set->count, sizeof *self->starts);
    return self->starts || fail(EXIT_DEVICE_FAILED, "the host is out of memory");
}

void map_store_close(map_store *self)
{
    spool_free(&self->kept);
    free(self->starts);
}

// An image's name may have folders in it, and must not lead out of this one.
static bool path_of(const map_store *self, size_t view, const char *kind, const char *extension,
                    char path[PATH_MAX])
{
    char name[PATH_MAX] = "";
    size_t length = 0;
    for (const char *at = dataset_name(self->set, view); *at && length < PATH_MAX - 4; at++)
        length += *at == '/' || *at == '%' ? sprintf(name + length, "%%%02X", *at)
                                           : sprintf(name + length, "%c", *at);
    return path_format(path, "%s/%s.%s.%s", self->folder, name, kind, extension);
}

static uint64_t mix_in(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = random_at(hash, word);
    }
    return hash;
}

uint64_t map_stamp(const dataset *set, size_t view, const gpurun_view_plan *plan, uint64_t seed)
{
    uint64_t hash = mix_in(seed, gpurun_version(), strlen(gpurun_version()));
    hash = mix_in(hash, (double[]){plan->near, plan->far}, sizeof(double[2]));
    for (unsigned i = 0; i <= plan->source_count; i++) {
        size_t each = i ? plan->sources[i - 1] : view;
        char path[PATH_MAX];
        struct stat image = {0};
        if (!dataset_is_generated(set) && dataset_path(set, each, path))
            stat(path, &image);
        int64_t facts[] = {image.st_size, image.st_mtim.tv_sec, image.st_mtim.tv_nsec};
        hash = mix_in(mix_in(hash, facts, sizeof facts), &set->cameras[each], sizeof *set->cameras);
    }
    return hash;
}

bool map_store_has(const map_store *self, size_t view, uint64_t stamp)
{
    char path[PATH_MAX], text[32] = "";
    if (self->starts)
        return false;
    for (int i = 0; i < 2; i++)
        if (!path_of(self, view, parts[i].name, self->extension, path) || access(path, R_OK) != 0)
            return false;
    FILE *file = path_of(self, view, self->extension, "stamp", path) ? fopen(path, "r") : NULL;
    bool read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return read && strtoull(text, NULL, 16) == stamp;
}

// The old stamp goes first and the new one comes last, so a stamp vouches for both files.
static bool put_files(const map_store *self, size_t view, uint64_t stamp, const host_array *map)
{
    char depth[PATH_MAX], normals[PATH_MAX], path[PATH_MAX];
    if (!path_of(self, view, parts[0].name, self->extension, depth) ||
        !path_of(self, view, parts[1].name, self->extension, normals) ||
        !path_of(self, view, self->extension, "stamp", path))
        return false;
    unlink(path);
    if (!map_save(map, depth, normals))
        return false;
    if (self->starts)
        return true;
    output_file file = {0};
    bool done = output_file_open(&file, path);
    if (done)
        fprintf(file.stream, "%016" PRIx64 "\n", stamp);
    done = done && output_file_commit(&file);
    output_file_close(&file);
    return done;
}

bool map_store_put(map_store *self, size_t view, uint64_t stamp, const host_array *map)
{
    if (self->folder[0] && !put_files(self, view, stamp, map))
        return false;
    if (!self->starts)
        return true;
    self->starts[view] = self->kept.size;
    return spool_append(&self->kept, map->data, map->count * sizeof(float));
}

static bool read_part(const map_store *self, size_t view, map_part part, host_array *map)
{
    char path[PATH_MAX];
    host_array file = {0};
    size_t pixels = map->count / 4;
    bool done =
        path_of(self, view, part.name, self->extension, path) &&
        array_load(path, GPURUN_F32, &file) &&
        (file.count == pixels * part.channels ||
         fail_input("%s is not the map of %s; delete it", path, dataset_name(self->set, view)));
    for (size_t i = 0; done && i < pixels; i++)
        for (size_t channel = 0; channel < part.channels; channel++)
            ((float *)map->mapping)[4 * i + part.first + channel] =
                ((const float *)file.data)[i * part.channels + channel];
    array_free(&file);
    return done;
}

bool map_store_get(const map_store *self, size_t view, host_array *map)
{
    if (!map_allocate(&self->set->cameras[view], map))
        return false;
    if (!self->starts)
        return read_part(self, view, parts[0], map) && read_part(self, view, parts[1], map);
    memcpy(map->mapping, self->kept.bytes + self->starts[view], map->count * sizeof(float));
    return true;
}
