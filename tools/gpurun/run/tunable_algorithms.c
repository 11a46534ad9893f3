// What `gpurun tune` tries. Parameters that suit only one size, such as matmul.tile, are left out,
// and so are those that change the result, such as bvh.radius and depth.sampler.
// The other cases cover each element size, a tiny input, and sizes that fill no tile evenly.
#include "run/tuner.h"

const tunable_algorithm tunable_algorithms[] = {
    {
        .name = "add",
        .timed = "add",
        .gpu_axes = "add.group=128,256,512,1024 add.steps=1,2,4",
        .cpu_axes = "add.steps=512,8192",
        .others = "add --type=u8 --size=10000019\n"
                  "add --type=i64 --size=1000003\n"
                  "add --size=7\n",
    },
    {
        .name = "reduce",
        .timed = "reduce",
        .gpu_axes = "reduce.group=128,256,1024 reduce.steps=4 reduce.groups=2,8,16,32",
        .cpu_axes = "reduce.groups=1,2,32 reduce.steps=4",
        .others = "reduce --op=argmax --type=i64 --size=10000019\n"
                  "reduce --type=u8 --size=10000019\n"
                  "reduce --type=f16 --size=1000003\n"
                  "reduce --type=f64 --size=1000003\n"
                  "reduce --size=7\n",
    },
    {
        .name = "scan",
        .timed = "scan",
        .gpu_axes = "scan.group=128,256,512 scan.steps=8,16,24,32 scan.groups=2",
        .cpu_axes = "scan.steps=256,512,2048,4096",
        .others = "scan --type=u32 --size=10000019\n"
                  "scan --type=u8 --exclusive --size=1000003\n"
                  "scan --type=f16 --op=max --size=1000003\n"
                  "scan --type=f64 --size=10000019\n"
                  "scan --size=7\n",
    },
    {
        .name = "sort/radix",
        .timed = "sort",
        .gpu_axes = "radix.group=256,512 radix.bytes=96,160,256,352 radix.runs=2,8",
        .cpu_axes = "radix.bytes=32768,65536,262144 radix.runs=2,4",
        .others = "sort --values-type=u32 --size=10000019\n"
                  "sort --type=f64 --indices --size=1000003\n"
                  "sort --type=u8 --size=1000003\n"
                  "sort --type=f16 --descending --size=100003\n"
                  "sort --size=7\n",
    },
    {
        .name = "sort/merge",
        .timed = "sort --method=merge",
        .gpu_axes = "merge.group=128,256 merge.bytes=60,92,188",
        .cpu_axes = "merge.bytes=32768,65536,262144",
        .others = "sort --method=merge --values-type=u32 --size=3000017\n"
                  "sort --method=merge --type=f64 --indices --size=1000003\n"
                  "sort --method=merge --type=u8 --size=100003\n"
                  "sort --method=merge --size=7\n",
    },
    {
        .name = "transpose",
        .timed = "transpose",
        .gpu_axes = "transpose.side=8,32 transpose.group=64,128,512",
        .cpu_axes = "transpose.side=8,32",
        .others = "transpose --size=3001x2003\n"
                  "transpose --type=u8 --size=4096x4096\n"
                  "transpose --type=f16 --size=2048x2048\n"
                  "transpose --type=f64 --size=2048x2048\n"
                  "transpose --size=1x7\n",
    },
    {
        .name = "matmul",
        .timed = "matmul",
        .gpu_axes = "matmul.band=4,8,32",
        .cpu_axes = "matmul.band=1,2,8,16",
        .others = "matmul --size=1001x1003x501\n"
                  "matmul --precision=f16 --size=2048x2048x512\n"
                  "matmul --precision=fp8 --size=1024x1024x512\n"
                  "matmul --type=f64 --size=1024x1024x256\n",
    },
    {
        .name = "quantize",
        .timed = "quantize",
        .gpu_axes = "quantize.group=128,512 quantize.rows=16,32,64,128 quantize.lanes=4,16",
        .cpu_axes = "quantize.rows=1,4,8",
        .others = "quantize --block=128x128 --type=bf16 --size=4096x4096\n"
                  "quantize --type=f16 --size=1001x1003\n"
                  "dequantize --size=4096x4096\n"
                  "dequantize --block=128x128 --size=1001x1003\n"
                  "quantize --size=1x7\n",
    },
    {
        .name = "bvh",
        .timed = "bvh",
        .gpu_axes = "bvh.group=128,512 bvh.split_group=64,256 bvh.subtree=512,1024,4096",
        .cpu_axes = "bvh.subtree=1024,16384",
        .others = "bvh --quality=fast\n"
                  "bvh --size=30011\n"
                  "bvh --size=7\n"
                  "raytrace --ray-set=primary --size=100003\n", // the tree must be as good
    },
    {
        .name = "raytrace",
        .timed = "raytrace --ray-set=occlusion",
        .gpu_axes = "trace.group=64,256 trace.resident=768,1024,1536 trace.batch=32,128,256 "
                    "trace.refill=1,4",
        .cpu_axes = "",
        .others = "raytrace --ray-set=primary\n"
                  "raytrace --ray-set=occlusion --size=30011 --resolution=331x199\n"
                  "raytrace --ray-set=primary --any-hit --size=7 --resolution=7x3\n",
    },
    {
        .name = "depth",
        .timed = "depth",
        .gpu_axes = "depth.group=32,128 depth.tile=2,8 depth.resident=256,512",
        .cpu_axes = "depth.tile=8,32",
        .others = "depth --size=331x199\n"
                  "depth --views=3 --size=211x157\n",
    },
    {0},
};
