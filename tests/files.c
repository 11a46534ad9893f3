#include "files.h"

#include "failure.h"
#include "formats/element.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX], start[PATH_MAX];
static struct rlimit size_limit;

int files_enter(void **state)
{
    (void)state;
    failure_clear();
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/gpurun-test-XXXXXX", parent ? parent : P_tmpdir);
    return !getcwd(start, sizeof start) || !mkdtemp(folder) || chdir(folder) ||
           getrlimit(RLIMIT_FSIZE, &size_limit);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int files_leave(void **state)
{
    (void)state;
    return setrlimit(RLIMIT_FSIZE, &size_limit) || chdir(start) ||
           nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

size_t files_count(void)
{
    size_t count = 0;
    DIR *listing = opendir(".");
    expect(listing, "cannot list the folder");
    for (struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void files_limit_size(size_t size)
{
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size_limit.rlim_max}), 0);
}

void files_write(const char *path, const void *bytes, size_t size)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void files_write_text(const char *path, const char *text)
{
    files_write(path, text, strlen(text));
}

void assert_file_holds(const char *path, const char *text)
{
    char actual[1024] = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(actual, 1, sizeof actual - 1, file);
    fclose(file);
    assert_string_equal(actual, text);
    assert_int_equal(size, strlen(text));
}

static void describe(FILE *out, const host_array *array)
{
    fprintf(out, "%s [", gpurun_type_name(array->type));
    for (int axis = 0; axis < array->shape.rank; axis++)
        fprintf(out, "%s%zu", axis ? " " : "", array->shape.extent[axis]);
    fputc(']', out);
    size_t size = gpurun_type_size(array->type);
    assert_true(array->data && (uintptr_t)array->data % size == 0);
    for (size_t i = 0; i < array->count; i++) {
        char text[ELEMENT_TEXT_SIZE];
        element_format(array->type, (const char *)array->data + i * size, text);
        fprintf(out, " %s", text);
    }
}

void assert_loads(const char *path, gpurun_type type, const char *expected)
{
    host_array array;
    if (!array_load(path, type, &array))
        assert_string_equal(failure_message(), expected);
    char actual[1024] = {0};
    FILE *out = fmemopen(actual, sizeof actual - 1, "w");
    describe(out, &array);
    fclose(out);
    array_free(&array);
    assert_string_equal(actual, expected);
}

void assert_bad_input(const char *cause)
{
    if (!strstr(failure_message(), cause))
        assert_string_equal(failure_message(), cause);
    assert_int_equal(failure_status(), EXIT_BAD_INPUT);
    failure_clear();
}

void assert_refused(const char *path, gpurun_type type, const char *cause)
{
    host_array array;
    if (array_load(path, type, &array))
        assert_string_equal("the file was accepted", cause);
    assert_non_null(strstr(failure_message(), strcmp(path, "-") == 0 ? "stdin" : path));
    assert_null(array.mapping);
    assert_bad_input(cause);
}
