// Job files and reports.
#include "fuzz.h"
#include "report/report.h"
#include "run/expression.h"
#include "run/values.h"

// What is wrong with a size or a value shows only when its launch is prepared.
static void evaluate(const char *text, const setting *defines)
{
    array_shape shape;
    uint64_t elements[4];
    if (!text)
        return;
    declaration parts = value_declaration(text);
    expression_shape(parts.shape ? parts.shape : text, defines, &shape);
    value_numbers(parts.fill ? parts.fill : text, defines, parts.type ? parts.type : GPURUN_F32,
                  COUNT_OF(elements), elements);
    failure_clear();
}

static void evaluate_step(const test_plan *test, const step_plan *step)
{
    evaluate(step->global, step->defines);
    evaluate(step->local, step->defines);
    const setting *lists[] = {step->args, step->shared_args, test->buffers, test->expectations};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const setting *each = lists[i]; each; each = each->next)
            evaluate(each->value, step->defines);
}

bool fuzz_job(span input)
{
    test_plan *tests = NULL;
    bool done = plan_from_job_file(put_file("input.json", input), &tests);
    for (const test_plan *test = tests; done && test; test = test->next) {
        require(test->name && test->steps && test->steps->files);
        for (const step_plan *step = test->steps; step; step = step->next)
            evaluate_step(test, step);
    }
    keep_release();
    return done;
}

// A report is read into a block that the largest would fit. That is free in the product, but costs
// AddressSanitizer a hundred times what the parsing does. So the linker sends calloc here.
void *allocate_all(size_t count, size_t size) __asm__("__real_calloc");
void *allocate_enough(size_t count, size_t size) __asm__("__wrap_calloc");
void *allocate_enough(size_t count, size_t size)
{
    enum { LARGEST_REPORT = 64 << 20, BEYOND_ANY_INPUT = 64 << 10 };
    return allocate_all(count == LARGEST_REPORT + 2 ? BEYOND_ANY_INPUT : count, size);
}

static bool run_command(int count, char **words)
{
    const command *chosen = command_find(words[0]);
    arguments given;
    cJSON *report = cJSON_CreateObject();
    failure_clear();
    require(arguments_parse(chosen, count, words, &given));
    bool done = chosen->run(&given, report);
    FILE *out = fopen("/dev/null", "w");
    require(out && (!done || report_print(report, FORMAT_TABLE, out)));
    fclose(out);
    cJSON_Delete(report);
    return done;
}

bool fuzz_report(span input)
{
    char *path = (char *)put_file("input.json", input);
    run_command(3, (char *[]){"compare", path, path, NULL});
    return run_command(3, (char *[]){"report", path, "--output=/dev/null", NULL});
}
