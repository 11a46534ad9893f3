// Cameras. An input's first line says which kind of file or files follow.
#include "depth/dataset.h"
#include "depth/middlebury.h"
#include "fuzz.h"

// On to the plan for a view, which is what first computes with the file's numbers.
static bool plan_first_view(const char *path)
{
    dataset set = {0};
    gpurun_view_plan plan;
    bool done =
        dataset_open(&set, path, ".") && dataset_plan(&set, (gpurun_view_plan_args){0}, &plan);
    dataset_close(&set);
    return done;
}

static bool read_model(span input, const char *const names[3])
{
    for (int i = 0; i < 3; i++)
        put_file(names[i], take_part(&input));
    return plan_first_view(names[0]);
}

static bool read_par_file(span input)
{
    static const char picture[] = "\x93NUMPY\1\0\x37\0"
                                  "{'descr':'|u1','fortran_order':False,'shape':(4,4)}   \n"
                                  "0123456789abcdef";
    put_file("a", (span){picture, picture + sizeof picture - 1});
    put_file("b", (span){picture, picture + sizeof picture - 1});
    return plan_first_view(put_file("input_par.txt", input));
}

bool fuzz_cameras(span input)
{
    if (span_take(&input, "text\n"))
        return read_model(input, (const char *[]){"cameras.txt", "images.txt", "points3D.txt"});
    if (span_take(&input, "binary\n"))
        return read_model(input, (const char *[]){"cameras.bin", "images.bin", "points3D.bin"});
    if (span_take(&input, "par\n"))
        return read_par_file(input);
    pair_calibration calibration;
    return middlebury_read_calibration(put_file("calib.txt", input), &calibration);
}
