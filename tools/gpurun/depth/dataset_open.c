// From the path that the user gave to the files of a COLMAP model or a Middlebury set, and its
// images.
#include "command.h"
#include "depth/dataset.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static bool exists(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

// Beside the model, or where COLMAP's undistorter and its mapper leave them.
static bool find_images(dataset *self, const char *model)
{
    static const char *const places[] = {"/images", "/../images", "/../../images", "", "/.."};
    for (size_t view = 0; view < self->count; view++)
        for (size_t i = 0; i < COUNT_OF(places); i++)
            if (path_format(self->folder, "%s%s", model, places[i]) &&
                exists(self->folder, dataset_name(self, view)))
                return true;
    return fail_input("cannot find %s or any other image of the model in %s; give their folder "
                      "with --images",
                      dataset_name(self, 0), model);
}

static bool open_colmap(dataset *self, const char *model, const char *extension)
{
    return colmap_read(self, model, extension) && (self->folder[0] || find_images(self, model)) &&
           dataset_group_sightings(self);
}

static bool open_file(dataset *self, const char *path)
{
    char folder[PATH_MAX];
    if (!path_format(folder, "%s", path))
        return false;
    const char *parent = dirname(folder), *slash = strrchr(path, '/');
    span name = {slash ? slash + 1 : path, path + strlen(path)};
    if ((span_take(&name, "cameras.") || span_take(&name, "images.") ||
         span_take(&name, "points3D.")) &&
        (span_is(name, "bin") || (exists(parent, "images.txt") && span_is(name, "txt"))))
        return open_colmap(self, parent, name.begin);
    return path_format(self->source, "%s", path) &&
           (self->folder[0] || path_format(self->folder, "%s", parent)) &&
           middlebury_read_views(self);
}

static bool open_only_par_file(dataset *self, const char *folder)
{
    char path[PATH_MAX];
    int found = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *tail = strrchr(entry->d_name, '_');
        if (tail && strcasecmp(tail, "_par.txt") == 0)
            found += path_format(path, "%s/%s", folder, entry->d_name);
    }
    if (listing)
        closedir(listing);
    if (found > 1)
        return fail_input("%s holds %d *_par.txt files; name one of them", folder, found);
    return found ? open_file(self, path)
                 : fail_input("%s holds neither a COLMAP model (cameras.bin or cameras.txt) nor a "
                              "Middlebury *_par.txt",
                              folder);
}

bool dataset_open(dataset *self, const char *path, const char *images)
{
    self->views.name = self->points.name = self->sightings.name = path;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_input("cannot open %s: %s", path, strerror(errno));
    if (images && !path_format(self->folder, "%s", images))
        return false;
    if (!S_ISDIR(status.st_mode))
        return open_file(self, path);
    static const char *const places[] = {"", "/sparse", "/sparse/0", "/0"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char model[PATH_MAX];
        if (!path_format(model, "%s%s", path, places[i]))
            return false;
        if (exists(model, "cameras.bin") || exists(model, "cameras.txt"))
            return open_colmap(self, model, exists(model, "cameras.bin") ? "bin" : "txt");
    }
    return open_only_par_file(self, path);
}
