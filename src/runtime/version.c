#include <gpurun/core.h>

const char *gpurun_version(void)
{
    return GPURUN_VERSION;
}
