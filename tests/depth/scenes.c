#include "depth/scenes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void save_array(const char *path, host_array *array)
{
    array_writer *writer;
    assert_true(array_writer_open(path, array->type, &array->shape, &writer) &&
                array_writer_append(writer, array->data, array->count) &&
                array_writer_commit(writer));
    array_writer_close(writer);
    array_free(array);
}

void save_picture(const char *path, const gpurun_camera *camera, uint64_t shot)
{
    host_array picture;
    assert_true(scene_render(camera, 0, shot, &picture));
    save_array(path, &picture);
}

double result_number(const char *path)
{
    char whole[128];
    snprintf(whole, sizeof whole, "results.0.%s", path);
    const char *text = cli_field(whole);
    expect(text, "the result has no %s", path);
    return strtod(text, NULL);
}

const char *test_data(const char *folder)
{
    static char path[PATH_MAX];
    const char *root = getenv("GPURUN_TEST_DATA");
    snprintf(path, sizeof path, "%s/%s", root ? root : "", folder);
    if (!root || access(path, R_OK) != 0)
        skip();
    return path;
}
