#include "cli.h"
#include "command.h"

#include <string.h>

#define SOURCE "\"$GPURUN_TEST_SOURCE\""
#define RELEASED SOURCE "/tests/bench/released/*.json"
#define ONE "one.cl --global=4 --arg=out='u32[4]'"
#define SCHEMA SOURCE "/docs/report.schema.json"

static void validate(int status, const char *schema, const char *files)
{
    cli(status, "set --; for file in %s; do set -- \"$@\" -i \"$file\"; done; jsonschema \"$@\" %s",
        files, schema);
}

// With a schema that admits no field but those it lists, so that each new one gets described.
static void validate_strictly(int status, const char *files)
{
    cli(0,
        "sed 's/\"type\": \"object\",$/& \"additionalProperties\": false,/' " SCHEMA " > strict");
    validate(status, "strict", files);
}

static const char *arguments_of(const command *chosen)
{
    static const char *const lines[][2] = {
        {"devices", ""},
        {"doctor", ""},
        {"raytrace", "--size=64 --repeat=1 --resolution=8x8"},
        {"run", ONE},
        {"tune", "--show"},
        {"probe", "launch matrix"},
        {"bench", "add/f32/1024 add/f32/65536 --memory-limit=256K --cpu --repeat=2 --no-roofline"},
        {"compare", "first.json first.json"},
        {"report", "first.json --output=page.html"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (strcmp(lines[i][0], chosen->name) == 0)
            return lines[i][1];
    expect(chosen->workload, "the command %s needs a line here", chosen->name);
    return "--size=64 --repeat=1";
}

// Lines whose reports have fields that the plain commands lack.
static void run_variants(void)
{
    static const struct {
        int status;
        const char *line;
    } variants[] = {
        {0, "bench --list"},
        {0, "tune add --size=4K --budget=1"},
        {0, "matmul --size=64 --repeat=1 --precision=fp8"},
        {0, "raytrace --size=64 --repeat=1 --mode=cost --resolution=8x8"},
        {0, "depth --views=3 --size=32x24 --repeat=1"},
        {0, "run " ONE " --sweep=local=1,3 --bytes=16 --flops=4"},
        {1, "run " ONE " --expect=out=2"},
        {1, "run one.cl --global=4 --arg=out='u32[3]' --sanitize"},
        {1, "compare first.json bench.json"},
        {1, "bench add/f32/1024 --no-roofline --kernel-dir=kernels"},
    };
    copy_kernels_and_edit("array/add.cl", "s/^SIZED_KERNEL/mistake &/");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        cli(variants[i].status, "GPURUN_TUNING=stored gpurun %s > %zu.json", variants[i].line, i);
}

TEST(describes_every_field_of_every_command)
{
    files_write_text("one.cl",
                     "kernel void one(global uint *out) { out[get_global_id(0)] = 1; }\n");
    cli(0, "gpurun add --size=1M --cpu --profile > first.json");
    for (const command *const *each = commands; *each; each++)
        cli(0, "gpurun %s %s > %s.json", (*each)->name, arguments_of(*each), (*each)->name);
    run_variants();
    validate_strictly(0, "*.json");
    cli(0, "gpurun report $(grep -l time_ms *.json) --output=page.html");
}

TEST(holds_for_stored_reports_which_still_open)
{
    validate(0, SCHEMA, RELEASED " " SOURCE "/docs/reports/*.json");
    cli(0, "gpurun report " RELEASED " --output=page.html");
    assert_field("pages.0.results", "4");
    cli(0, "cat " RELEASED " > all.json; gpurun compare all.json all.json");
    assert_field("summary.same", "4");
}

TEST(refuses_broken_reports_and_admits_added_fields)
{
    static const char *const edits[] = {"s/\"schema\":1/\"schema\":2/", "s/time_ms/times/",
                                        "s/passed/fine/", "s/\"median\":/&-/"};
    const char *edit = "sed '%s' " SOURCE "/tests/bench/released/sort.json > edited.json";
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        cli(0, edit, edits[i]);
        validate(1, SCHEMA, "edited.json");
    }
    cli(0, edit, "s/{\"/{\"later\":1,\"/g");
    validate(0, SCHEMA, "edited.json");
    validate_strictly(1, "edited.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(describes_every_field_of_every_command),
        files_test(holds_for_stored_reports_which_still_open),
        files_test(refuses_broken_reports_and_admits_added_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
