#include "run/junit.h"

#include "failure.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

// The report's text is UTF-8 already. XML has no way to write most control characters, nor U+FFFE
// and U+FFFF.
static void print_text(const char *text, size_t length, FILE *out)
{
    for (const char *end = text + length; text < end; text++) {
        unsigned char letter = *text;
        if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0)
            letter = '?', text += 2;
        if (strchr("<>&\"", letter))
            fprintf(out, "&#%d;", letter);
        else
            fputc(letter < ' ' && letter != '\n' && letter != '\t' ? '?' : letter, out);
    }
}

static void print_attribute(const char *name, const char *text, FILE *out)
{
    fprintf(out, " %s=\"", name);
    print_text(text, strcspn(text, "\n"), out);
    fputc('"', out);
}

// `outcome` is the element that tells what went wrong, or NULL.
static void print_case(const cJSON *entry, const char *outcome, const char *cause, FILE *out)
{
    double ms = json_number_at(entry, "time_ms.median");
    fputs("    <testcase", out);
    print_attribute("classname", json_string_at(entry, "device.name"), out);
    print_attribute("name", json_string_at(entry, "name"), out);
    fprintf(out, " time=\"%.6f\"%s\n", isfinite(ms) ? ms / 1e3 : 0, outcome ? ">" : "/>");
    if (!outcome)
        return;
    fprintf(out, "      <%s", outcome);
    print_attribute("message", cause, out);
    fputc('>', out);
    print_text(cause, strlen(cause), out);
    fprintf(out, "</%s>\n    </testcase>\n", outcome);
}

static bool has_status(const cJSON *result, const char *status)
{
    return strcmp(json_string_at(result, "check.status"), status) == 0;
}

bool junit_print(const cJSON *report, FILE *out)
{
    if (!json_at(report, "results"))
        return fail_input("--format=junit is for commands whose report has checked results");
    const cJSON *results = json_first_at(report, "results");
    const cJSON *entry = json_first_at(report, "skipped");
    int skipped = cJSON_GetArraySize(json_at(report, "skipped")), tests = skipped, failures = 0;
    for (const cJSON *result = results; result; result = result->next, tests++) {
        failures += has_status(result, "failed");
        skipped += has_status(result, "skipped");
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"gpurun\" tests=\"%d\" failures=\"%d\" errors=\"0\" "
            "skipped=\"%d\">\n",
            tests, failures, skipped);
    for (const cJSON *result = results; result; result = result->next) {
        if (has_status(result, "skipped"))
            print_case(result, "skipped", "it ran, but no values were checked", out);
        else
            print_case(result, has_status(result, "failed") ? "failure" : NULL,
                       json_string_at(result, "check.detail"), out);
    }
    for (; entry; entry = entry->next)
        print_case(entry, "skipped", json_string_at(entry, "reason"), out);
    fputs("  </testsuite>\n</testsuites>\n", out);
    return true;
}
