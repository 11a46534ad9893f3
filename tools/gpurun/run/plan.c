// The plan that a command line gives: one launch, or a job file with a few things overridden.
#include "run/plan.h"

#include "formats/file_name.h"

#include <fnmatch.h>
#include <string.h>

const char *plan_path(const test_plan *test, const char *path)
{
    return path[0] == '/' ? path : keep_text("%s%s", test->folder, path);
}

// `bare` is the value of a name that comes with none, or NULL if that is an error.
static bool read_settings(const arguments *given, const char *name, const char *bare,
                          setting **list)
{
    int position = 0;
    for (const char *text; (text = option_next(given, name, &position));) {
        const char *equals = strchrnul(text, '=');
        if (equals == text || (!bare && (!*equals || !equals[1])))
            return fail_input("--%s takes NAME=VALUE, not \"%s\"", name, text);
        const char *key = keep_text("%.*s", (int)(equals - text), text);
        if (!bare && setting_value(*list, key))
            return fail_input("--%s gives %s twice", name, key);
        setting_put(list, key, *equals ? equals + 1 : bare);
    }
    return true;
}

static bool read_tolerance(const arguments *given, const char *name, double *tolerance)
{
    return option_reals(given, name, 1, tolerance) &&
           (*tolerance >= 0 || fail_input("--%s cannot be negative", name));
}

static void override(const arguments *given, const char *name, const char **text)
{
    if (option_text(given, name))
        *text = option_text(given, name);
}

// What the command line may say of a job file's tests too.
static bool read_common(const arguments *given, test_plan *test)
{
    for (step_plan *step = test->steps; step; step = step->next) {
        override(given, "options", &step->options);
        int position = 0;
        for (const char *folder; (folder = option_next(given, "include", &position));)
            setting_put(&step->includes, folder, "");
        if (!read_settings(given, "define", "1", &step->defines))
            return false;
    }
    override(given, "lanes", &test->lanes);
    override(given, "bytes", &test->bytes);
    override(given, "flops", &test->flops);
    setting *sweeps = NULL;
    bool valid = read_settings(given, "sweep", NULL, &sweeps);
    for (; sweeps; sweeps = sweeps->next)
        setting_put(&test->sweeps, sweeps->name, sweeps->value);
    return valid && read_settings(given, "save", NULL, &test->saves) &&
           read_tolerance(given, "rtol", &test->rtol) && read_tolerance(given, "atol", &test->atol);
}

static bool plan_one_launch(const arguments *given, test_plan **tests)
{
    if (option_text(given, "test"))
        return fail_input("--test chooses among the tests of a .json job file");
    step_plan *step = keep(sizeof *step);
    *step = (step_plan){
        .kernel = option_text(given, "kernel"),
        .global = option_text(given, "global"),
        .local = option_text(given, "local"),
    };
    for (int i = 0; i < given->file_count; i++)
        setting_put(&step->files, given->files[i], "");
    *tests = keep(sizeof **tests);
    **tests = (test_plan){.folder = "", .steps = step};
    return read_settings(given, "arg", NULL, &step->args) &&
           read_settings(given, "expect", NULL, &(*tests)->expectations);
}

static bool plan_job(const arguments *given, test_plan **tests)
{
    static const char *const in_the_file[] = {"kernel", "global", "local", "arg", "expect", "save"};
    for (size_t i = 0; i < COUNT_OF(in_the_file); i++)
        if (option_text(given, in_the_file[i]))
            return fail_input("with a job file, --%s belongs in the file", in_the_file[i]);
    if (given->file_count > 1)
        return fail_input("run takes one job file, not \"%s\" as well", given->files[1]);
    if (!plan_from_job_file(given->files[0], tests))
        return false;

    const char *pattern = option_text(given, "test");
    for (test_plan **link = tests; pattern && *link;) {
        if (fnmatch(pattern, (*link)->name, 0) == 0)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return *tests || fail_input("%s has no test whose name fits \"%s\"", given->files[0], pattern);
}

bool plan_from_arguments(const arguments *given, test_plan **tests)
{
    if (given->file_count == 0)
        return fail_input("run needs a kernel file or a .json job file; see `gpurun run --help`");
    bool is_job = has_extension(given->files[0], ".json");
    bool valid = is_job ? plan_job(given, tests) : plan_one_launch(given, tests);
    for (test_plan *test = valid ? *tests : NULL; valid && test; test = test->next)
        valid = read_common(given, test);
    return valid;
}
