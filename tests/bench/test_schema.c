#include "cli.h"
#include "command.h"

#include <string.h>

#define SOURCE "\"$GPURUN_TEST_SOURCE\""
#define RELEASED SOURCE "/tests/bench/released/*.json"

static void validate(int status, const char *files)
{
    cli(status,
        "set --; for file in %s; do set -- \"$@\" -i \"$file\"; done;"
        "jsonschema \"$@\" " SOURCE "/docs/report.schema.json",
        files);
}

// For the commands that are no workloads.
static const char *arguments_of(const char *name)
{
    static const char *const lines[][2] = {
        {"devices", ""},
        {"doctor", ""},
        {"run", "one.cl --global=4 --arg=out='u32[4]'"},
        {"tune", "--show"},
        {"probe", "launch matrix"},
        {"bench", "add/f32/1024 add/f32/65536 --memory-limit=256K --cpu --repeat=2 --no-roofline"},
        {"compare", "first.json first.json"},
        {"report", "first.json --output=page.html"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (strcmp(lines[i][0], name) == 0)
            return lines[i][1];
    fail_at(__FILE__, __LINE__, "the command %s needs a line here", name);
}

TEST(holds_for_every_command)
{
    files_write_text("one.cl",
                     "kernel void one(global uint *out) { out[get_global_id(0)] = 1; }\n");
    cli(0, "gpurun add --size=1M --cpu --profile > first.json; gpurun bench --list > list.json");
    for (const command *const *each = commands; *each; each++)
        cli(0, "gpurun %s %s > %s.json", (*each)->name,
            (*each)->workload ? "--size=64 --repeat=1" : arguments_of((*each)->name),
            (*each)->name);
    cli(1, "gpurun compare first.json bench.json > missing.json");
    copy_kernels_and_edit("array/add.cl", "s/^SIZED_KERNEL/mistake &/");
    cli(1, "gpurun bench add/f32/1024 --no-roofline --kernel-dir=kernels > failed.json");
    validate(0, "*.json");
    cli(0, "gpurun report $(grep -l time_ms *.json) --output=page.html");
}

TEST(holds_for_stored_reports_which_still_open)
{
    validate(0, RELEASED " " SOURCE "/docs/reports/*.json");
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
        validate(1, "edited.json");
    }
    cli(0, edit, "s/{\"/{\"later\":1,\"/g");
    validate(0, "edited.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(holds_for_every_command),
        files_test(holds_for_stored_reports_which_still_open),
        files_test(refuses_broken_reports_and_admits_added_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
