// Preloaded between gpurun and Oclgrind 21.10, whose check for uninitialised values otherwise
// crashes or cries wolf. Each function here steps around one of its faults.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

// It takes the caller's own memory for uninitialised. gpurun only reads such buffers.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    if (flags & CL_MEM_USE_HOST_PTR)
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

// A new buffer would inherit what is known of the one whose place it takes.
cl_int clReleaseMemObject(cl_mem memobj)
{
    (void)memobj;
    return CL_SUCCESS;
}

// A store from the host makes it forget the rest of the buffer, and a fill is many small stores.
static cl_int rewrite_whole(cl_command_queue queue, cl_mem buffer, cl_event *event)
{
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    void *bytes = malloc(size);
    cl_int code = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, event);
    free(bytes);
    return code;
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    cl_int code = REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size,
                                             ptr, num_events_in_wait_list, event_wait_list, NULL);
    return code == CL_SUCCESS ? rewrite_whole(command_queue, buffer, event) : code;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    cl_int code = REAL(clEnqueueFillBuffer)(command_queue, buffer, pattern, pattern_size, offset,
                                            size, num_events_in_wait_list, event_wait_list, NULL);
    return code == CL_SUCCESS ? rewrite_whole(command_queue, buffer, event) : code;
}

// It reads wild memory for a shuffle's undefined lane, such as the fourth of a float3.
static size_t define_lanes(unsigned char *bitcode, size_t size, size_t room)
{
    int file = memfd_create("bitcode", 0);
    char command[256];
    snprintf(command, sizeof command,
             "llvm-dis-14 /dev/fd/%d -o - | sed '/shufflevector/s/i32 undef/i32 0/g' | llvm-as-14",
             file);
    // NOLINTNEXTLINE(cert-env33-c): it holds no one else's text
    FILE *mended = write(file, bitcode, size) == (ssize_t)size ? popen(command, "r") : NULL;
    size = mended ? fread(bitcode, 1, room, mended) : 0;
    if (!mended || pclose(mended) != 0)
        abort();
    close(file);
    return size;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    static unsigned char bitcode[16 << 20];
    cl_program program =
        REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
    // It does not know some instructions that inlining and optimising leave.
    if (clBuildProgram(program, 0, NULL, "-w -cl-opt-disable -Dalways_inline=", NULL, NULL))
        return program;
    cl_device_id device;
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, NULL);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (size > sizeof bitcode / 2)
        abort();
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), (void *[]){bitcode}, NULL);
    clReleaseProgram(program);
    size = define_lanes(bitcode, size, sizeof bitcode);
    return clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char *[]){bitcode},
                                     NULL, errcode_ret);
}
