#include "command.h"
#include "driver_cache.h"
#include "formats/array_file.h"
#include "formats/output_file.h"
#include "report/report.h"
#include "run/junit.h"
#include "run/observation.h"

#include <gpurun/context.h>

#include <errno.h>
#include <string.h>

static bool print(const arguments *given, const cJSON *report, int format)
{
    const char *name = option_text(given, "format");
    return name && strcmp(name, "junit") == 0 ? junit_print(report, stdout)
                                              : report_print(report, format, stdout);
}

static bool gives_a_cpu_its_own_schedule(const arguments *given)
{
    return given->command->workload && !option_text(given, "schedule") &&
           !option_text(given, "lanes") && !option_text(given, "path");
}

static bool execute_command(const command *chosen, int argc, char **argv)
{
    cJSON *report = report_create(argc, argv); // before the parser reorders them
    arguments given;
    int format = FORMAT_JSON, commas = -1;
    bool done = arguments_parse(chosen, argc, argv, &given) &&
                option_choice(&given, "format", &format) &&
                option_choice(&given, "commas", &commas);
    array_text_commas(COMMAS_COLUMNS + commas);
    if (done && option_text(&given, "help")) {
        help_print(chosen, stdout);
    } else if (done) {
        driver_cache_ensure();
        if (gives_a_cpu_its_own_schedule(&given))
            driver_cache_skip_specializing();
        done = succeeded(gpurun_tuning_check(option_text(&given, "tune"))) &&
               observation_start(&given) && chosen->run(&given, report) &&
               observation_finish(report) && print(&given, report, format) &&
               report_checks_passed(report);
        observation_close();
    }
    cJSON_Delete(report);
    return done;
}

static bool dispatch(int argc, char **argv)
{
    const char *word = argv[0];
    const command *chosen = command_find(word);
    if (chosen)
        return execute_command(chosen, argc, argv);
    if (strcmp(word, "--version") == 0)
        return printf("gpurun %s\n", gpurun_version()) > 0;
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        return fail_input(
            "there is no command \"%s\"; the command comes first, and `gpurun --help` "
            "lists them",
            word);
    chosen = argc > 1 ? command_find(argv[1]) : NULL;
    if (chosen)
        help_print(chosen, stdout);
    else
        help_print_overview(stdout);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        help_print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    output_files_guard();
    dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        failure_record(EXIT_BAD_INPUT, "cannot write the report: %s", strerror(errno));
    if (failure_status() != EXIT_DONE)
        fprintf(stderr, "gpurun: %s\n", failure_message());
    return (int)failure_status();
}
