#include "depth/cloud.h"

#include "formats/file_name.h"

enum { VERTEX_BYTES = offsetof(gpurun_point, views) };

bool names_a_cloud(const char *path)
{
    return has_extension(path, ".ply");
}

bool cloud_open(cloud *self, const char *path)
{
    self->vertices.name = path;
    return output_file_open(&self->file, path);
}

bool cloud_add(cloud *self, const gpurun_point *points, size_t count)
{
    for (const gpurun_point *point = points; point < points + count; point++) {
        self->count += point->views > 0;
        if (point->views && self->file.stream &&
            !spool_append(&self->vertices, point, VERTEX_BYTES))
            return false;
    }
    return true;
}

bool cloud_commit(cloud *self)
{
    FILE *stream = self->file.stream;
    if (!stream)
        return true;
    fprintf(stream,
            "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
            __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", self->count);
    if (self->count > 0)
        fwrite(self->vertices.bytes, VERTEX_BYTES, self->count, stream);
    return output_file_check(&self->file) && output_file_commit(&self->file);
}

void cloud_close(cloud *self)
{
    output_file_close(&self->file);
    spool_free(&self->vertices);
}
