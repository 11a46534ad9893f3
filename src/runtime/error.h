// Failures inside the library: set this thread's message, and return a status.
#ifndef GPURUN_ERROR_H
#define GPURUN_ERROR_H

#include <gpurun/core.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void gpurun_set_error(const char *format, ...) PRINTF_LIKE(1);
void gpurun_set_cl_error(cl_int code, const char *doing, ...) PRINTF_LIKE(2);

static inline gpurun_status gpurun_cl_status(cl_int code)
{
    bool out_of_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return out_of_memory ? GPURUN_OUT_OF_MEMORY : GPURUN_DEVICE_FAILED;
}

// These are macros so that static analysis sees which status comes back.
#define FAIL(status, ...) (gpurun_set_error(__VA_ARGS__), (status))
#define INVALID(...) FAIL(GPURUN_INVALID, __VA_ARGS__)
#define NO_HOST_MEMORY() FAIL(GPURUN_OUT_OF_MEMORY, "the host is out of memory")

// The status for the OpenCL result in the variable `code`, given what was being done.
#define CL_STATUS(code, ...)                                                                       \
    ((code) == CL_SUCCESS ? GPURUN_OK                                                              \
                          : (gpurun_set_cl_error(code, __VA_ARGS__), gpurun_cl_status(code)))

// Return from the calling function unless `call` succeeds.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        gpurun_status tried = (call);                                                              \
        if (tried != GPURUN_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#define TRY_CL(call, ...)                                                                          \
    do {                                                                                           \
        cl_int tried_code = (call);                                                                \
        TRY(CL_STATUS(tried_code, __VA_ARGS__));                                                   \
    } while (0)

#endif
