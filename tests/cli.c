#include "cli.h"

#include <cJSON.h>
#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *latest_stdout, *latest_stderr;

static void take_text(FILE *file, char **text)
{
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    free(*text);
    *text = allocate(size + 1);
    expect(fread(*text, 1, size, file) == size, "cannot read the command's output");
    fclose(file);
}

static int run_shell(char *line)
{
    required_variable("GPURUN_TEST_CLI");
    FILE *out = tmpfile(), *err = tmpfile();
    expect(out && err, "cannot create temporary files");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    char *words[] = {"sh", "-c", "PATH=${GPURUN_TEST_CLI%/*}:$PATH; eval \"$0\"", line, NULL};
    pid_t child;
    int status;
    expect(posix_spawnp(&child, "sh", &actions, NULL, words, environ) == 0, "cannot start sh");
    expect(waitpid(child, &status, 0) == child, "cannot wait for sh");
    posix_spawn_file_actions_destroy(&actions);
    take_text(out, &latest_stdout);
    take_text(err, &latest_stderr);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void cli(int status, const char *format, ...)
{
    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    note_case("%s", line);

    int got = run_shell(line);
    expect(got == status, "the exit status is %d, not %d:\n%s%s", got, status, latest_stdout,
           latest_stderr);
    expect(status == 0 || latest_stderr[0], "the failure has no message");
    expect(status <= 1 || !latest_stdout[0], "stdout is not empty: %s", latest_stdout);
}

const char *cli_stdout(void)
{
    return latest_stdout;
}

const char *cli_stderr(void)
{
    return latest_stderr;
}

const char *cli_field(const char *path)
{
    static char text[8192];
    cJSON *report = cJSON_ParseWithOpts(latest_stdout, NULL, true), *item = report;
    expect(report, "stdout is not one JSON value: %s", latest_stdout);
    snprintf(text, sizeof text, "%s", path);
    for (char *rest = text; rest && item;) {
        const char *name = strsep(&rest, ".");
        item = isdigit((unsigned char)name[0])
                   ? cJSON_GetArrayItem(item, (int)strtol(name, NULL, 10))
                   : cJSON_GetObjectItemCaseSensitive(item, name);
    }
    bool found =
        item && (cJSON_IsString(item) ? snprintf(text, sizeof text, "%s", item->valuestring) >= 0
                                      : cJSON_PrintPreallocated(item, text, sizeof text, false));
    cJSON_Delete(report);
    return found ? text : NULL;
}

void check_field(const char *path, const char *expected, const char *file, int line)
{
    const char *got = cli_field(path);
    if (!got || strcmp(got, expected) != 0)
        fail_at(file, line, "%s is %s, not %s", path, got ? got : "missing", expected);
}

void save_sample(const char *path, sample array)
{
    array_writer *writer = NULL;
    bool saved = array_writer_open(path, array.type, &(array_shape){1, {array.count}}, &writer) &&
                 array_writer_append(writer, array.data, array.count) &&
                 array_writer_commit(writer);
    array_writer_close(writer);
    expect(saved, "cannot save %s", path);
}

sample load_sample(const char *path)
{
    host_array loaded;
    expect(array_load(path, 0, &loaded), "cannot load %s", path);
    sample array = sample_zeros(loaded.type, loaded.count);
    memcpy(array.data, loaded.data, array.count * gpurun_type_size(array.type));
    array_free(&loaded);
    return array;
}

void copy_kernels_and_edit(const char *file, const char *script)
{
    const char *original = required_variable("GPURUN_TEST_KERNELS");
    cli(0, "rm -rf kernels && cp -R '%s' kernels && chmod -R u+w kernels", original);
    cli(0, "sed -i '%s' kernels/%s && ! cmp '%s/%s' kernels/%s", script, file, original, file,
        file);
}
