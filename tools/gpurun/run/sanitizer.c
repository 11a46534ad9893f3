#include "run/sanitizer.h"

#include "report/report.h"
#include "run/keep.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Set for the process that Oclgrind starts.
#define LOG_VARIABLE "GPURUN_SANITIZER_LOG"

bool sanitizer_enter(const arguments *given)
{
    if (getenv(LOG_VARIABLE))
        return true;
    if (option_text(given, "device") || option_text(given, "platform"))
        return fail_input("--sanitize runs on Oclgrind's own device, and takes no --device or "
                          "--platform");
    char *self = realpath("/proc/self/exe", keep(PATH_MAX));
    int log = memfd_create("oclgrind", 0);
    if (!self || log < 0)
        return fail(EXIT_DEVICE_FAILED, "cannot prepare for Oclgrind: %s", strerror(errno));
    char *path = keep_text("/proc/self/fd/%d", log);
    setenv(LOG_VARIABLE, path, 1);
    unsetenv("GPURUN_DEVICE");

    // The limits are raised, so that what fits a real device fits this one.
    char *start[] = {"oclgrind", "--data-races",      "--uninitialized", "--log",
                     path,       "--max-errors",      "100000",          "--max-wgsize",
                     "4096",     "--local-mem-size",  "1048576",         "--constant-mem-size",
                     "1048576",  "--global-mem-size", "2147483648",      self};
    char **words = keep(sizeof start + (given->word_count + 1) * sizeof *words);
    memcpy(mempcpy(words, start, sizeof start), given->words, given->word_count * sizeof *words);
    execvp(words[0], words);
    return fail(EXIT_NO_DEVICE,
                "--sanitize needs the program oclgrind, from the package of that "
                "name: %s",
                strerror(errno));
}

// The heading without its address, which differs from item to item.
static void set_problem(cJSON *finding, char *heading)
{
    char *address = strstr(heading, " address 0x");
    if (address)
        *address = '\0';
    cJSON_AddItemToObject(finding, "problem", json_text(heading));
}

// "At line 12 (column 5) of kernel.cl:". A race has two such lines.
static void add_position(cJSON *finding, char *text)
{
    char *file = strstr(text, " of ");
    if (!file || json_at(finding, "other_line"))
        return;
    file[strlen(file) - 1] = '\0';
    bool second = json_at(finding, "line");
    cJSON_AddItemToObject(finding, second ? "other_file" : "file", json_text(file + 4));
    cJSON_AddNumberToObject(finding, second ? "other_line" : "line", strtod(text, NULL));
}

static void keep_if_new(cJSON *findings, cJSON *finding)
{
    const cJSON *known = findings->child;
    while (finding && known && !cJSON_Compare(known, finding, true))
        known = known->next;
    if (finding && !known)
        cJSON_AddItemToArray(findings, finding);
    else
        cJSON_Delete(finding);
}

// A message is a heading at the margin, and indented lines below it.
void sanitizer_collect(cJSON *findings)
{
    static long position;
    const char *path = getenv(LOG_VARIABLE);
    FILE *log = path ? fopen(path, "re") : NULL;
    if (!log)
        return;
    fseek(log, position, SEEK_SET);
    char *line = NULL;
    cJSON *finding = NULL;
    for (size_t room = 0; getline(&line, &room, log) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *lead = "\tAt line ";
        if (line[0] && line[0] != '\t' && line[0] != ' ') {
            keep_if_new(findings, finding);
            set_problem(finding = cJSON_CreateObject(), line);
        } else if (finding && strncmp(line, lead, strlen(lead)) == 0) {
            add_position(finding, line + strlen(lead));
        }
    }
    keep_if_new(findings, finding);
    position = ftell(log);
    free(line);
    fclose(log);
}

void sanitizer_skip(void)
{
    cJSON *ignored = cJSON_CreateArray();
    sanitizer_collect(ignored);
    cJSON_Delete(ignored);
}

static const char *position_text(const cJSON *finding, const char *file, const char *line)
{
    return keep_text("%s:%.0f", json_string_at(finding, file), json_number_at(finding, line));
}

const char *sanitizer_finding_text(const cJSON *finding)
{
    const char *text = json_string_at(finding, "problem");
    if (json_at(finding, "line"))
        text = keep_text("%s: %s", position_text(finding, "file", "line"), text);
    if (json_at(finding, "other_line"))
        text = keep_text("%s, with %s", text, position_text(finding, "other_file", "other_line"));
    return text;
}
