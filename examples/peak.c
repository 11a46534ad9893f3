// Finds the largest of a million samples, and where it is.
//
//   cc peak.c $(pkg-config --cflags --libs gpurun) -o peak && ./peak
#include <gpurun/gpurun.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000000, PLANTED_AT = 765432 };

static void check(gpurun_status status)
{
    if (status != GPURUN_OK) {
        fprintf(stderr, "%s\n", gpurun_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static float samples[COUNT];
    for (int i = 0; i < COUNT; i++)
        samples[i] = (float)(i % 1000);
    samples[PLANTED_AT] = 1234.5F;

    gpurun_context *context;
    check(gpurun_context_open(NULL, &context)); // $GPURUN_DEVICE, or else the first GPU

    cl_mem input, output;
    int64_t index;
    check(gpurun_buffer_from_host(context, samples, sizeof samples, &input));
    check(gpurun_buffer_create(context, sizeof index, &output));

    gpurun_reduce_args search = {
        .input = input,
        .count = COUNT,
        .type = GPURUN_F32,
        .op = GPURUN_ARGMAX,
        .output = output,
    };
    check(gpurun_reduce(context, &search));
    check(gpurun_download(context, output, 0, &index, sizeof index));
    printf("%s found %g at %lld\n", gpurun_context_about(context)->device->name, samples[index],
           (long long)index);

    clReleaseMemObject(input);
    clReleaseMemObject(output);
    gpurun_context_close(context);
    return index == PLANTED_AT ? EXIT_SUCCESS : EXIT_FAILURE;
}
