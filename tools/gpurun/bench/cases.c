#include "bench/cases.h"

#include "workloads/input.h"

#include <fnmatch.h>
#include <string.h>

// The quick sizes lie well inside a CPU core's own cache, or well beyond all caches. In between, a
// virtual machine's speed depends on its neighbours, and cannot gate a change.
#define ARRAYS "1K *4K 16K *20011 64K 256K 1M 4M 10000019 *16M | 256M"
#define KEYS "1K *4K 16K *20011 64K 256K 1M *4M 10000019 16M | 256M"
#define KEYS_TO_MERGE "1K *4K 16K *20011 64K 256K *1M 4M | 16M 100000007"
#define FEW_ARRAYS "4K 64K 1000003 16M | 64M"
#define FEW_KEYS "4K 64K 1000003 4M | 64M"
#define MATRICES "32x32 *64x64 *127x129 256x256 512x512 1Kx1K 2Kx2K 4095x4097 *4Kx4K | 8Kx8K"
#define FEW_MATRICES "*64x64 *127x129 512x512 *2Kx2K 4Kx4K | 8Kx8K"
#define PRODUCTS                                                                                   \
    "32x32x32 64x64x64 *127x129x125 *256x256x256 512x512x512 *1Kx1Kx1K 2Kx2Kx2K | 4095x4097x4093 " \
    "8Kx8Kx8K"
#define FEW_PRODUCTS "64x64x64 255x257x253 1Kx1Kx1K | 4Kx4Kx4K"
#define PICTURES "*32x24 *61x45 160x120 320x240 | 640x480 1920x1080"

// Stored reports are compared by name, so add rows and sizes, and keep the old ones.
static const bench_series suite[] = {
    {"add/f32", "add", ARRAYS, "f32"},
    {"reduce/sum/f32", "reduce", ARRAYS, "f32"},
    {"reduce/argmax/f32", "reduce --op=argmax", FEW_ARRAYS, NULL},
    {"scan/sum/f32", "scan", ARRAYS, "f32"},
    {"scan/sum/u32/to-u32", "scan --type=u32 --out-type=u32", FEW_ARRAYS, NULL},
    {"sort/radix/u32", "sort", KEYS, NULL},
    {"sort/radix/u32/values-u32", "sort --values-type=u32", FEW_KEYS, NULL},
    {"sort/merge/u32", "sort --method=merge", KEYS_TO_MERGE, NULL},
    {"transpose/f32", "transpose", MATRICES, NULL},
    {"matmul/f32", "matmul", PRODUCTS, "f32"},
    {"matmul/f64", "matmul --precision=f64", FEW_PRODUCTS, "f64"},
    {"matmul/f32-split", "matmul --precision=f32-split", FEW_PRODUCTS, "f32-split"},
    {"matmul/tf32", "matmul --precision=tf32", FEW_PRODUCTS, "tf32"},
    {"matmul/f16", "matmul --precision=f16", FEW_PRODUCTS, "f16"},
    {"matmul/bf16", "matmul --precision=bf16", FEW_PRODUCTS " 8Kx8Kx8K", "bf16"},
    {"matmul/fp8", "matmul --precision=fp8", FEW_PRODUCTS " 8Kx8Kx8K", "fp8"},
    {"quantize/1x128/f32", "quantize", FEW_MATRICES, NULL},
    {"dequantize/1x128/f32", "dequantize", FEW_MATRICES, NULL},
    {"bvh/fast", "bvh --quality=fast", "*1K *20011 *64K 1M | 4M", NULL},
    {"bvh/best", "bvh --quality=best", "1K 20011 256K | 4M", NULL},
    {"raytrace/depth/640x480/best", "raytrace --mode=depth --resolution=640x480", "1K 20011 256K",
     NULL},
    {"raytrace/ao/64x48/best", "raytrace --resolution=64x48", "*1K *20011", NULL},
    {"raytrace/ao/1920x1080/best", "raytrace --resolution=1920x1080", "| 20011 1M", NULL},
    {"depth/pair/0..256", "depth --max-disparity=256", PICTURES, NULL},
};

const char *case_size(const bench_case *which)
{
    return which->name + strlen(which->series->name) + 1;
}

bool case_parse(char *line, char *words[CASE_WORDS], arguments *given)
{
    int count = 0;
    for (char *rest = line; rest && count < CASE_WORDS;)
        words[count++] = strsep(&rest, " ");
    return arguments_parse(command_find(line), count, words, given);
}

static void name_case(bench_case *made, const char *size)
{
    array_shape shape;
    parse_shape(size, &shape);
    snprintf(made->name, sizeof made->name, "%s/%.64s", made->series->name,
             shape_describe(&shape).text);
    snprintf(made->line, sizeof made->line, "%s --size=%s", made->series->words, size);
}

static void add_series(const bench_series *series, bool only_quick, case_list *list)
{
    char sizes[256], *rest = sizes;
    snprintf(sizes, sizeof sizes, "%s", series->sizes);
    bool huge = false;
    while (rest && list->count < MAX_CASES) {
        const char *size = strsep(&rest, " ");
        bool quick = size[0] == '*';
        huge = huge || size[0] == '|';
        if (size[0] == '|' || (only_quick && !quick))
            continue;
        bench_case *made = &list->at[list->count++];
        *made = (bench_case){.series = series, .quick = quick, .huge = huge};
        name_case(made, size + quick);
    }
}

// A pattern stands for any run of the name's parts.
static bool matches(const char *pattern, const char *name)
{
    const char *slash = strchr(name, '/');
    return fnmatch(pattern, name, FNM_LEADING_DIR | FNM_CASEFOLD) == 0 ||
           (slash && matches(pattern, slash + 1));
}

bool cases_choose(const arguments *given, case_list *chosen)
{
    bool quick = option_text(given, "quick"), wanted[MAX_CASES] = {0};
    chosen->count = 0;
    for (size_t i = 0; i < COUNT_OF(suite); i++)
        add_series(&suite[i], quick, chosen);

    for (int pattern = 0; pattern < given->file_count; pattern++) {
        bool found = false;
        for (int i = 0; i < chosen->count; i++)
            if (matches(given->files[pattern], chosen->at[i].name))
                found = wanted[i] = true;
        if (!found)
            return fail_input("no case matches \"%s\"; `gpurun bench --list%s` shows their names",
                              given->files[pattern], quick ? " --quick" : "");
    }
    int kept = 0;
    for (int i = 0; i < chosen->count; i++)
        if (wanted[i] || given->file_count == 0)
            chosen->at[kept++] = chosen->at[i];
    chosen->count = kept;
    return true;
}
