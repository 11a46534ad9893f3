// Prints gpurun beside each peer that was found at build time.
//
//   peers [--peers=NAME,..] ['COMMAND OPTION..' [+VARIANT..]]..
//
// A case is a gpurun command line. A variant times gpurun again with +path=NAME, +kernel-dir=DIR or
// +NAME=VALUE,.. for tuning parameters. $GPURUN_DEVICE chooses the device.
#include "race.h"

#include <stdlib.h>
#include <string.h>

// Without --size, a case takes the size that fills the device.
static const char *const usual_cases[] = {
    "add",
    "reduce --op=max --type=u32",
    "reduce --op=max --type=u32 --size=1M",
    "reduce --op=sum --type=f32",
    "scan --type=u32 --out-type=u32",
    "scan --type=f32",
    "sort",
    "sort --values-type=u32",
    "sort --method=merge",
    "transpose",
    "matmul --precision=f32",
    "matmul --precision=f32-split",
    "matmul --precision=tf32",
    "matmul --precision=f16",
    "matmul --precision=bf16",
    "matmul --precision=fp8",
    "bvh --quality=fast",
    "bvh",
    "raytrace --ray-set=primary",
    "raytrace --ray-set=occlusion",
};

static bool run_case(const char *line, const selection *device, race_entry entry)
{
    enum { MAX_WORDS = 32 };
    char text[1024], *rest = text, *words[MAX_WORDS];
    snprintf(text, sizeof text, "%s", line);
    int count = 0;
    while (rest && count < MAX_WORDS)
        words[count++] = strsep(&rest, " ");
    const command *chosen = command_find(words[0]);
    if (!chosen || !chosen->workload)
        return fail_input("\"%s\" does not start with one of gpurun's algorithms", line);

    arguments given;
    host_array inputs[JOB_ARRAYS] = {0};
    entry.given = &given;
    entry.inputs = inputs;
    bool done = arguments_parse(chosen, count, words, &given) &&
                workload_load(&given, device, inputs) && race(&entry);
    for (int i = 0; i < JOB_ARRAYS; i++)
        array_free(&inputs[i]);
    return done;
}

static bool run_cases(char **words, race_entry entry)
{
    const gpurun_context_info *info = gpurun_context_about(entry.context);
    selection device = {.devices = {info->device}, .count = 1};
    printf("%s, %s %s, path %s\n\n", info->device->name, info->device->platform,
           info->device->driver, info->path);
    race_print_heading();

    bool done = true;
    for (size_t i = 0; done && !words[0] && i < COUNT_OF(usual_cases); i++)
        done = run_case(usual_cases[i], &device, entry);
    while (done && *words) {
        const char *line = *words++;
        entry.variants = words;
        for (entry.variant_count = 0; *words && **words == '+'; entry.variant_count++)
            ++*words++;
        done = run_case(line, &device, entry);
    }
    return done;
}

int main(int argc, char **argv)
{
    race_entry entry = {0};
    char **words = argv + 1;
    if (argc > 1 && strncmp(*words, "--peers=", 8) == 0)
        entry.peers = *words++ + 8;
    if (!succeeded(gpurun_context_open(NULL, &entry.context)) || !run_cases(words, entry))
        fprintf(stderr, "peers: %s\n", failure_message());
    gpurun_context_close(entry.context);
    return (int)failure_status();
}
