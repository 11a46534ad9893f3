// Lesson 7: shared virtual memory, of OpenCL 2.0. A pointer into it means the same on the host and
// on the device, so a linked structure needs no translation. Here the host builds a search tree,
// and the device looks keys up in it.
//
// This is the coarse-grained kind, which every device with SVM has: the host may touch the memory
// only between mapping and unmapping it, and that is when the driver moves it.
#define CL_TARGET_OPENCL_VERSION 200
#include "lesson.h"

enum { NODES = 1000, QUERIES = 2 * NODES, EXIT_SKIPPED = 77 };

typedef struct node {
    struct node *below[2];
    cl_int key, value;
} node;

typedef struct {
    node nodes[NODES]; // the first is the root
    cl_int found[QUERIES];
} arena;

static const char source[] = "typedef struct node {\n"
                             "    global struct node *below[2];\n"
                             "    int key, value;\n"
                             "} node;\n"
                             "\n"
                             "kernel void look_up(global void *root, global int *found)\n"
                             "{\n"
                             "    int key = get_global_id(0);\n"
                             "    global node *at = root;\n"
                             "    while (at && at->key != key)\n"
                             "        at = at->below[key > at->key];\n"
                             "    found[key] = at ? at->value : -1;\n"
                             "}\n";

// Holds the even keys, each with its square. They come scrambled, which keeps the tree shallow.
static void plant_tree(node *nodes)
{
    node *root = NULL;
    for (int i = 0; i < NODES; i++) {
        int key = (i * 617 + 500) % NODES * 2;
        nodes[i] = (node){.key = key, .value = key * key};
        node **place = &root;
        while (*place)
            place = &(*place)->below[key > (*place)->key];
        *place = &nodes[i];
    }
}

// The device's pointers must be as wide as the host's, too.
static bool shares_pointers(cl_device_id device)
{
    cl_device_svm_capabilities kinds = 0;
    cl_uint bits = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL);
    clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    return kinds && bits == 8 * sizeof(void *);
}

int main(void)
{
    gpurun_context *context;
    check(gpurun_context_open(NULL, &context));
    const gpurun_context_info *info = gpurun_context_about(context);
    if (!shares_pointers(info->device->id)) {
        printf("%s has no shared virtual memory\n", info->device->name);
        gpurun_context_close(context);
        return EXIT_SKIPPED;
    }
    arena *shared = clSVMAlloc(info->context, CL_MEM_READ_WRITE, sizeof *shared, 0);
    require(shared, "cannot allocate shared virtual memory");

    check_cl(
        clEnqueueSVMMap(info->queue, CL_TRUE, CL_MAP_WRITE, shared, sizeof *shared, 0, NULL, NULL));
    plant_tree(shared->nodes);
    check_cl(clEnqueueSVMUnmap(info->queue, shared, 0, NULL, NULL));

    // A kernel may follow pointers within the allocations that its arguments point into. Any other
    // must be named to clSetKernelExecInfo.
    cl_kernel look_up = build_kernel(context, source);
    check_cl(clSetKernelArgSVMPointer(look_up, 0, shared->nodes));
    check_cl(clSetKernelArgSVMPointer(look_up, 1, shared->found));
    check(gpurun_launch(context, &(gpurun_launch_args){.kernel = look_up, .global = {QUERIES}}));

    check_cl(
        clEnqueueSVMMap(info->queue, CL_TRUE, CL_MAP_READ, shared, sizeof *shared, 0, NULL, NULL));
    for (int key = 0; key < QUERIES; key++)
        require(shared->found[key] == (key % 2 ? -1 : key * key), "a look-up is wrong");
    printf("%s followed the host's pointers, and found %d under the key 12\n", info->device->name,
           shared->found[12]);
    check_cl(clEnqueueSVMUnmap(info->queue, shared, 0, NULL, NULL));

    check(gpurun_finish(context)); // clSVMFree does not wait for commands
    clSVMFree(info->context, shared);
    clReleaseKernel(look_up);
    gpurun_context_close(context);
    return EXIT_SUCCESS;
}
