// Lesson 1: a kernel is the body of a loop. The device runs it once for each work-item, in any
// order, and each item asks which one it is.
//
//   gpurun run 1_add.json
kernel void add(global const float *a, global const float *b, global float *sum, uint count)
{
    size_t i = get_global_id(0);
    // Items come in whole work-groups, so the last group may reach past the end. Take this test
    // away, with its return, and gpurun reports the stray writes.
    if (i >= count)
        return;
    sum[i] = a[i] + b[i];
}
