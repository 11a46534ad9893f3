// Lesson 8: gpurun inside an application that has its own OpenCL context, queue and buffers. The
// algorithms take plain buffers and only enqueue, so they run in order with the application's own
// commands, with no copy and no wait in between.
#include "lesson.h"

enum { COUNT = 100000 };

static const char *source = "kernel void count_odd(global uint *numbers)\n"
                            "{\n"
                            "    numbers[get_global_id(0)] = 2 * get_global_id(0) + 1;\n"
                            "}\n";

typedef struct {
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem numbers, sums;
} application;

// Plain OpenCL, as the application had it before gpurun.
static application start_application(cl_device_id device)
{
    application app;
    cl_int code;
    app.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_cl(code);
    app.queue = clCreateCommandQueue(app.context, device, 0, &code);
    check_cl(code);
    cl_program program = clCreateProgramWithSource(app.context, 1, &source, NULL, &code);
    check_cl(code);
    check_cl(clBuildProgram(program, 1, &device, "", NULL, NULL));
    app.kernel = clCreateKernel(program, "count_odd", &code);
    check_cl(code);
    clReleaseProgram(program);
    app.numbers = clCreateBuffer(app.context, 0, COUNT * sizeof(cl_uint), NULL, &code);
    check_cl(code);
    app.sums = clCreateBuffer(app.context, 0, COUNT * sizeof(cl_ulong), NULL, &code);
    check_cl(code);
    return app;
}

static void end_application(const application *app)
{
    clReleaseMemObject(app->sums);
    clReleaseMemObject(app->numbers);
    clReleaseKernel(app->kernel);
    clReleaseCommandQueue(app->queue);
    clReleaseContext(app->context);
}

int main(void)
{
    const gpurun_device *device;
    check(gpurun_device_select(NULL, NULL, &device)); // any cl_device_id would do
    application app = start_application(device->id);
    gpurun_context *context;
    check(gpurun_context_open(&(gpurun_context_args){.queue = app.queue}, &context));

    // The application's kernel, gpurun's scan and the application's read, all on one queue.
    check_cl(clSetKernelArg(app.kernel, 0, sizeof app.numbers, &app.numbers));
    check_cl(clEnqueueNDRangeKernel(app.queue, app.kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL,
                                    NULL));
    gpurun_scan_args running_sums = {
        .input = app.numbers,
        .count = COUNT,
        .type = GPURUN_U32,
        .op = GPURUN_SUM,
        .output = app.sums, // sums of integers widen to 64 bits
    };
    check(gpurun_scan(context, &running_sums));
    static cl_ulong sums[COUNT];
    check_cl(
        clEnqueueReadBuffer(app.queue, app.sums, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));

    for (cl_ulong n = 1; n <= COUNT; n++)
        require(sums[n - 1] == n * n, "the first n odd numbers do not add up to n squared");
    printf("%s: the first %d odd numbers add up to %llu\n", device->name, COUNT,
           (unsigned long long)sums[COUNT - 1]);

    gpurun_context_close(context);
    end_application(&app);
    return EXIT_SUCCESS;
}
