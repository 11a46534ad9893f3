// Status codes and element types, which every other header builds on.
#ifndef GPURUN_CORE_H
#define GPURUN_CORE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GPURUN_API extern "C" __attribute__((visibility("default")))
#else
#define GPURUN_API __attribute__((visibility("default")))
#endif

typedef enum gpurun_status {
    GPURUN_OK,
    GPURUN_INVALID,       // an argument is wrong, or asks for what is not supported
    GPURUN_NO_DEVICE,     // no device matches, or it lacks the path that was asked for
    GPURUN_BUILD_FAILED,  // a kernel did not compile; the message holds the compiler's log
    GPURUN_OUT_OF_MEMORY, // on the host or on the device
    GPURUN_DEVICE_FAILED, // any other OpenCL error
    GPURUN_STOPPED,       // one of the caller's callbacks asked to stop
} gpurun_status;

// The cause of this thread's latest failure. Valid until the thread's next gpurun call.
GPURUN_API const char *gpurun_last_error(void);

// The name of an OpenCL error code, such as "CL_INVALID_VALUE".
GPURUN_API const char *gpurun_cl_error_name(cl_int code);

GPURUN_API const char *gpurun_version(void);

// Zero is no type, so that a forgotten field is an error.
typedef enum gpurun_type {
    GPURUN_BOOL = 1, // one byte: 0 or 1
    GPURUN_I8,
    GPURUN_U8,
    GPURUN_I16,
    GPURUN_U16,
    GPURUN_I32,
    GPURUN_U32,
    GPURUN_I64,
    GPURUN_U64,
    GPURUN_F16,
    GPURUN_BF16,
    GPURUN_F32,
    GPURUN_F64,
} gpurun_type;

// Bytes in one element; 0 for what is no type.
GPURUN_API size_t gpurun_type_size(gpurun_type type);
// "f32", "u8", "bool" and so on; NULL for what is no type.
GPURUN_API const char *gpurun_type_name(gpurun_type type);
// The inverse of gpurun_type_name; 0 for an unknown name.
GPURUN_API gpurun_type gpurun_type_from_name(const char *name);
GPURUN_API bool gpurun_type_is_float(gpurun_type type);
// True for signed integers and for floats.
GPURUN_API bool gpurun_type_is_signed(gpurun_type type);

#endif
