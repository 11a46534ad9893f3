#include "depth/map_store.h"

#include "formats/output_file.h"
#include "workloads/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char depth[PATH_MAX], normals[PATH_MAX], stamp[PATH_MAX];
} view_files;

static bool is_spooled(const map_store *self)
{
    return self->starts != NULL;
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
    if (folder && !(path_format(self->folder, "%s", folder) && make_folder(folder)))
        return false;
    if (folder && strcmp(extension, "png") != 0)
        return true;
    self->starts = calloc(set->count, sizeof *self->starts);
    return self->starts || fail_no_memory();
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

static bool name_files(const map_store *self, size_t view, view_files *files)
{
    return path_of(self, view, "depth", self->extension, files->depth) &&
           path_of(self, view, "normals", self->extension, files->normals) &&
           path_of(self, view, self->extension, "stamp", files->stamp);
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
    view_files files;
    if (is_spooled(self) || !name_files(self, view, &files) || access(files.depth, R_OK) != 0 ||
        access(files.normals, R_OK) != 0)
        return false;
    char text[32] = "";
    FILE *file = fopen(files.stamp, "r");
    bool read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return read && strtoull(text, NULL, 16) == stamp;
}

// The old stamp goes first and the new one comes last, so a stamp vouches for both files.
static bool put_files(const map_store *self, size_t view, uint64_t stamp, const host_array *map)
{
    view_files files;
    if (!name_files(self, view, &files))
        return false;
    unlink(files.stamp);
    if (!map_save(map, files.depth, files.normals))
        return false;
    if (is_spooled(self))
        return true;
    output_file file = {0};
    bool done = output_file_open(&file, files.stamp);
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
    if (!is_spooled(self))
        return true;
    self->starts[view] = self->kept.size;
    return spool_append(&self->kept, map->data, map->count * sizeof(float));
}

bool map_store_get(const map_store *self, size_t view, host_array *map)
{
    if (!map_allocate(&self->set->cameras[view], map))
        return false;
    if (is_spooled(self)) {
        memcpy(map->mapping, self->kept.bytes + self->starts[view], map->count * sizeof(float));
        return true;
    }
    view_files files;
    return name_files(self, view, &files) &&
           map_load(map, files.depth, files.normals, dataset_name(self->set, view));
}
