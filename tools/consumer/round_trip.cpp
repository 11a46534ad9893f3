// A C++ user of the library: sends numbers to the device and reads them back.
#include <gpurun/gpurun.h>

#include <cstdio>

int main()
{
    struct {
        int first, second;
    } sent = {12, 34}, received = {};
    gpurun_context *context = nullptr;
    cl_mem buffer = nullptr;
    if (gpurun_context_open(nullptr, &context) != GPURUN_OK ||
        gpurun_buffer_from_host(context, &sent, sizeof sent, &buffer) != GPURUN_OK ||
        gpurun_download(context, buffer, 0, &received, sizeof received) != GPURUN_OK) {
        std::fprintf(stderr, "%s\n", gpurun_last_error());
        return 1;
    }
    clReleaseMemObject(buffer);
    gpurun_context_close(context);
    return received.first == sent.first && received.second == sent.second ? 0 : 1;
}
