// A COLMAP model: the files cameras, images and points3D, as text or binary. Both forms have the
// same fields in the same order, except that a binary list starts with its length.
#include "command.h"
#include "depth/dataset.h"
#include "formats/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

// Each of these starts with its id.
typedef struct {
    uint64_t id;
    gpurun_camera camera;
} lens;

typedef struct {
    uint64_t id;
    uint32_t view;
} view_number;

typedef struct {
    dataset *set;
    spool lenses, numbers;
} model;

// In the order of their numbers. The parameters are the focal lengths, the principal point, and
// then distortion. A fisheye is no pinhole even if that is zero.
static const struct {
    const char *name;
    unsigned focals, parameters;
    bool fisheye;
} lens_models[] = {
    {"SIMPLE_PINHOLE", 1, 3, false}, {"PINHOLE", 2, 4, false}, {"SIMPLE_RADIAL", 1, 4, false},
    {"RADIAL", 1, 5, false},         {"OPENCV", 2, 8, false},  {"OPENCV_FISHEYE", 2, 8, true},
    {"FULL_OPENCV", 2, 12, false},
};

static int compare_ids(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static const void *find_id(const spool *sorted, size_t size, uint64_t id)
{
    return sorted->size ? bsearch(&id, sorted->bytes, sorted->size / size, size, compare_ids)
                        : NULL;
}

static bool sort_ids(spool *items, size_t size, const char *path)
{
    if (items->size)
        qsort(items->bytes, items->size / size, size, compare_ids);
    for (size_t at = size; at < items->size; at += size)
        if (compare_ids(items->bytes + at - size, items->bytes + at) == 0)
            return fail_input("%s has the id %" PRIu64 " twice", path,
                              *(const uint64_t *)(items->bytes + at));
    return true;
}

static bool refuse_distortion(const records *file, uint64_t id, const char *name)
{
    return records_fail(file,
                        "camera %" PRIu64 " has distortion (%s); run `colmap image_undistorter "
                        "--image_path IMAGES --input_path MODEL --output_path DENSE`, and give "
                        "--cameras=DENSE",
                        id, name);
}

static bool read_lens_model(records *file, uint64_t id, uint64_t *kind)
{
    char name[64];
    if (file->binary) {
        if (!records_whole(file, "the model", 4, kind))
            return false;
        snprintf(name, sizeof name, "model %" PRIu64, *kind);
    } else {
        span word = records_word(file);
        for (*kind = 0; *kind < COUNT_OF(lens_models) && !span_is(word, lens_models[*kind].name);)
            ++*kind;
        snprintf(name, sizeof name, "%.*s", (int)span_length(word), word.begin);
    }
    return (*kind < COUNT_OF(lens_models) && !lens_models[*kind].fisheye) ||
           refuse_distortion(file, id, name);
}

static bool read_lens(model *self, records *file)
{
    uint64_t id, kind, width, height;
    double values[12] = {0};
    if (!records_whole(file, "the camera's id", 4, &id) || !read_lens_model(file, id, &kind) ||
        !records_whole(file, "the width", 8, &width) ||
        !records_whole(file, "the height", 8, &height) ||
        !records_reals(file, "the parameters", values, lens_models[kind].parameters))
        return false;
    if (!file->binary && !records_line_ended(file) && *file->line.begin != '#')
        return records_fail(file, "%s has %u parameters, and the line has more",
                            lens_models[kind].name, lens_models[kind].parameters);
    const double *centre = values + lens_models[kind].focals;
    for (const double *each = centre + 2; each < values + COUNT_OF(values); each++)
        if (*each != 0)
            return refuse_distortion(file, id, lens_models[kind].name);
    if (width < 1 || height < 1 || width > GPURUN_MAX_IMAGE_SIDE || height > GPURUN_MAX_IMAGE_SIDE)
        return records_fail(file, "each side of an image must have 1 to %d pixels",
                            GPURUN_MAX_IMAGE_SIDE);
    // COLMAP puts the first pixel's centre at 0.5.
    lens made = {id,
                 {{values[0], 0, centre[0] - 0.5, 0, centre[-1], centre[1] - 0.5, 0, 0, 1},
                  {1, 0, 0, 0, 1, 0, 0, 0, 1},
                  .width = width,
                  .height = height}};
    if (gpurun_camera_check(&made.camera) != GPURUN_OK)
        return records_fail(file, "%s", gpurun_last_error());
    return spool_append(&self->lenses, &made, sizeof made);
}

// A quaternion of zeros gives a singular matrix.
static void rotation_from(const double quaternion[4], double rotation[9])
{
    double w = quaternion[0], x = quaternion[1], y = quaternion[2], z = quaternion[3];
    double norm = w * w + x * x + y * y + z * z;
    double rows[3][3] = {
        {w * w + x * x - y * y - z * z, 2 * (x * y - w * z), 2 * (x * z + w * y)},
        {2 * (x * y + w * z), w * w - x * x + y * y - z * z, 2 * (y * z - w * x)},
        {2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z},
    };
    for (int i = 0; i < 9; i++)
        rotation[i] = norm > 0 ? rows[i / 3][i % 3] / norm : 0;
}

// Their line may be blank, and so skipped. An image's own line is not made of triples of numbers.
static bool skip_keypoints(records *file)
{
    uint64_t count = 0;
    if (file->binary)
        return records_whole(file, "the keypoints", 8, &count) && records_skip(file, count, 24);
    records ahead = *file;
    span last = {0};
    for (bool found = records_next_line(&ahead); found && !records_line_ended(&ahead); count++)
        last = records_word(&ahead);
    number value;
    if (count > 0 && count % 3 == 0 && number_parse(last, &value))
        *file = ahead;
    return true;
}

static bool read_image(model *self, records *file)
{
    uint64_t id, lens_id;
    double pose[7];
    span name;
    if (!records_whole(file, "the image's id", 4, &id) ||
        !records_reals(file, "the pose", pose, 7) ||
        !records_whole(file, "the camera's id", 4, &lens_id) || !records_name(file, &name))
        return false;
    const lens *own = find_id(&self->lenses, sizeof *own, lens_id);
    if (!own)
        return records_fail(file, "there is no camera %" PRIu64, lens_id);
    gpurun_camera camera = own->camera;
    rotation_from(pose, camera.rotation);
    memcpy(camera.translation, pose + 4, sizeof camera.translation);
    return dataset_add(self->set, file, name, &camera, id) && skip_keypoints(file);
}

static bool read_point(model *self, records *file)
{
    dataset *set = self->set;
    uint64_t unused, length = UINT64_MAX;
    double position[3], error;
    bool done = records_whole(file, "the point's id", 8, &unused) &&
                records_reals(file, "the position", position, 3);
    for (int i = 0; i < 3; i++)
        done = done && records_whole(file, "the colour", 1, &unused);
    done = done && records_reals(file, "the error", &error, 1) &&
           (!file->binary || records_whole(file, "the track", 8, &length));
    for (uint64_t i = 0, id; done && (file->binary ? i < length : !records_line_ended(file)); i++) {
        done = records_whole(file, "an image's id", 4, &id) &&
               records_whole(file, "a keypoint's index", 4, &unused);
        const view_number *seer = done ? find_id(&self->numbers, sizeof *seer, id) : NULL;
        if (seer) // users drop images from a model and leave the points alone
            done = spool_append(&set->sightings,
                                &(sighting){set->points.size / sizeof position, seer->view},
                                sizeof(sighting));
    }
    return done && spool_append(&set->points, position, sizeof position);
}

static bool read_list(model *self, const char *path, bool binary,
                      bool (*read_one)(model *self, records *file))
{
    records file;
    uint64_t count = 0;
    bool done = records_open(&file, path, binary) &&
                (!binary || records_whole(&file, "the count", 8, &count));
    for (uint64_t i = 0; done && (binary ? i < count : records_next_line(&file)); i++)
        done = read_one(self, &file);
    records_close(&file);
    return done;
}

static bool number_views(model *self)
{
    const dataset_view *views = (const dataset_view *)self->set->views.bytes;
    for (size_t i = 0; i < self->set->count; i++)
        if (!spool_append(&self->numbers, &(view_number){views[i].id, i}, sizeof(view_number)))
            return false;
    return sort_ids(&self->numbers, sizeof(view_number), self->set->source);
}

bool colmap_read(dataset *self, const char *folder, const char *extension)
{
    bool binary = strcmp(extension, "bin") == 0;
    char cameras[PATH_MAX], points[PATH_MAX];
    model read = {self, .lenses.name = folder, .numbers.name = folder};
    bool done = path_format(cameras, "%s/cameras.%s", folder, extension) &&
                path_format(self->source, "%s/images.%s", folder, extension) &&
                path_format(points, "%s/points3D.%s", folder, extension) &&
                read_list(&read, cameras, binary, read_lens) &&
                sort_ids(&read.lenses, sizeof(lens), cameras) &&
                read_list(&read, self->source, binary, read_image) && dataset_sort(self) &&
                number_views(&read) &&
                (access(points, F_OK) != 0 || read_list(&read, points, binary, read_point));
    spool_free(&read.lenses);
    spool_free(&read.numbers);
    return done;
}
